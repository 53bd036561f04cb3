import type { Snapshot } from '../git/snapshot';
import { blankComments } from './plain/comments';
import { isScript } from '../support/file-kinds';

/** Tells, for a file in any language, whether a visible character is part of a comment. */
export async function commentTest(
  snapshot: Snapshot,
  path: string,
): Promise<(offset: number) => boolean> {
  if (!isScript(path)) {
    const code = blankComments(snapshot.read(path) ?? '', path);
    return (offset) => code[offset] === ' ';
  }
  const [{ parse }, { isInComment }] = await Promise.all([
    import('./typescript/parse'),
    import('./typescript/comments'),
  ]);
  return (offset) => isInComment(parse(snapshot, path)!, offset);
}
