import { compareText } from '../support/text';
import { type BlobStore, toContent } from './blobs';
import { type Change, changedFile } from './change';
import { type OverlayFile, OverlaySnapshot } from './snapshot';

/** New contents, by path, for files of a change that was selected earlier. */
export interface Edits {
  since: Change;
  files: ReadonlyMap<string, Buffer>;
}

/**
 * The change as those edits leave it, with no call to git: starting git is half of what a save costs.
 * Undefined where only git can tell, as for a new file, which may be ignored or a rename.
 */
export function editedChange(blobs: BlobStore, { since, files }: Edits): Change | undefined {
  const { base } = since;
  if (since.parents.length > 1 || [...files.keys()].some((path) => !since.target.blobId(path)))
    return undefined;

  const overlay = new Map<string, OverlayFile>();
  const changed = new Map(since.files.map((file) => [file.path, file]));
  const target = new OverlaySnapshot(blobs, since.target, overlay);
  for (const [path, bytes] of files) {
    if (blobs.holds(bytes, since.target.blobId(path)!)) continue;
    const { status = 'modified', oldPath = path } = changed.get(path) ?? {};
    const oldId = base.blobId(oldPath);
    const isAsInBase = oldId !== undefined && blobs.holds(bytes, oldId);
    const id = isAsInBase ? oldId : blobs.objectId('blob', bytes);
    overlay.set(path, { id, content: toContent(bytes, path) });
    const fingerprint = `${oldId ?? '0'.repeat(id.length)} ${id} 100644`;
    if (isAsInBase && status === 'modified') changed.delete(path);
    else changed.set(path, changedFile({ status, path, oldPath, fingerprint }, base, target));
  }
  const comparison = {
    base,
    target,
    files: [...changed.values()].sort((a, b) => compareText(a.path, b.path)),
  };
  return { ...since, ...comparison, parents: [comparison], isEmpty: changed.size === 0 };
}
