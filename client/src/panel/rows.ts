import type {
  PanelBranch,
  PanelCheck,
  PanelCommand,
  PanelFailure,
  PanelFinding,
  RepositoryState,
} from '../../../server/src/protocol';
import {
  blocks,
  lookOf,
  type Situation,
  subjectOf,
  tally,
  unquoted,
  welcomeFor,
} from '../situation';

/** A line of the Gate panel. Commands get it as their argument. */
export interface Row {
  id: string;
  root?: string;
  /** The manifest's menus match on this. */
  kind:
    | 'verdict'
    | 'note'
    | 'task'
    | 'check'
    | 'runnable'
    | 'problem'
    | 'file'
    | 'finding'
    | 'failure'
    | 'command';
  label: string;
  description?: string;
  tooltip?: string;
  /** A codicon. A file has its own icon. */
  icon?: string;
  location?: PanelFinding['location'];
  finding?: PanelFinding;
  command?: PanelCommand;
  /** The name of the command whose output it can show. */
  log?: string;
  /** For a file of the branch: the two sides of its diff. */
  changes?: PanelBranch['files'][number] & { mergeBase: string };
  children?: Row[];
  collapsed?: boolean;
}

// In the order shown: what stops the commit comes first, since the view is often only a few rows high.
const STATES = {
  could_not_judge: { label: 'could not judge', icon: 'question' },
  blocked: { label: 'blocked', icon: 'error' },
  warned: { label: 'warned', icon: 'warning' },
  passed: { label: 'passed', icon: 'pass' },
  not_run: { label: 'not run', icon: 'circle-slash' },
};
const SEVERITY_ICONS = { block: 'error', warn: 'warning', info: 'info' };

export function rowsOf(situation: Situation): Row[] {
  if (welcomeFor(situation)) return [];
  const { repositories, problem } = situation;
  const rows = repositories.flatMap((state) => {
    const [verdict, details] = [verdictRow(state), detailRows(state)];
    if (repositories.length === 1) return [verdict, ...details].map((row) => own(row, state.root));
    const description = join(verdict.label.toLowerCase(), verdict.description);
    // VS Code keeps a row closed while its id stays, and one that turns red must open.
    const id = `verdict ${details.length > 0} ${/blocked|could_not_judge/.test(state.verdict)}`;
    return own({ ...verdict, id, label: state.name, description, children: details }, state.root);
  });
  return problem ? [problemRow(problem), ...rows] : rows;
}

/** Makes ids unique in the tree, and tells every row its repository. */
function own(row: Row, root: string, parent = root): Row {
  const id = `${parent} ${row.id}`;
  return { ...row, id, root, children: row.children?.map((child) => own(child, root, id)) };
}

const join = (...parts: (string | false | undefined)[]): string =>
  parts.filter(Boolean).join(' · ');

function verdictRow(state: RepositoryState): Row {
  const look = lookOf(state);
  const description = join(subjectOf(state), !state.running && !state.checking && tally(state));
  const tooltip =
    state.error ??
    `The verdict on ${state.branch ? 'the commits of the branch' : 'what is staged'}.`;
  return { id: 'verdict', kind: 'verdict', ...look, description, tooltip };
}

function detailRows(state: RepositoryState): Row[] {
  const { task, error, verdict, checks } = state;
  const rows: Row[] = [];
  // One fault, such as an invalid policy, may stop several checks. It is told once, and first.
  const faults = checks.flatMap((check) => check.error ?? []);
  if (error && faults.length === 0) faults.push({ message: error });
  rows.push(...new Map(faults.map((fault) => [fault.message, problemRow(fault)])).values());
  if (task) {
    const { id, goal } = task;
    const tooltip = `The active task, ${id}: ${goal}`;
    rows.push({ id: 'task', kind: 'task', label: id, description: goal, tooltip, icon: 'target' });
  }
  if (verdict === 'nothing_staged') return rows;
  if (state.lastFailure) rows.push(lastFailureRow(state.lastFailure));
  const rank = (check: PanelCheck): number => Object.keys(STATES).indexOf(check.state);
  const ordered = checks.toSorted((a, b) => rank(a) - rank(b));
  const checkRows = ordered.map((check) => checkRow(check, state));
  return [
    ...rows,
    ...checkRows,
    ...state.releases.map(releaseRow),
    ...changedFilesRow(state.branch),
  ];
}

const releaseRow = ({ package: name, bump }: RepositoryState['releases'][number]): Row => ({
  id: `release ${name}`,
  kind: 'note',
  label: name,
  description: `needs a ${bump} release`,
  icon: 'package',
});

function changedFilesRow(branch: PanelBranch | undefined): Row[] {
  if (!branch?.mergeBase) return [];
  const children = branch.files.map(({ path }) => {
    const row = plainFileRow(path, branch);
    return { ...row, description: join(row.changes?.status, row.description) };
  });
  const description = String(children.length);
  return [
    { id: 'files', kind: 'note', label: 'Changed files', description, icon: 'diff', children },
  ];
}

function plainFileRow(path: string, { files, mergeBase }: Partial<PanelBranch> = {}): Row {
  const [label = '', ...folders] = path.split('/').reverse();
  const file = files?.find((changed) => changed.path === path);
  const changes = file && mergeBase ? { ...file, mergeBase } : undefined;
  const description = folders.reverse().join('/');
  return { id: path, kind: 'file', label, description, tooltip: path, changes };
}

const problemRow = ({ message, location }: NonNullable<PanelCheck['error']>): Row => ({
  id: `problem ${message}`,
  kind: 'problem',
  // A click goes to the file and line that some messages start with.
  label: unquoted(location ? message.replace(/^\S+:\d+: /, '') : message).split('\n')[0]!,
  tooltip: message,
  icon: 'report',
  location,
});

function checkRow({ name, title, state }: PanelCheck, repository: RepositoryState): Row {
  const findings = repository.findings.filter(({ check }) => check === name);
  const coverage = name === 'coverage' ? repository.coverage : null;
  const commands = name === 'commands' ? repository.commands : [];
  const percent = coverage?.percent ?? undefined;
  const isUnmeasured = findings.some(({ code }) => code === 'coverage.missing');
  const figure =
    percent === undefined ? isUnmeasured && 'no coverage yet' : `${share(percent)} covered`;

  const files = new Map<string, Row>();
  const fileRow = (path: string, location: Row['location']): Row => {
    if (!files.has(path))
      files.set(path, { ...plainFileRow(path, repository.branch), location, children: [] });
    return files.get(path)!;
  };
  for (const finding of findings)
    if (finding.path) fileRow(finding.path, finding.location).children?.push(findingRow(finding));
  for (const { path, location, ran, total } of coverage?.files ?? []) {
    const row = fileRow(path, location);
    row.description = join(`${share((100 * ran) / total)} (${ran} of ${total})`, row.description);
  }

  return {
    // With the state, so that a check that turns red opens although it was closed.
    id: `${name} ${state}`,
    kind: name === 'coverage' || name === 'commands' ? 'runnable' : 'check',
    label: title,
    icon: STATES[state].icon,
    description: join(STATES[state].label, figure),
    tooltip:
      percent === undefined ? undefined : `Tests ran ${share(percent)} of the changed lines.`,
    collapsed: state === 'passed' && findings.length + commands.length === 0,
    children: [
      ...findings.filter(({ path }) => !path).map(findingRow),
      ...files.values(),
      ...commands.map(commandRow),
    ],
  };
}

/** Rounded down: 79.9 must not read as the 80 that it misses. */
const share = (percent: number): string => `${Math.floor(percent)}%`;

const findingRow = (finding: PanelFinding): Row => ({
  id: finding.id,
  kind: 'finding',
  label: unquoted(finding.detail),
  description: join(
    finding.overridden && 'overridden',
    finding.overridden && finding.symbol,
    finding.code,
    finding.commit?.slice(0, 7),
  ),
  icon: finding.overridden ? 'key' : SEVERITY_ICONS[finding.severity],
  location: finding.location,
  finding,
  children: finding.failures?.map(failureRow),
});

const failureRow = ({ name, message, location }: PanelFailure, index: number): Row => ({
  id: `failure ${index}`,
  kind: 'failure',
  label: name,
  description: message.split('\n')[0],
  tooltip: message,
  icon: 'testing-failed-icon',
  location,
});

const lastFailureRow = ({ name, failures }: NonNullable<RepositoryState['lastFailure']>): Row => ({
  id: 'last failure',
  kind: 'runnable',
  label: `${name} failed`,
  description: 'out of date',
  tooltip: 'What is staged has changed since this run. Run the gate again.',
  icon: 'history',
  log: name,
  children: failures.map((failure, index) => ({ ...failureRow(failure, index), icon: 'history' })),
});

function commandRow(command: PanelCommand, index: number): Row {
  const row = { id: `command ${index}`, kind: 'command', label: command.name, command } as const;
  const { result } = command;
  const tooltip = command.command;
  if (!result) return { ...row, tooltip, description: 'not run', icon: STATES.not_run.icon };
  const { exitCode, error, durationMs } = result;
  const failure = exitCode === null ? (error ?? 'no exit code') : `exit code ${exitCode}`;
  const duration = durationMs < 1000 ? `${durationMs} ms` : `${(durationMs / 1000).toFixed(1)} s`;
  const description = join(duration, exitCode !== 0 && failure);
  return {
    ...row,
    tooltip,
    description,
    log: command.name,
    icon: exitCode === 0 ? 'pass' : 'error',
  };
}

/** What a row's menus may offer. */
export const contextOf = ({ kind, location, finding, log, changes }: Row): string =>
  [
    kind,
    location && 'placed',
    finding && blocks(finding) && 'blocking',
    finding?.install && 'installable',
    log && 'ran',
    changes && 'changed',
  ]
    .filter(Boolean)
    .join(' ');
