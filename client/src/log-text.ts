import type { PanelFailure, RepositoryState } from '../../server/src/protocol';

/** Every failing test, and then what the command printed, of which a long run keeps only a part. */
export function logOf({ commands, lastFailure, running }: RepositoryState, name: string): string {
  const { command, result } = commands.find((other) => other.name === name) ?? {};
  if (result) {
    const { output, exitCode, error, failures } = result;
    const ending = exitCode === null ? (error ?? 'No exit code.') : `Exit code ${exitCode}.`;
    return `${listed(failures)}> ${command}\n${output}\n${ending}\n`;
  }
  if (lastFailure?.name === name)
    return `Out of date: what is staged has changed since this run.\n\n${listed(lastFailure.failures)}${lastFailure.output}\n`;
  return running ? 'Running…\n' : `${name} has not run on what is staged now.\n`;
}

const listed = (failures: PanelFailure[] = []): string =>
  failures
    .map(({ name, path, line, message }) => {
      const place = path ? `  ${path}:${line ?? 1}\n` : '';
      return `FAILED ${name}\n${place}${message.replace(/^/gm, '  ')}\n\n`;
    })
    .join('');

export interface PlaceInText {
  start: number;
  end: number;
  file: string;
  line: number;
  column: number;
}

/**
 * Finds `file:line` and `file:line:column`. A run may have been in a scratch copy, so a path
 * counts by its longest ending that `exists` in the repository. That ending may hold spaces.
 */
export function placesIn(text: string, exists: (file: string) => boolean): PlaceInText[] {
  return [...text.matchAll(/\.\w{1,10}:(\d+)(?::(\d+))?/g)].flatMap((match) => {
    const nameEnd = match.index + match[0].indexOf(':');
    const from = Math.max(text.lastIndexOf('\n', nameEnd) + 1, nameEnd - 300);
    const before = text.slice(from, nameEnd);
    for (const { index } of before.matchAll(/(?<=^|[\s/\\('"])[^\s/\\]/g)) {
      const file = before.slice(index).replaceAll('\\', '/');
      if (file.includes('../') || file.includes(':') || !exists(file)) continue;
      if (before.slice(0, index).includes('node_modules')) break;
      const [line, column] = [Number(match[1]), Number(match[2] ?? 1)];
      return { start: from + index, end: match.index + match[0].length, file, line, column };
    }
    return [];
  });
}
