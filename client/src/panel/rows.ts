import type {
  PanelCheck,
  PanelCommand,
  PanelFinding,
  RepositoryState,
} from '../../../server/src/protocol';
import { blocks, lookOf, type Situation, tally, unquoted, welcomeFor } from '../situation';

/** A line of the Gate panel. Commands get it as their argument. */
export interface Row {
  id: string;
  root?: string;
  /** The manifest's menus match on this. */
  kind: 'verdict' | 'task' | 'check' | 'runnable' | 'problem' | 'file' | 'finding' | 'command';
  label: string;
  description?: string;
  tooltip?: string;
  /** A codicon. A file has its own icon. */
  icon?: string;
  location?: PanelFinding['location'];
  finding?: PanelFinding;
  command?: PanelCommand;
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
    return own({ ...verdict, label: state.name, description, children: details }, state.root);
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
  const description = state.running || state.checking ? '' : tally(state);
  const tooltip = state.error ?? 'The verdict on what is staged.';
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
  const rank = (check: PanelCheck): number => Object.keys(STATES).indexOf(check.state);
  const ordered = checks.toSorted((a, b) => rank(a) - rank(b));
  return [...rows, ...ordered.map((check) => checkRow(check, state))];
}

const problemRow = ({ message, location }: NonNullable<PanelCheck['error']>): Row => ({
  id: `problem ${message}`,
  kind: 'problem',
  // A click goes to the file and line that some messages start with.
  label: unquoted(location ? message.replace(/^\S+:\d+: /, '') : message),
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
    const [label = '', ...folders] = path.split('/').reverse();
    const description = folders.reverse().join('/');
    const row: Row = { id: path, kind: 'file', label, description, tooltip: path, location };
    if (!files.has(path)) files.set(path, { ...row, children: [] });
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
    tooltip: percent === undefined ? undefined : `Tests ran ${share(percent)} of the staged lines.`,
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
  description: join(finding.overridden && 'overridden', finding.code),
  icon: finding.overridden ? 'key' : SEVERITY_ICONS[finding.severity],
  location: finding.location,
  finding,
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
  return { ...row, tooltip, description, icon: exitCode === 0 ? 'pass' : 'error' };
}

/** What a row's menus may offer. */
export const contextOf = ({ kind, location, finding, command }: Row): string =>
  [kind, location && 'placed', finding && blocks(finding) && 'blocking', command?.result && 'ran']
    .filter(Boolean)
    .join(' ');
