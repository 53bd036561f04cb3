import type { Fact } from '../findings/finding';
import { type Comparison, pathsOf } from '../git/change';
import type { Snapshot } from '../git/snapshot';
import { loadPolicy, type Policy, readPolicyText } from '../policy/policy';
import { readBoard } from '../policy/board';
import { doneSealOf } from '../policy/done-seal';
import { POLICY_FILES, type Task } from '../policy/schemas';
import {
  configLoosenings,
  type Loosening,
  ruleLoosenings,
  scopeLoosenings,
} from '../policy/weakening';
import { ADAPTERS } from '../runners/adapters';
import { suitesIn } from '../runners/suites';
import { readScript } from '../runners/test-script';
import { globMatcher, normalizeGlob } from '../support/globs';
import { listSome, splitLines } from '../support/text';
import { workspaceOf } from '../workspace/workspace';

/** "patch_floor 80 → 70" and "patch_floor 80 → 75" loosen the same thing. */
export const subjectOf = ({ path, identity }: Pick<Fact, 'path' | 'identity'>): string =>
  `${path} ${identity.replace(/ \S+ → .*/, '')}`;

/** Names each way in which the target asks less than the base did. */
export function checkWeakening({ base, target, files }: Comparison): Fact[] {
  if (
    !files.some(
      ({ path, oldPath }) => path.startsWith('.gatepost/') || oldPath.startsWith('.gatepost/'),
    )
  )
    return [];
  const [before, after] = [loadPolicy(base), loadPolicy(target)];
  const paths = [...new Set([...base.list(), ...target.list()])];

  const factsFor = (path: string, find: () => Loosening[], isConceded = false): Fact[] => {
    if (base.blobId(path) === target.blobId(path)) return [];
    // A base that cannot be read holds the defaults, and its repair must stay possible.
    const wasInForce =
      base.blobId(path) && !before.errors.some((error) => error.place?.path === path);
    const lines = splitLines(target.read(path) ?? '');
    return find().map(({ key, detail }) => ({
      code: 'policy.weakened',
      isAnnounced: !wasInForce || isConceded,
      detail: `${path} is loosened: ${detail}.`,
      identity: detail,
      path,
      line:
        lines.findIndex((line) => line.includes(path.endsWith('.json') ? `"${key}"` : key)) + 1 ||
        undefined,
    }));
  };

  const { config, contract, rules, signers, overrides } = POLICY_FILES;
  const [oldTask, newTask] = [before.contract, after.contract];
  const isSameTask = oldTask?.task_id === newTask?.task_id;
  const task = oldTask && !isSameTask ? taskIn(target, oldTask.task_id) : undefined;
  const finished = task?.status === 'done' ? task : undefined;
  const contractLoosenings = (): Loosening[] => {
    if (!oldTask) return [];
    const forbidden = files
      .flatMap(pathsOf)
      .filter((path) => !path.startsWith('.gatepost/'))
      .filter(globMatcher(oldTask.forbidden_files));
    // `task done` would not have passed a forbidden edit.
    if (finished && wasPassed(finished, base) && forbidden.length === 0) return [];
    if (newTask) return scopeLoosenings(oldTask, newTask, paths, after.config.scope);
    const along =
      forbidden.length > 0 ? `, along with an edit that it forbids (${listSome(forbidden)})` : '';
    return [{ key: '', detail: `the contract of task ${oldTask.task_id} is deleted${along}` }];
  };
  return [
    ...factsFor(config, () => [
      ...configLoosenings(before.config, after.config, paths, newTask),
      ...displacedRunner(base, before, after),
    ]),
    ...factsFor(contract, contractLoosenings, !!finished || (!!newTask && !isSameTask)),
    ...factsFor(rules, () => ruleLoosenings(before.rules, after.rules, paths)),
    ...factsFor(
      signers,
      () => signerLoosenings(rowsOf(base, signers), rowsOf(target, signers)),
      rowsOf(base, signers).length === 0,
    ),
    ...factsFor(overrides, () => {
      const kept = new Set(rowsOf(target, overrides));
      const gone = rowsOf(base, overrides).filter((row) => !kept.has(row));
      return gone.map((row) => ({
        key: '',
        detail: `the row ${row.slice(0, 80)}… was removed or edited`,
      }));
    }),
  ];
}

/** A first `coverage.command` or `coverage.reports` takes the place of what the gate found itself. */
function displacedRunner(base: Snapshot, before: Policy, after: Policy): Loosening[] {
  const [was, is] = [before.config.coverage, after.config.coverage];
  const runner = suitesIn(base)[0];
  const found: Loosening[] = [];
  if (runner && is.command && !was.command && !runsTests(base, is.command))
    found.push({
      key: 'command',
      detail: `coverage.command "${is.command}" takes the place of ${runner.name}`,
    });
  const keepsUsualPlace =
    is.reports.length === 0 || is.reports.map(normalizeGlob).includes('coverage');
  if (runner && !keepsUsualPlace && was.reports.length === 0)
    found.push({
      key: 'reports',
      detail: `coverage.reports takes the place of the reports of ${runner.name}`,
    });
  return found;
}

function runsTests(snapshot: Snapshot, command: string): boolean {
  const { scripts } = workspaceOf(snapshot).packages.manifestIn('');
  const steps = readScript(
    { scripts: { ...scripts, [command]: command }, adapters: ADAPTERS },
    command,
  );
  return (
    /^(npm|pnpm|yarn)( run)? test$/.test(command) ||
    (steps ?? []).some(({ kind }) => kind !== 'other')
  );
}

/** The lines of a file that are neither blank nor comments. */
export const rowsOf = (snapshot: Snapshot, path: string): string[] =>
  splitLines(snapshot.read(path) ?? '')
    .map((row) => row.trim())
    .filter((row) => row !== '' && !row.startsWith('#'));

function signerLoosenings(before: string[], after: string[]): Loosening[] {
  // With no signers left, the next change could enrol anyone.
  if (before.length > 0 && after.length === 0) return [{ key: '', detail: 'no signers are left' }];
  // What follows the key is a comment.
  const grant = (row: string): string => row.replace(/\s+/g, ' ').replace(/( AAAA\S+) .*/, '$1');
  const known = new Set(before.map(grant));
  return after
    .filter((row) => !known.has(grant(row)))
    .map((row) => ({
      key: row,
      detail: `${row.split(/\s/)[0]} may now sign with the key …${grant(row).slice(-16)}`,
    }));
}

const taskIn = (snapshot: Snapshot, id: string): Task | undefined =>
  readBoard(readPolicyText(snapshot, POLICY_FILES.tasks) ?? '').tasks.find(
    (task) => task.id === id,
  );

/** Whether `gatepost task done` ended the task. A seal from before it was started again says nothing. */
function wasPassed(task: Task, base: Snapshot): boolean {
  const seal = doneSealOf(task);
  if (task.done_seal !== seal) return false;
  // The base's board may be unreadable, and its repair must stay possible.
  const isOld = base.read(POLICY_FILES.tasks)?.includes(seal);
  return !isOld || taskIn(base, task.id)?.status === 'done';
}
