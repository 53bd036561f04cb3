import type { Snapshot } from '../git/snapshot';
import { isScript } from '../support/file-kinds';
import { isMinified } from './executable';
import { textStatements } from './plain/statements';
import type { Statements } from './statement-model';

/** Whether a file's statements come from its syntax. In any other file, each line stands for one. */
export const isParsed = (snapshot: Snapshot, file: string): boolean =>
  isScript(file) && !isMinified(snapshot.read(file) ?? '');

export async function statementsOf(snapshot: Snapshot, file: string): Promise<Statements> {
  const text = snapshot.read(file) ?? '';
  if (!text || !isParsed(snapshot, file)) return textStatements(text, file);
  const { scriptStatements } = await import('./typescript/statement-tokens');
  return scriptStatements(snapshot, file);
}
