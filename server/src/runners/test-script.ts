import picomatch from 'picomatch';
import { parse } from 'shell-quote';
import { wordsOf } from '../support/shell-words';
import type { Adapter, Call } from './adapter';
import { type Command, MANAGER, unwrap } from './unwrap';

/** One command of a `test` script, once the scripts that it calls are spelled out. */
export type Step =
  | { kind: 'runner'; adapter: Adapter; call: Call; line: string }
  /** Runs the tests of a workspace's packages, which the gate does itself. */
  | { kind: 'members'; script: string }
  /** A type check that emits nothing. Its errors are told from the base's, one by one. */
  | { kind: 'types'; line: string }
  | { kind: 'other'; line: string; isBuild: boolean };

type Scripts = Record<string, unknown>;

const COMMAND = /(?:"[^"]*"|'[^']*'|\\.|&(?!&)|[^"'&;\\])+/g;
// What follows such a command depends on the shell's state, or runs only if it fails.
const NEEDS_A_SHELL = /^\s*(cd|export|set|source|\.|if|for|while|pushd)\s|^\s*[({]|\|\|/;
const LINTERS =
  /^(eslint|xo|standard|semistandard|ts-standard|prettier|biome|oxlint|oxfmt|tslint|jshint|stylelint|markdownlint(-cli2)?|dprint|knip|publint|c8|nyc|echo)$/;
const LINT_SCRIPT = /(^|:)(lint|format|fmt|prettier|eslint)(:|$)/;
export const FANS_OUT =
  /^(turbo|lerna|nx|moon|wsrun|rush)\s|^(npm|pnpm|yarn|bun)\s(.*\s)?(-r|--recursive|-ws|--workspaces?|workspaces?|--filter|-F)([\s=]|$)/;
const BUILDERS =
  /^(tsc|vue-tsc|tsgo|tsup|tsdown|tshy|rollup|esbuild|unbuild|webpack|babel|rimraf|del-cli|rm)$/;
const BUILD_SCRIPT = /(^|:)(build|clean|compile)(:|$)/;

export interface ScriptContext {
  scripts: Scripts;
  adapters: readonly Adapter[];
  /** Whether a tsconfig, or the one in a folder, says `noEmit`. */
  emitsNothing?: (project: string) => boolean;
}

/** Undefined where only a shell can follow the script. */
export function readScript(
  context: ScriptContext,
  name: string,
  extra: { args: string; env: Call['env']; coverageFlags?: string[] } = { args: '', env: {} },
  callers: string[] = [],
): Step[] | undefined {
  if (callers.includes(name)) return undefined;
  const { scripts, adapters } = context;
  const steps: Step[] = [];
  for (const line of commandsOf(scripts, name, extra.args)) {
    if (NEEDS_A_SHELL.test(line)) return undefined;
    const call = unwrap(wordsOf(line) ?? [], (word) => word in scripts);
    call.env = { ...extra.env, ...call.env };
    call.coverageFlags ??= extra.coverageFlags;
    const { program, args, nodeFlags = [] } = call;
    const called = scriptsCalled(scripts, program, args);
    const adapter = adapters.find((adapter) => adapter.isCalled?.(program, args, nodeFlags));
    const fansOut = FANS_OUT.test([program, ...args].join(' '));
    const handed = fansOut
      ? args.map((word) => /^(--targets?=)?(test(:.*)?)$/.exec(word)?.[2]).find(Boolean)
      : undefined;
    if (handed) steps.push({ kind: 'members', script: handed });
    else if (called && !fansOut) {
      // npm passes on what follows `--`; the others, all that follows the script's name.
      const mark = /^(pnpm|yarn|bun)$/.test(program) && !line.includes(' -- ') ? called[0] : '--';
      const rest = line.split(` ${mark} `).slice(1).join(` ${mark} `);
      const passed = { env: call.env, coverageFlags: call.coverageFlags, args: rest };
      for (const script of called) {
        const inner = readScript(context, script, passed, [...callers, name]);
        const isLint = LINT_SCRIPT.test(script) && !inner?.some(({ kind }) => kind === 'runner');
        if (!inner && !isLint) return undefined;
        if (!isLint) steps.push(...inner!);
      }
    } else if (adapter)
      steps.push({ kind: 'runner', adapter, call: { ...call, globs: globsIn(line) }, line });
    else if (isTypeCheck(call, context))
      steps.push({ kind: 'types', line: withVariables(extra.env, line) });
    else if (!LINTERS.test(program) && !(fansOut && args.some((word) => LINT_SCRIPT.test(word)))) {
      const scriptNames = [...callers, name, ...(fansOut ? args : [])];
      const isBuild = BUILDERS.test(program) || scriptNames.some((one) => BUILD_SCRIPT.test(one));
      steps.push({ kind: 'other', line: withVariables(extra.env, line), isBuild });
    }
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

function isTypeCheck({ program, args }: Command, { emitsNothing }: ScriptContext): boolean {
  if (!/^((vue-)?tsc|tsgo)$/.test(program)) return program === 'svelte-check';
  const project = args.find((_, at) => /^(-p|--project)$/.test(args[at - 1] ?? '')) ?? '.';
  const isPlain = !args.some((word) => /^(-b|--build|--outDir)/.test(word));
  return (
    args.some((word) => /^--noEmit$/i.test(word)) || (isPlain && emitsNothing?.(project) === true)
  );
}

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
  // pnpm takes a pattern between slashes.
  const pattern =
    program === 'pnpm' ? /^\/([\w^$:.*|-]+)\/$/.exec(operands[1] ?? '')?.[1] : undefined;
  if (pattern && !/^\*|[*|^]\*/.test(pattern))
    return Object.keys(scripts).filter((name) => new RegExp(pattern).test(name));
  if (!MANAGER.test(program) && program !== 'node --run') return undefined;
  const [verb = '', next = ''] = operands;
  // `bun test` is Bun's own runner, and `npm install` is no script.
  const isShort = program === 'npm' ? verb === 'test' : program !== 'bun' || verb !== 'test';
  const name = /^run(-script)?$/.test(verb) ? next : isShort ? verb : '';
  return typeof scripts[name] === 'string' ? [name] : undefined;
}
