import picomatch from 'picomatch';
import { parse } from 'shell-quote';
import { wordsOf } from '../support/shell-words';
import type { Adapter, Call } from './adapter';
import { optionNames, readArguments } from './arguments';

/** One command of a `test` script, once the scripts that it calls are spelled out. */
export type Step =
  | { kind: 'runner'; adapter: Adapter; call: Call; line: string }
  /** Runs the tests of a workspace's packages, which the gate does itself. */
  | { kind: 'members' }
  | { kind: 'other'; line: string };

type Scripts = Record<string, unknown>;

const COMMAND = /(?:"[^"]*"|'[^']*'|\\.|&(?!&)|[^"'&;\\])+/g;
// What follows such a command depends on the shell's state, or runs only if it fails.
const NEEDS_A_SHELL = /^\s*(cd|export|set|source|\.|if|for|while|pushd)\s|^\s*[({]|\|\|/;
const LINTERS =
  /^(eslint|xo|standard|semistandard|ts-standard|prettier|biome|oxlint|oxfmt|tslint|jshint|stylelint|markdownlint(-cli2)?|dprint|knip|publint|attw|tsd|tstyche|svelte-check|size-limit|echo)$/;
const LINT_SCRIPT = /(^|:)(lint|format|fmt|prettier|eslint|type-?check|types|typescript)(:|$)/;
const FANS_OUT =
  /^(turbo|lerna|nx|moon|wsrun|rush)\s|^(npm|pnpm|yarn|bun)\s(.*\s)?(-r|--recursive|-ws|--workspaces?|workspaces?|--filter|-F)([\s=]|$)/;
const MANAGER = /^(npm|pnpm|yarn|bun)$/;

export const NODE_OPTIONS_WITH_VALUE = `r require import loader experimental-loader C conditions env-file
  disable-warning test-reporter test-reporter-destination test-name-pattern test-skip-pattern test-timeout
  test-concurrency test-shard test-isolation test-global-setup test-coverage-\\w+ tsconfig`;
const NODE_VALUE = optionNames(NODE_OPTIONS_WITH_VALUE);
export const COVERAGE_VALUE = optionNames(`r reporter x exclude n include e extension o reports?-dir
  temp-dir(ectory)? lines branches functions statements c config nycrc-path src i require`);

/** Undefined where only a shell can follow the script. */
export function readScript(
  scripts: Scripts,
  name: string,
  adapters: readonly Adapter[],
  extra: { args: string; env: Call['env']; coverageFlags?: string[] } = { args: '', env: {} },
  callers: string[] = [],
): Step[] | undefined {
  if (callers.includes(name)) return undefined;
  const steps: Step[] = [];
  for (const line of commandsOf(scripts, name, extra.args)) {
    if (NEEDS_A_SHELL.test(line)) return undefined;
    const words = wordsOf(line);
    const call = unwrap(words ?? []);
    call.env = { ...extra.env, ...call.env };
    call.coverageFlags ??= extra.coverageFlags;
    const { program, args, nodeFlags = [] } = call;
    const called = scriptsCalled(scripts, program, args);
    const adapter = adapters.find((adapter) => adapter.isCalled?.(program, args, nodeFlags));
    if (FANS_OUT.test([program, ...args].join(' '))) steps.push({ kind: 'members' });
    else if (called) {
      const passed = { ...call, env: call.env, args: / -- (.*)/.exec(line)?.[1] ?? '' };
      if (MANAGER.test(program) && program !== 'npm')
        passed.args ||= line.slice(line.indexOf(` ${called[0]}`) + called[0]!.length + 1);
      for (const script of called) {
        const inner = readScript(scripts, script, adapters, passed, [...callers, name]);
        const isLint = LINT_SCRIPT.test(script) && !inner?.some(({ kind }) => kind === 'runner');
        if (!inner && !isLint) return undefined;
        if (!isLint) steps.push(...inner!);
      }
    } else if (adapter)
      steps.push({ kind: 'runner', adapter, call: { ...call, globs: globsIn(line) }, line });
    else if (!isCheck(call)) steps.push({ kind: 'other', line: withVariables(extra.env, line) });
  }
  return steps;
}

/** The script with its `pre` and `post` scripts, as one shell line. */
export const wholeScript = (scripts: Scripts, name: string, args = ''): string =>
  [scripts[`pre${name}`], `${String(scripts[name])} ${args}`.trim(), scripts[`post${name}`]]
    .filter((text) => typeof text === 'string' && text.trim() !== '')
    .join(' && ');

const commandsOf = (scripts: Scripts, name: string, args: string): string[] =>
  (wholeScript(scripts, name, args).match(COMMAND) ?? [])
    .map((line) => line.replace(/^&/, '').trim())
    .filter(Boolean);

const withVariables = (env: Call['env'] = {}, line: string): string =>
  Object.entries(env).reduce(
    (rest, [name, value]) =>
      process.platform === 'win32'
        ? `set "${name}=${value}" && ${rest}`
        : `${name}=${JSON.stringify(value)} ${rest}`,
    line,
  );

const globsIn = (line: string): string[] =>
  parse(line).flatMap((part) =>
    typeof part === 'object' && 'pattern' in part ? part.pattern : [],
  );

/** Lint, format and type checks are not tests. A project lists them under `commands`. */
const isCheck = ({ program, args }: Unwrapped): boolean =>
  LINTERS.test(program) ||
  (/^(vue-)?tsc$|^tsgo$/.test(program) && args.some((word) => /^--noEmit$/i.test(word))) ||
  (/^(c8|nyc)$/.test(program) && args.length > 0);

/** The scripts of this package that a command runs. */
function scriptsCalled(scripts: Scripts, program: string, args: string[]): string[] | undefined {
  const operands = args.filter((word) => !word.startsWith('-'));
  if (/^(run-[sp]|npm-run-all2?)$/.test(program)) {
    const asPath = (name: string): string => name.replaceAll(':', '/');
    const names = operands.map((glob) =>
      Object.keys(scripts).filter((name) => picomatch.isMatch(asPath(name), asPath(glob))),
    );
    return names.every(({ length }) => length > 0) ? names.flat() : undefined;
  }
  if (!MANAGER.test(program) && program !== 'node --run') return undefined;
  const [verb = '', next = ''] = operands;
  // `bun test` is Bun's own runner, and `npm install` is no script.
  const isShort = program === 'npm' ? verb === 'test' : program !== 'bun' || verb !== 'test';
  const name = /^run(-script)?$/.test(verb) ? next : isShort ? verb : '';
  return typeof scripts[name] === 'string' ? [name] : undefined;
}

type Unwrapped = Call & { program: string };

/** Looks through what only sets the scene: `CI=1`, `cross-env`, `npx`, `c8`, `node --flag path/to/jest`. */
function unwrap(command: string[]): Unwrapped {
  const words = [...command];
  const call: Unwrapped = { program: '', args: [], env: {} };
  const takeOptions = (takesValue: RegExp): string[] => {
    const taken: string[] = [];
    while (words[0]?.startsWith('-'))
      taken.push(...words.splice(0, takesValue.test(words[0]) ? 2 : 1));
    return taken;
  };
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, variable, value] = /^(\w+)=(.*)$/s.exec(word) ?? [];
    const program = word.replace(/^.*[\\/]|\.([cm]?js|cmd|exe)$/g, '').replace(/^_mocha$/, 'mocha');
    if (variable) call.env![variable] = value!;
    else if (/^(cross-env|env|npx|bunx)$/.test(program) && !/^-[^y-]/.test(words[0] ?? ''))
      takeOptions(/^$/);
    else if (MANAGER.test(program) && words[0] === 'exec')
      words.splice(0, words[1] === '--' ? 2 : 1);
    else if (
      /^(pnpm|yarn)$/.test(program) &&
      /^(vitest|jest|mocha|ava|c8|nyc)$/.test(words[0] ?? '')
    )
      continue;
    else if (/^(c8|nyc)$/.test(program) && !/^(report|check-coverage)$/.test(words[0] ?? '')) {
      call.coverageFlags = takeOptions(COVERAGE_VALUE);
      // nyc's `--require` loads a compiler, which the tests need.
      const { names } = readArguments(call.coverageFlags, { one: COVERAGE_VALUE, dropped: /^$/ });
      if (names.some((name) => /^(-i|--require)$/.test(name))) return { program: '', args: [] };
    } else if (program === 'node' && words[0] === '--run')
      return { ...call, program: 'node --run', args: words.slice(1) };
    else if (program === 'node' || program === 'tsx') {
      call.nodeFlags = takeOptions(NODE_VALUE);
      if (program === 'tsx') call.loader = program;
      if (!/node_modules[\\/]/.test(words[0] ?? '') || call.nodeFlags.includes('--test'))
        return { ...call, program: 'node', args: words };
    } else return { ...call, program, args: words };
  }
  return call;
}
