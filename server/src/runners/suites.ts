import type { Snapshot } from '../git/snapshot';
import { foldersAbove } from '../support/files';
import { remember, unique } from '../support/maps';
import { readLoosely } from '../workspace/manifests';
import { folderOf, isInside, joinPath } from '../workspace/paths';
import { roleByName } from '../workspace/roles';
import { type Workspace, workspaceOf } from '../workspace/workspace';
import type { ScriptLine, Suite } from './adapter';
import { ADAPTERS } from './adapters';
import { script } from './adapters/script';
import { withNycModules } from './coverage-settings';
import { JAVASCRIPT } from './node-tools';
import { readScript, type Step, wholeScript } from './test-script';

type Unnamed = Omit<Suite, 'name'>;

// What `npm init` writes, and its kin.
const PLACEHOLDER = /^\s*(echo\b[^&;|]*(&&\s*exit \d)?|exit \d|true|:)?\s*$/;

const known = new WeakMap<Snapshot, Map<string, Suite[]>>();

/** Every suite of a snapshot that these scripts run, by folder. It reads manifests, and runs nothing. */
export function suitesIn(snapshot: Snapshot, scripts: readonly string[] = ['test']): Suite[] {
  const byScripts = remember(known, snapshot, () => new Map<string, Suite[]>());
  return remember(byScripts, scripts.join('\n'), () => {
    const workspace = workspaceOf(snapshot);
    const suites: Unnamed[] = [];
    const handOvers: HandOver[] = [];
    for (const folder of workspace.packages.folders()) {
      if (workspace.packages.at(folder)?.isSample) continue;
      const above = handOvers.filter(({ whole }) => isInside(whole.folder, `${folder}/`));
      const scripted = unique([...scripts, ...above.map(({ script }) => script)]).flatMap(
        (name) => {
          const found = fromScript(workspace, folder, name);
          const first = above
            .filter(({ script }) => script === name)
            .flatMap(({ before }) => before);
          for (const suite of found?.suites ?? [])
            suite.before = [...first, ...(suite.before ?? [])];
          return found ?? [];
        },
      );
      handOvers.push(...scripted.flatMap(({ handOver }) => handOver ?? []));
      // `test` may well call `test:unit`, which then runs once.
      const own = scripted.flatMap((one) => one.suites);
      suites.push(...own.filter((suite) => suite === own.find((other) => isSame(suite, other))));
      suites.push(...detected(workspace, folder, suites, scripted.length > 0));
    }
    // A script that hands over to packages in which the gate finds no tests is run as it is.
    return named(suites.length > 0 ? suites : handOvers.map(({ whole }) => whole));
  });
}

const isSame = (a: Unnamed, b: Unnamed): boolean =>
  JSON.stringify([a.line, a.args, a.env]) === JSON.stringify([b.line, b.args, b.env]);

/** A script that runs `script` in each package of a workspace. */
interface HandOver {
  script: string;
  before: ScriptLine[];
  whole: Unnamed;
}

/** The steps of a package's script. Undefined where only a shell can follow it. */
export function stepsOf(workspace: Workspace, folder: string, name: string): Step[] | undefined {
  const { scripts = {} } = workspace.packages.manifestIn(folder);
  if (typeof scripts[name] !== 'string') return [];
  const emitsNothing = (project: string): boolean =>
    saysNoEmit(
      workspace.snapshot,
      joinPath(folder, project, project.endsWith('.json') ? '' : 'tsconfig.json'),
    );
  return readScript({ scripts, adapters: ADAPTERS, emitsNothing }, name);
}

export function fromScript(
  workspace: Workspace,
  folder: string,
  name: string,
): { suites: Unnamed[]; handOver?: HandOver } | undefined {
  const { scripts } = workspace.packages.manifestIn(folder);
  if (typeof scripts?.[name] !== 'string' || PLACEHOLDER.test(scripts[name])) return undefined;
  const asItIs = (line: string, reason = 'it calls no runner that the gate knows'): Unnamed => ({
    adapter: script,
    folder,
    script: name,
    args: [line],
    reason,
  });
  const whole = wholeScript(scripts, name);
  const steps = stepsOf(workspace, folder, name);
  if (!steps) return { suites: [asItIs(whole, 'only a shell can follow it')] };

  const suites: Unnamed[] = [];
  const before: ScriptLine[] = [];
  let handOver: HandOver | undefined;
  let sinceTests = 0;
  for (const step of steps) {
    if (step.kind === 'other') before.push({ ...step, folder, script: name });
    if (step.kind === 'members') handOver = { ...step, before: [...before], whole: asItIs(whole) };
    if (step.kind === 'runner') {
      const { adapter, line } = step;
      const call = withNycModules(workspace.snapshot, folder, step.call);
      const reason = `the \`${name}\` script calls \`${line}\``;
      suites.push({ ...call, adapter, folder, script: name, reason, line, before: [...before] });
    }
    if (step.kind === 'members' || step.kind === 'runner') sinceTests = before.length;
  }
  // What follows the last runner must pass too, and may need what came before.
  const rest = before.slice(sinceTests).map(({ line }) => line);
  if (rest[0]) suites.push({ ...asItIs(rest.join(' && ')), before: before.slice(0, sinceTests) });
  return { suites, handOver };
}

/** Read without the compiler, which a test run should not wait for. What it cannot follow is a build. */
function saysNoEmit(snapshot: Snapshot, tsconfig: string, depth = 5): boolean {
  type Tsconfig = { extends: unknown; compilerOptions: { noEmit?: unknown } };
  const { extends: parent, compilerOptions } = readLoosely<Tsconfig>(snapshot, tsconfig);
  if (compilerOptions?.noEmit !== undefined) return compilerOptions.noEmit === true;
  if (typeof parent !== 'string' || depth === 0) return false;
  return saysNoEmit(
    snapshot,
    joinPath(folderOf(tsconfig), parent).replace(/(\.json)?$/, '.json'),
    depth - 1,
  );
}

/** One suite for each language that the folder's `test` script does not speak for. */
function detected(
  workspace: Workspace,
  folder: string,
  earlier: Unnamed[],
  hasScript: boolean,
): Unnamed[] {
  const above = foldersAbove(joinPath(folder, '_'));
  const isRunFromAbove = earlier.some(
    (suite) => above.includes(suite.folder) && suite.adapter.language === JAVASCRIPT,
  );
  const hasTestFiles = (): boolean =>
    workspace
      .files()
      .some(
        (file) =>
          JAVASCRIPT.test(file) &&
          (roleByName(file) === 'test' || /(^|\/)test\.\w+$/.test(file)) &&
          (workspace.packages.owning(file)?.folder ?? '') === folder,
      );
  const found = ADAPTERS.flatMap((adapter) => {
    const detection =
      hasScript && adapter.language === JAVASCRIPT
        ? undefined
        : adapter.detect?.(workspace, folder);
    if (!detection) return [];
    // Vitest and Jest pass when they find no test, so that new code in such a package is uncovered.
    const wouldFail = /^(mocha|ava)$/.test(adapter.name) && !hasTestFiles();
    return wouldFail || (detection.isWeak && isRunFromAbove) ? [] : [{ adapter, ...detection }];
  }).sort((a, b) => Number(a.isWeak ?? false) - Number(b.isWeak ?? false));
  return found
    .filter((one) => one === found.find(({ adapter }) => adapter.language === one.adapter.language))
    .map(({ adapter, reason }) => ({ adapter, reason, folder, args: [] }));
}

function named(suites: Unnamed[]): Suite[] {
  const seen = new Map<string, number>();
  return suites.map((suite) => {
    const about = [suite.folder, suite.script !== 'test' && suite.script]
      .filter(Boolean)
      .join(', ');
    const place = about && ` (${about})`;
    const count = (seen.get(suite.adapter.name + place) ?? 0) + 1;
    seen.set(suite.adapter.name + place, count);
    return { ...suite, name: `${suite.adapter.name}${count > 1 ? ` ${count}` : ''}${place}` };
  });
}
