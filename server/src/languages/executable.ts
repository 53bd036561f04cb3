import type { Snapshot } from '../git/snapshot';
import { isScript } from '../support/file-kinds';
import type { Executable } from './executable-lines';
import { textExecutable } from './plain/executable';

export async function executableLines(snapshot: Snapshot, file: string): Promise<Executable> {
  if (!isScript(file)) return textExecutable(snapshot.read(file) ?? '', file);
  const { scriptExecutable } = await import('./typescript/executable');
  return scriptExecutable(snapshot, file);
}
