import { digest } from '../support/text';
import { LineMap } from './line-map';
import type { Commit } from './repository';
import type { Snapshot } from './snapshot';

/** A path that differs between base and target. Links, submodules and binaries have no lines. */
export interface ChangedFile {
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  /** In the target; for a deleted file, where it was. */
  path: string;
  /** In the base. Equal to `path` unless the file was renamed. */
  oldPath: string;
  /** Identifies both contents, for the ids of findings about the whole file. */
  fingerprint: string;
  /** From the base's text to the target's. */
  lineMap(): LineMap;
  /** Lines of the target that were added or modified, ascending. */
  changedLines(): number[];
}

/** The target against one base. */
export interface Comparison {
  base: Snapshot;
  target: Snapshot;
  /** Ordered by path. */
  files: ChangedFile[];
}

export interface CommitMessage {
  text: string;
  /** Absent for the commit that is still to be made. */
  commit?: string;
}

/** What is judged. In a merge, `files` and their lines are only those new to every parent. */
export interface Change extends Comparison {
  kind: 'staged' | 'worktree' | 'commits';
  /** Undefined before the first commit. */
  baseCommit?: Commit;
  /** Undefined for the working tree. */
  tree?: string;
  /** The last commit of the branch, where one is judged and not only the next commit. */
  branchTip?: string;
  /** The whole comparison with each parent: one, unless a merge is being concluded. */
  parents: Comparison[];
  /** A clean merge has no files of its own, but is not empty: nothing has run on its content. */
  isEmpty: boolean;
  /** The messages of the commits being judged, where they are known. */
  messages: CommitMessage[];
}

export function changedFile(
  entry: Pick<ChangedFile, 'status' | 'path' | 'oldPath' | 'fingerprint'>,
  base: Snapshot,
  target: Snapshot,
): ChangedFile {
  let map: LineMap | undefined;
  const lineMap = (): LineMap =>
    (map ??= new LineMap(base.read(entry.oldPath) ?? '', target.read(entry.path) ?? ''));
  return { ...entry, lineMap, changedLines: () => lineMap().added() };
}

/** Fetches both sides of these files in one batch each. */
export function preloadFiles({ base, target }: Comparison, files: readonly ChangedFile[]): void {
  base.preload(files.map((file) => file.oldPath));
  target.preload(files.map((file) => file.path));
}

/** Identifies the content of several changed files, for the ids of whole-change findings. */
export const fingerprintOf = (files: readonly ChangedFile[]): string =>
  digest(files.map((file) => `${file.path}\0${file.fingerprint}`).join('\0'));

/** Both sides of a rename. */
export const pathsOf = ({ path, oldPath }: ChangedFile): string[] =>
  path === oldPath ? [path] : [oldPath, path];
