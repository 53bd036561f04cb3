import type { Snapshot } from '../git/snapshot';
import { isScript } from '../support/file-kinds';
import type { Executable } from './executable-lines';
import { textExecutable } from './plain/executable';

const MINIFIED_LINE = 5000;

export const isMinified = (text: string): boolean =>
  text.length > 100_000 && text.length / text.split('\n').length > MINIFIED_LINE;

export async function executableLines(snapshot: Snapshot, file: string): Promise<Executable> {
  const text = snapshot.read(file) ?? '';
  if (!isScript(file)) return textExecutable(text, file);
  // Every long line of a minified bundle runs, and visiting its million nodes would take seconds.
  if (isMinified(text))
    return new Map(
      text
        .split('\n')
        .flatMap(({ length }, at) =>
          length > MINIFIED_LINE ? [[at + 1, { lines: [at + 1], isAlwaysListed: false }]] : [],
        ),
    );
  const { scriptExecutable } = await import('./typescript/executable');
  return scriptExecutable(snapshot, file);
}
