import type { Snapshot } from '../git/snapshot';
import { isScript } from '../support/file-kinds';
import type { Executable } from './executable-lines';
import { textExecutable } from './plain/executable';

const MINIFIED_LINE = 5000;

export async function executableLines(snapshot: Snapshot, file: string): Promise<Executable> {
  const text = snapshot.read(file) ?? '';
  if (!isScript(file)) return textExecutable(text, file);
  // Every long line of a minified bundle runs, and visiting its million nodes would take seconds.
  const lines = text.length > 100_000 ? text.split('\n') : [];
  if (lines.length > 0 && text.length / lines.length > MINIFIED_LINE)
    return new Map(
      lines.flatMap(({ length }, at) =>
        length > MINIFIED_LINE ? [[at + 1, { lines: [at + 1], isAlwaysListed: false }]] : [],
      ),
    );
  const { scriptExecutable } = await import('./typescript/executable');
  return scriptExecutable(snapshot, file);
}
