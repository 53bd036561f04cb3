import { splitLines } from '../../support/text';

/** Each line with its two neighbours, so that a common line does not pass for one that was there. */
const surroundingsIn = (text: string): string[] =>
  splitLines(text).map((line, at, lines) => JSON.stringify([lines[at - 1], line, lines[at + 1]]));

/** The changed lines that a revert put back: whole runs of them that stood so in an earlier text. */
export function putBack(text: string, changed: number[], earlierTexts: string[]): Set<number> {
  const surroundings = surroundingsIn(text);
  const runs: number[][] = [];
  for (const line of changed)
    if (runs.at(-1)?.at(-1) === line - 1) runs.at(-1)!.push(line);
    else runs.push([line]);
  return new Set(
    earlierTexts.flatMap((earlier) => {
      const known = new Set(surroundingsIn(earlier));
      return runs.filter((run) => run.every((line) => known.has(surroundings[line - 1]!))).flat();
    }),
  );
}
