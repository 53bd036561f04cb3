import type { Change } from '../git/change';
import { pathsOf } from '../git/change';
import { isManifest, isModule } from '../support/file-kinds';
import { foldersAbove } from '../support/files';
import { unique } from '../support/maps';
import { allDependencies } from '../workspace/packages';
import { isInside, isTsconfig, joinPath } from '../workspace/paths';
import { type Workspace, workspaceOf } from '../workspace/workspace';
import type { Lack, ScriptLine } from './adapter';
import { installedAt, notInstalled } from './node-tools';
import { stepsOf } from './suites';
import { SHOWCASE, usersOf } from './test-plan';
import { FANS_OUT, wholeScript } from './test-script';

/** One command that checks a package's types. */
export interface TypeChecker extends ScriptLine {
  name: string;
  /** The steps of its script that come first, such as one that generates types. */
  before: ScriptLine[];
  isInTests: boolean;
  lack?: Lack;
}

const SCRIPTS = ['typecheck', 'type-check', 'check-types', 'test:types'];
const CALLS_A_CHECKER =
  /(^|[\s/])((vue-)?tsc|tsgo|svelte-check|(astro|nuxi|nuxt) (type)?check)(\s|$)/;
/** By package, its program. Those that read components come first. */
const PROGRAMS = {
  'vue-tsc': 'vue-tsc',
  'svelte-check': 'svelte-check',
  typescript: 'tsc',
  '@typescript/native-preview': 'tsgo',
};

/** The checkers of the packages whose types the change can affect. */
export function typeCheckersFor(
  { target, parents }: Change,
  testScripts: readonly string[],
): TypeChecker[] {
  const workspace = workspaceOf(target);
  const { packages } = workspace;
  const paths = parents[0]!.files
    .flatMap(pathsOf)
    .filter((path) => !path.startsWith('.') && (isModule(path) || /\.json$|lock/.test(path)));
  const homes = unique(paths.map((path) => packages.owning(path)?.folder ?? ''));
  const shared = paths.filter((path) => isManifest(path) || isTsconfig(path) || !isModule(path));
  const others = packages.folders().filter((folder) => !homes.includes(folder));
  const importers =
    others.length > 0 ? [...workspace.imports.dependents(paths.filter(isModule))] : [];
  const affected = [
    ...homes,
    ...[
      ...homes.flatMap((home) => usersOf(workspace, home)),
      ...importers.map((path) => packages.owning(path)?.folder ?? ''),
      ...others.filter((folder) =>
        shared.some((path) => isInside(packages.owning(path)?.folder ?? '', folder)),
      ),
    ].filter((folder) => !SHOWCASE.test(folder)),
  ].filter((folder) => !packages.at(folder)?.isSample);

  const found = new Map(
    packages.folders().map((folder) => [folder, () => checkersIn(workspace, folder, testScripts)]),
  );
  // A package with no checker of its own is checked by the nearest one above it.
  const nearest = unique(affected).flatMap(
    (folder) => foldersAbove(joinPath(folder, '_')).find((at) => found.get(at)?.().length) ?? [],
  );
  return unique(nearest)
    .sort()
    .flatMap((folder) => found.get(folder)!());
}

function checkersIn(
  workspace: Workspace,
  folder: string,
  testScripts: readonly string[],
): TypeChecker[] {
  const { root: home } = workspace.snapshot;
  const { scripts = {} } = workspace.packages.manifestIn(folder);
  const installed = Object.entries(PROGRAMS).filter(([name]) => installedAt(home, folder, name));
  const lack = installed[0] ? undefined : notInstalled('The type checker is', home, folder);
  const checker = (
    script: string,
    line: string,
    before: ScriptLine[],
    at: number,
  ): TypeChecker => ({
    ...{ folder, script, before, lack },
    name: `types${at > 0 ? ` ${at + 1}` : ''}${folder && ` (${folder})`}`,
    // `-b` would skip a project whose ignored output seems up to date.
    line: /tsc\s(.*\s)?(-b|--build)\b[^&|;>]*$/.test(line) ? `${line} --force` : line,
    isInTests: testScripts.includes(script),
  });

  for (const script of [...testScripts, ...SCRIPTS].filter(
    (name) => typeof scripts[name] === 'string',
  )) {
    const isOwn = SCRIPTS.includes(script) && !testScripts.includes(script);
    const steps = stepsOf(workspace, folder, script);
    // Each package has its own turn.
    if (isOwn && FANS_OUT.test(scripts[script]!)) continue;
    const before: ScriptLine[] = [];
    const checkers: TypeChecker[] = [];
    for (const step of steps ?? []) {
      if (step.kind !== 'types' && step.kind !== 'other') continue;
      if (step.kind === 'types' || (isOwn && CALLS_A_CHECKER.test(step.line)))
        checkers.push(checker(script, step.line, [...before], checkers.length));
      else before.push({ folder, script, line: step.line });
    }
    if (checkers[0]) return checkers;
    if (isOwn && !steps) return [checker(script, wholeScript(scripts, script), [], 0)];
  }

  const tsconfig = workspace.snapshot.read(joinPath(folder, 'tsconfig.json'));
  const declared = foldersAbove(joinPath(folder, '_')).flatMap((at) =>
    allDependencies(workspace.packages.manifestIn(at)),
  );
  const hasKind = (ending: string): boolean =>
    workspace.files().some((path) => path.endsWith(ending) && isInside(folder, path));
  const [, program] =
    installed.find(
      ([name]) =>
        declared.includes(name) &&
        (name !== 'vue-tsc' || hasKind('.vue')) &&
        (name !== 'svelte-check' || hasKind('.svelte')),
    ) ?? [];
  if (tsconfig === undefined || !program) return [];
  // With references only a build follows them. What it emits stays in the copy.
  const flags =
    program === 'svelte-check'
      ? '--output machine'
      : /"references"\s*:\s*\[\s*\{/.test(tsconfig)
        ? '-b'
        : '--noEmit';
  return [checker('typecheck', `${program} ${flags}`, [], 0)];
}
