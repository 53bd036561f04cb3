import type { Manifest } from '../workspace/manifests';
import { wordsOf } from '../support/shell-words';

/** What the project's own `test` script gives its runner, without which the tests may not pass. */
export interface ScriptSettings {
  env: Record<string, string>;
  nodeFlags: string[];
  flags: string[];
}

// Flags that set up how tests run. Those that choose tests, watch, report or measure are the gate's.
const WITH_VALUE =
  /^(-c|-w|--(config|env|environment|mode|pool|preset|project|selectProjects|rootDir|dir|exclude|testPathIgnorePatterns|testEnvironment|testTimeout|hookTimeout|maxWorkers|retry))$/;
const SWITCHES =
  /^(-i|--(globals|dom|runInBand|forceExit|no-file-parallelism|no-isolate|isolate))$/;

/** The words before and after the runner, where the `test` script calls it. */
export function runnerCall(
  { scripts = {} }: Manifest,
  runner: string,
): [before: string[], after: string[]] | undefined {
  const isRunner = (word: string): boolean => new RegExp(`(^|/)${runner}(\\.m?js)?$`).test(word);
  const commandsOf = (script: string): string[][] =>
    String(scripts[script] ?? '')
      .split(/&&|;/)
      .map((part) => wordsOf(part) ?? []);
  // `test` often only calls other scripts, such as `test:unit`.
  const called = commandsOf('test').flatMap(([program = '', ...rest]) =>
    /^(npm|pnpm|yarn|bun)$/.test(program)
      ? commandsOf(rest.find((word) => word !== 'run') ?? '')
      : [],
  );
  const words = [...commandsOf('test'), ...called].find((command) => command.some(isRunner));
  const at = words?.findIndex(isRunner) ?? 0;
  return words && [words.slice(0, at), words.slice(at + 1)];
}

export function scriptSettings(manifest: Manifest, runner: string): ScriptSettings {
  const [before = [], after = []] = runnerCall(manifest, runner) ?? [];
  const assignments = before.flatMap((word) =>
    /^\w+=/.test(word) ? [word.split(/=(.*)/s, 2)] : [],
  );
  return {
    env: Object.fromEntries(assignments) as Record<string, string>,
    nodeFlags: before.includes('node')
      ? before.filter((word) => /^--(experimental-|no-|expose-|[\w-]+=)/.test(word))
      : [],
    flags: after.flatMap((word, at) => {
      const [name = '', value = after[at + 1]] = word.split(/=(.*)/s, 2);
      if (SWITCHES.test(name)) return [word];
      // Vitest's -w is --watch.
      const takesValue = WITH_VALUE.test(name) && (name !== '-w' || runner === 'jest');
      return takesValue && value !== undefined
        ? [`${name === '-c' ? '--config' : name}=${value}`]
        : [];
    }),
  };
}
