import type { ChangedFile } from '../git/change';
import type { Tree } from '../sandbox/contents';
import { isCode } from '../support/file-kinds';
import { splitLines } from '../support/text';
import { nameOf } from '../workspace/paths';
import type { Parted } from './sides';

const NAMES_MODULE = /\b(import|from|require|mock)\b/;
const QUOTED = /(['"]).*?\1/g;

/** The old text of a file, with each edit replaced by the lines that `choose` returns. */
function merged(
  { base, target }: Parted,
  file: ChangedFile,
  choose: (removed: string[], added: string[]) => string[],
): string {
  const before = splitLines(base.read(file.oldPath) ?? '');
  const after = splitLines(target.read(file.path) ?? '');
  const parts: string[][] = [];
  let [from, to] = [0, 0];
  for (let line = 1; line <= before.length + 1; line++) {
    const now = line > before.length ? after.length + 1 : file.lineMap().forward(line);
    if (!now) continue;
    parts.push(choose(before.slice(from, line - 1), after.slice(to, now - 1)));
    parts.push(before.slice(line - 1, line));
    [from, to] = [line, now];
  }
  return `${parts.flat().join('\n')}\n`;
}

/** The edited tests of one side, importing renamed files by the names that the other side has. */
export function followingRenames(parted: Parted, side: 'old' | 'new'): [string, string][] {
  const stems = parted.code
    .filter(({ status }) => status === 'renamed')
    .map(({ oldPath }) => nameOf(oldPath).replace(/\..*/, ''));
  const follows = (before: string, after = ''): boolean =>
    NAMES_MODULE.test(before) &&
    stems.some((stem) => before.includes(stem)) &&
    before.replace(QUOTED, '') === after.replace(QUOTED, '');

  return parted.tests.flatMap((file): [string, string][] => {
    if (!stems[0] || file.status !== 'modified') return [];
    let isChanged = false;
    const text = merged(parted, file, (removed, added) => {
      const [own, other] = side === 'old' ? [removed, added] : [added, removed];
      return own.map((line) => {
        const twin = other.find((one) =>
          side === 'old' ? follows(line, one) : follows(one, line),
        );
        isChanged ||= !!twin;
        return twin ?? line;
      });
    });
    return isChanged ? [[file.path, text]] : [];
  });
}

/** A tree of the old code, with the files and top-level declarations that the change only adds. */
export function withAdditions(parted: Parted, tree: Tree): Tree {
  const isTopLevel = (lines: string[]): boolean =>
    /^\S/.test(lines.find((line) => line.trim()) ?? '');
  const added = parted.code.flatMap((file): [string, string][] => {
    if (file.status === 'deleted' || file.status === 'renamed' || !isCode(file.path)) return [];
    const text = merged(parted, file, (removed, added) =>
      removed.length === 0 && isTopLevel(added) ? added : removed,
    );
    return [[file.path, text]];
  });
  return { ...tree, texts: new Map([...added, ...(tree.texts ?? [])]) };
}
