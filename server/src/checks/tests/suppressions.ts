import type { Fact } from '../../findings/finding';
import type { ChangedFile, Comparison } from '../../git/change';
import type { Snapshot } from '../../git/snapshot';
import { splitLines } from '../../support/text';
import { commentTest } from '../../languages/comment-test';

const DIRECTIVES = [
  '@ts-ignore|@ts-nocheck',
  String.raw`(?:es|ox|style)lint-disable(?:-next-line|-line)?|tslint:disable|biome-ignore|deno-lint-ignore|eslint\s+[\w@/-]+\s*:\s*["']?(?:off|0)`,
  String.raw`(?:istanbul|[cv]8|node:coverage)\s+ignore\s+(?:next|if|else|file|start)|node:coverage\s+disable`,
  String.raw`noqa|nolint|type:\s*ignore|pylint:\s*disable|pragma:\s*no cover`,
];
// A directive starts its comment. One that a sentence mentions silences nothing.
const SUPPRESSION = new RegExp(
  String.raw`((?:\/\/+|\/\*+\s*|#|^[ \t]*\*(?=[ \t]*@))[ \t]*)(${DIRECTIVES.join('|')})\b`,
  'gm',
);

const GIST_WORDS = 3;

interface Suppression {
  directive: string;
  line: number;
  column: number;
  /** The directive's line and the next, so that one that only moved with its code is known again. */
  context: string;
  /** Its line's words and the next few, which no formatter changes. */
  gist: string;
}

export async function checkSuppressions(
  { base, target }: Comparison,
  files: ChangedFile[],
): Promise<Fact[]> {
  const added: (Suppression & { path: string })[] = [];
  for (const file of files)
    for (const found of await suppressionsIn(target, file.path, () => new Set(file.changedLines())))
      added.push({ ...found, path: file.path });
  if (added.length === 0) return [];

  const removed: Suppression[] = [];
  for (const file of files) {
    const gone = (): Pick<Set<number>, 'has'> => ({ has: (line) => !file.lineMap().forward(line) });
    removed.push(...(await suppressionsIn(base, file.oldPath, gone)));
  }
  const isNew = ({ context, gist }: Suppression): boolean => {
    const at = removed.findIndex((old) => old.context === context || old.gist === gist);
    return at < 0 || !removed.splice(at, 1);
  };
  return added.filter(isNew).map(({ directive, context, path, line, column }) => ({
    code: 'suppression.added',
    detail: `\`${directive}\` was added, which silences a check here.`,
    identity: context,
    path,
    line,
    column,
    end_column: column + directive.length,
  }));
}

async function suppressionsIn(
  snapshot: Snapshot,
  path: string,
  wanted: () => Pick<Set<number>, 'has'>,
): Promise<Suppression[]> {
  const text = snapshot.read(path) ?? '';
  const matches = [...text.matchAll(SUPPRESSION)];
  if (matches.length === 0) return [];
  const lines = splitLines(text);
  const isWanted = wanted();
  const found: Suppression[] = [];
  let isInComment: ((offset: number) => boolean) | undefined;
  for (const { 1: opening = '', 2: directive = '', index } of matches) {
    const offset = index + opening.length;
    const above = text.slice(0, offset).split('\n');
    if (!isWanted.has(above.length)) continue;
    isInComment ??= await commentTest(snapshot, path);
    const context = lines
      .slice(above.length - 1, above.length + 1)
      .join('')
      .replace(/[\s;'"]/g, '');
    const wordsOf = (count: number, from: number): string[] =>
      lines
        .slice(from, from + count)
        .join(' ')
        .match(/\w+/g) ?? [];
    const own = wordsOf(1, above.length - 1);
    const gist = [...own, ...wordsOf(GIST_WORDS + 1, above.length).slice(0, GIST_WORDS)].join();
    if (isInComment(offset))
      found.push({
        directive,
        context,
        gist,
        line: above.length,
        column: above.at(-1)!.length + 1,
      });
  }
  return found;
}
