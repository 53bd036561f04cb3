import type { Place } from '../findings/finding';
import type { Workspace } from './workspace';

/** Where the first of `choices` that a file holds is. */
export function placeOfText({ snapshot }: Workspace, path: string, choices: string[]): Place {
  const text = snapshot.read(path);
  const found = choices.find((choice) => text?.includes(choice));
  if (text === undefined || found === undefined)
    return text === undefined ? { path } : { path, line: 1 };
  const lines = text.slice(0, text.indexOf(found)).split('\n');
  const column = lines.at(-1)!.length + 1;
  return {
    path,
    line: lines.length,
    end_line: lines.length,
    column,
    end_column: column + found.length,
  };
}
