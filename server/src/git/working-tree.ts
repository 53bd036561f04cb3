import fs from 'node:fs';
import path from 'node:path';
import { readSmallFile, toContent } from './blobs';
import { splitNul } from './command';
import type { IndexCommand, Repository } from './repository';

/** The text of a file on disk, unless it was modified after `time`. */
export function textUnchangedSince(root: string, file: string, time: number): string | undefined {
  const place = path.join(root, file);
  const bytes = readSmallFile(place);
  // Dated after reading, so that an edit in between cannot pass for the older text.
  const modified = bytes && fs.statSync(place, { throwIfNoEntry: false })?.mtimeMs;
  return bytes && modified !== undefined && modified <= time
    ? toContent(bytes, file).text
    : undefined;
}

/** Ignored files, and ignored folders with a final `/`. */
export async function ignoredPaths({ git }: Repository): Promise<string[]> {
  const flags = ['--others', '--ignored', '--exclude-standard', '--directory', '-z'];
  return splitNul(await git.run(['ls-files', ...flags]));
}

export interface TreeContent {
  tree: string;
  /** Equal for trees that differ only in the files left out. */
  contentId: string;
}

/**
 * Identifies a tree, or the tree that staging everything would give.
 * `leaveOut` names files in one folder of the root.
 */
export function identify(
  repository: Repository,
  tree: string | undefined,
  leaveOut: readonly string[],
): Promise<TreeContent> {
  const describe = async (id: string, env?: Record<string, string>): Promise<TreeContent> => {
    const folder = `${path.posix.dirname(leaveOut[0] ?? '')}/`;
    const rows = splitNul(
      await repository.git.run(['ls-tree', '-z', id, '--', '.', folder], { env }),
    );
    const kept = rows.filter((row) => !leaveOut.includes(row.slice(row.indexOf('\t') + 1)));
    return { tree: id, contentId: repository.blobs.objectId('blob', Buffer.from(kept.join('\0'))) };
  };
  if (tree) return describe(tree);

  return withAllStaged(repository, async (git, env) =>
    describe((await git(['write-tree'], { env })).trim(), env),
  );
}

/** Gives `use` a copy of the index in which the whole working tree is staged. */
export function withAllStaged<T>(
  repository: Repository,
  use: (git: IndexCommand, env: Record<string, string>) => Promise<T>,
): Promise<T> {
  return repository.withIndexCopy(async (git, folder) => {
    // Unstaged content goes to a throw-away object store, not into the user's repository.
    const objects = path.join(folder, 'objects');
    borrowObjects(repository, objects);
    const env = { GIT_OBJECT_DIRECTORY: objects };
    await git(['-c', 'core.safecrlf=false', 'add', '--all', '--sparse', '--ignore-errors'], {
      env,
      allow: [1],
    });
    return use(git, env);
  });
}

export function borrowObjects({ commonDir }: Repository, objects: string): void {
  fs.mkdirSync(path.join(objects, 'info'), { recursive: true });
  fs.writeFileSync(path.join(objects, 'info/alternates'), `${path.join(commonDir, 'objects')}\n`);
}
