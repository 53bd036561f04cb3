import fs from 'node:fs';
import path from 'node:path';
import { remove, toPosix } from '../support/files';
import { GitCommand, withoutGitVariables } from './command';
import type { Listing } from './listing';
import type { Repository } from './repository';
import { borrowObjects } from './working-tree';

const WHOLE = ['-c', 'core.sparseCheckout=false', '-c', 'index.sparse=false'];

/** Writes these files below `folder` as a checkout would, with its line ends and filters. */
export async function checkOut(
  repository: Repository,
  files: Listing,
  folder: string,
): Promise<void> {
  await repository.withIndexCopy(async (git, temporary) => {
    const index = path.join(temporary, 'index');
    remove(index);
    const input = [...files].map(([file, entry]) => `${entry}\t${file}\0`).join('');
    await git([...WHOLE, 'update-index', '-z', '--index-info'], { input });
    const tree = (await git([...WHOLE, 'write-tree', '--missing-ok'])).trim();
    remove(index);
    // Unlike checkout-index, this fetches what a partial clone lacks in one request.
    const update = ['read-tree', '--reset', '-u', '--no-recurse-submodules', tree];
    await git([...WHOLE, `--work-tree=${toPosix(folder)}`, ...update]);
  });
}

/** What a command may ask git about, in a copy. */
export interface GitState {
  /** The text of HEAD. */
  head: string;
  /** Branches and tags, as `packed-refs` lists them. */
  refs: string;
  /** The tree that is staged. */
  staged: string;
}

/** With `commit`, HEAD is detached there. */
export async function gitStateOf(
  repository: Repository,
  staged: string,
  commit?: string,
): Promise<GitState> {
  const [refs, branch, head] = await Promise.all([
    repository.git.run(['for-each-ref', '--format=%(objectname) %(refname)']),
    repository.branch(),
    repository.commit('HEAD'),
  ]);
  return { head: commit ?? (branch ? `ref: refs/heads/${branch}` : head!.id), refs, staged };
}

/** Makes `folder` a repository of its own, which reads the user's objects and has no remote. */
export async function imitateRepository(
  repository: Repository,
  { head, refs, staged }: GitState,
  folder: string,
): Promise<void> {
  const git = new GitCommand(folder, { ...withoutGitVariables(), GIT_DEFAULT_REF_FORMAT: 'files' });
  await git.run(['init', '--quiet', '--template=', `--object-format=${repository.hashName}`]);
  const place = (name: string): string => path.join(folder, '.git', name);
  borrowObjects(repository, place('objects'));
  const shallow = path.join(repository.commonDir, 'shallow');
  if (fs.existsSync(shallow)) fs.copyFileSync(shallow, place('shallow'));
  fs.writeFileSync(place('packed-refs'), refs);
  fs.writeFileSync(place('HEAD'), `${head}\n`);
  await git.run(['read-tree', staged]);
}
