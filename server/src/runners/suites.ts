import type { Snapshot } from '../git/snapshot';
import { foldersAbove } from '../support/files';
import { remember } from '../support/maps';
import { readLoosely } from '../workspace/manifests';
import { folderOf, joinPath } from '../workspace/paths';
import { roleByName } from '../workspace/roles';
import { type Workspace, workspaceOf } from '../workspace/workspace';
import type { Suite } from './adapter';
import { ADAPTERS } from './adapters';
import { script } from './adapters/script';
import { withNycModules } from './coverage-settings';
import { JAVASCRIPT } from './node-tools';
import { mayRewrite, readScript, wholeScript } from './test-script';

type Unnamed = Omit<Suite, 'name'>;

// What `npm init` writes, and its kin.
const PLACEHOLDER = /^\s*(echo\b[^&;|]*(&&\s*exit \d)?|exit \d|true|:)?\s*$/;

const known = new WeakMap<Snapshot, Suite[]>();

/** Every suite of a snapshot, by folder. It reads manifests and file names, and runs nothing. */
export function suitesIn(snapshot: Snapshot): Suite[] {
  return remember(known, snapshot, () => {
    const workspace = workspaceOf(snapshot);
    const suites: Unnamed[] = [];
    const delegating: Unnamed[] = [];
    for (const folder of workspace.packages.folders()) {
      if (workspace.packages.at(folder)?.isSample) continue;
      const scripted = fromScript(workspace, folder);
      if (scripted?.delegates) delegating.push(scripted.delegates);
      suites.push(...(scripted?.suites ?? []));
      suites.push(...detected(workspace, folder, suites, scripted !== undefined));
    }
    // A script that hands over to packages in which the gate finds no tests is run as it is.
    return named(suites.length > 0 ? suites : delegating);
  });
}

function fromScript(
  workspace: Workspace,
  folder: string,
): { suites: Unnamed[]; delegates?: Unnamed } | undefined {
  const { scripts } = workspace.packages.manifestIn(folder);
  if (typeof scripts?.test !== 'string' || PLACEHOLDER.test(scripts.test)) return undefined;
  const asItIs = (line: string, reason: string): Unnamed => ({
    adapter: script,
    folder,
    args: [line],
    mayRewrite: mayRewrite(scripts, line),
    reason,
  });
  const whole = asItIs(wholeScript(scripts, 'test'), 'it calls no runner that the gate knows');
  const emitsNothing = (project: string): boolean =>
    saysNoEmit(
      workspace.snapshot,
      joinPath(folder, project, project.endsWith('.json') ? '' : 'tsconfig.json'),
    );
  const steps = readScript({ scripts, adapters: ADAPTERS, emitsNothing }, 'test');
  if (!steps) return { suites: [{ ...whole, reason: 'only a shell can follow it' }] };

  const suites: Unnamed[] = [];
  const others: string[] = [];
  let moreTests: string | undefined;
  for (const step of steps) {
    if (step.kind === 'other') others.push(step.line);
    // What follows the last runner may be more tests, and may need what came before.
    if (step.kind === 'other' && !step.isBuild) moreTests = others.join(' && ');
    if (step.kind !== 'runner') continue;
    const reason = `the \`test\` script calls \`${step.line}\``;
    const before = { before: [...others], mayRewrite: mayRewrite(scripts, others.join(' && ')) };
    const call = withNycModules(workspace.snapshot, folder, step.call);
    suites.push({ ...call, ...before, adapter: step.adapter, folder, reason, line: step.line });
    moreTests = undefined;
  }
  if (steps.some(({ kind }) => kind === 'members')) return { suites, delegates: whole };
  if (moreTests) suites.push(asItIs(moreTests, whole.reason));
  return { suites: suites.length > 0 ? suites : [whole] };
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
    const place = suite.folder ? ` (${suite.folder})` : '';
    const count = (seen.get(suite.adapter.name + place) ?? 0) + 1;
    seen.set(suite.adapter.name + place, count);
    return { ...suite, name: `${suite.adapter.name}${count > 1 ? ` ${count}` : ''}${place}` };
  });
}
