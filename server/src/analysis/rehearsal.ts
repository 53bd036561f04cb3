import type { Snapshot } from '../git/snapshot';
import { isScript } from '../support/file-kinds';
import { textIn } from './saved-files';

// A guess is enough: the text is never shown, and a wrong one only warms less.
const EXPORTED_FUNCTION = /^export [\w$* ]+(<.*>)?( = (async )?)?\(/m;
const MOST_CHARS = 500_000;

/** The file with a changed signature. Undefined for one that has none to change. */
export function madeUpBreak(snapshot: Snapshot, path: string): string | undefined {
  const text = isScript(path) ? textIn(snapshot, path) : undefined;
  if (!text?.includes('export') || text.length > MOST_CHARS) return undefined;
  return EXPORTED_FUNCTION.test(text)
    ? text.replace(EXPORTED_FUNCTION, '$&rehearsal, ')
    : `${text}\nexport const rehearsal = [0].map(String);\n`;
}
