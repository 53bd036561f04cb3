import type {
  PanelBranch,
  PanelCheck,
  PanelFinding,
  PanelMutation,
  RepositoryState,
} from '../../../server/src/protocol';
import {
  lookOf,
  plural,
  type Situation,
  subjectOf,
  tally,
  unquoted,
  welcomeFor,
} from '../situation';
import { join, type Row } from './row';
import { commandRow, failingTestRows, lastFailureRow, provedRow, testedLineRows } from './run-rows';
import { type Section, sectionsOf } from './sections';

// In the order shown: what stops the commit comes first, since the view is often only a few rows high.
const STATES = {
  could_not_judge: { label: 'could not judge', icon: 'question' },
  blocked: { label: 'blocked', icon: 'error' },
  warned: { label: 'warned', icon: 'warning' },
  passed: { label: 'passed', icon: 'pass' },
  not_run: { label: 'not run', icon: 'circle-slash' },
};
const KINDS: Record<string, Row['kind']> = {
  coverage: 'runnable',
  commands: 'runnable',
  runs: 'runnable',
  mutation: 'mutation',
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
  // A failing test leads: it is often the cause of the other findings.
  const rank = ({ name, state: outcome }: Section): number =>
    name === 'runs' && outcome === 'blocked' ? -1 : Object.keys(STATES).indexOf(outcome);
  const ordered = sectionsOf(state).sort((a, b) => rank(a) - rank(b));
  const checkRows = ordered.map((section) => checkRow(section, state));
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

function checkRow(section: Section, repository: RepositoryState): Row {
  const { name, title, state, findings, commands } = section;
  const coverage = name === 'coverage' ? repository.coverage : null;
  const mutation = name === 'mutation' ? repository.mutation : undefined;
  const ran = name === 'runs' && repository.testFiles;
  const proved = name === 'proof' ? (repository.proved ?? []) : [];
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
    kind: KINDS[name] ?? 'check',
    label: title,
    icon: STATES[state].icon,
    description: join(
      STATES[state].label,
      figure,
      ran && `${ran.ran} of ${plural(ran.total, 'test file')}`,
      mutation && caught(mutation),
    ),
    tooltip:
      percent === undefined ? undefined : `Tests ran ${share(percent)} of the changed lines.`,
    collapsed:
      state === 'passed' && !mutation && findings.length + commands.length + proved.length === 0,
    children: [
      ...findings
        .filter(({ path }) => !path)
        .flatMap((finding) =>
          finding.failures?.length ? failingTestRows(finding) : findingRow(finding),
        ),
      ...files.values(),
      ...proved.map(provedRow),
      ...commands.map(commandRow),
      ...testedLineRows(mutation?.lines ?? []),
    ],
  };
}

const caught = ({ killed, survived }: PanelMutation): string | false =>
  killed + survived > 0 && `${killed} of ${killed + survived} wrong versions caught`;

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
});
