import fs from 'node:fs';
import path from 'node:path';
import { remove, toPosix } from '../support/files';
import { GitCommand, splitNul } from './command';
import type { Repository } from './repository';
import { borrowObjects } from './working-tree';

const WHOLE = ['-c', 'core.sparseCheckout=false', '-c', 'index.sparse=false'];

/** The process's environment as a program that works elsewhere needs it: with no `GIT_*`, and none of the `GATEPOST_*` that are meant for this process. */
export const withoutGitVariables = (): NodeJS.ProcessEnv =>
  Object.fromEntries(
    Object.entries(process.env).map(([name, value]) => [
      name,
      /^(GIT_|GATEPOST_(MESSAGE|AMEND))/i.test(name) ? undefined : value,
    ]),
  );

/**
 * Writes a tree into an empty folder, as a repository of its own with that tree staged, since
 * commands ask git things. Returns the paths of its submodules, which are left empty.
 */
export async function checkOut(
  repository: Repository,
  tree: string,
  folder: string,
): Promise<string[]> {
  const entries = await repository.withIndexCopy(async (git, temporary) => {
    remove(path.join(temporary, 'index'));
    // Unlike checkout-index, this fetches what a partial clone lacks in one request.
    const update = ['read-tree', '--reset', '-u', '--no-recurse-submodules', tree];
    await git([...WHOLE, `--work-tree=${toPosix(folder)}`, ...update]);
    return splitNul(await git([...WHOLE, 'ls-files', '--stage', '-z']));
  });

  const git = new GitCommand(folder);
  const env = withoutGitVariables();
  const format = tree.length === 40 ? 'sha1' : 'sha256';
  await git.run(['init', '--quiet', '--template=', `--object-format=${format}`], { env });
  borrowObjects(repository, path.join(folder, '.git/objects'));
  const shallow = path.join(repository.commonDir, 'shallow');
  if (fs.existsSync(shallow)) fs.copyFileSync(shallow, path.join(folder, '.git/shallow'));
  const head = await repository.commit('HEAD');
  if (head) await git.run(['update-ref', 'HEAD', head.id], { env });
  await git.run(['read-tree', tree], { env });

  return entries
    .filter((row) => row.startsWith('160000'))
    .map((row) => row.slice(row.indexOf('\t') + 1));
}
