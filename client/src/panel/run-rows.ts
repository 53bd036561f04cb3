import type {
  PanelCommand,
  PanelFailure,
  PanelFinding,
  PanelLines,
  RepositoryState,
} from '../../../server/src/protocol';
import { plural } from '../situation';
import { join, type Row } from './row';

// The rows of what was run: commands, failing tests, and the lines that the tests check.

const LINE_STATES = {
  unchecked: { label: 'Run but unchecked', icon: 'warning' },
  not_run: { label: 'Not run', icon: 'circle-slash' },
  checked: { label: 'Checked', icon: 'pass' },
};

const failureRow = ({ name, message, summary, location }: PanelFailure, index: number): Row => ({
  id: `failure ${index}`,
  kind: 'failure',
  label: name,
  description: summary,
  tooltip: message,
  icon: 'testing-failed-icon',
  location,
});

/** Failures that are not the change's doing. */
const EXCUSES: Record<string, string> = {
  'tests.already_failing': 'failed before too',
  'tests.flaky': 'flaky',
};

/** The tests stand for their finding, and offer its override. */
export const failingTestRows = (finding: PanelFinding): Row[] =>
  (finding.failures ?? []).map((failure, index) => {
    const row = failureRow(failure, index);
    const excuse = finding.overridden ? 'overridden' : EXCUSES[finding.code];
    const icon = excuse ? 'warning' : row.icon;
    return {
      ...row,
      id: `${finding.id} ${index}`,
      description: join(excuse, row.description),
      icon,
      finding,
    };
  });

export const provedRow = (
  { name, location }: NonNullable<RepositoryState['proved']>[number],
  index: number,
): Row => ({
  id: `proved ${index}`,
  kind: 'lines',
  label: `Proved: ${name} fails without this change.`,
  icon: 'pass',
  location,
});

export const lastFailureRow = ({
  name,
  failures,
}: NonNullable<RepositoryState['lastFailure']>): Row => ({
  id: 'last failure',
  kind: 'runnable',
  label: `${name} failed`,
  description: 'out of date',
  tooltip: 'What is staged has changed since this run. Run the gate again.',
  icon: 'history',
  log: name,
  children: failures.map((failure, index) => ({ ...failureRow(failure, index), icon: 'history' })),
});

export function commandRow(command: PanelCommand, index: number): Row {
  const row = { id: `command ${index}`, kind: 'command', label: command.name, command } as const;
  const { result } = command;
  const tooltip = command.command;
  if (!result) return { ...row, tooltip, description: 'not run', icon: 'circle-slash' };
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

export function testedLineRows(all: PanelLines[]): Row[] {
  return Object.entries(LINE_STATES).flatMap(([state, look]): Row[] => {
    const groups = all.filter((group) => group.state === state);
    if (groups.length === 0) return [];
    const description = plural(groups.flatMap(({ lines }) => lines).length, 'line');
    const children = groups.map(({ path, lines, note, location }): Row => {
      const span = lines.length > 1 ? `${lines[0]}-${lines.at(-1)}` : lines[0];
      return {
        id: `${path}:${span}`,
        kind: 'lines',
        label: `${path.split('/').at(-1)}:${span}`,
        description: note,
        tooltip: join(`${path}:${span}`, note),
        location,
      };
    });
    return [{ id: state, kind: 'note', ...look, description, children }];
  });
}
