import { CATALOGUE, CHECK_TITLES } from '../findings/catalogue';
import { failureSummary, failureText } from '../analysis/failures';
import type { Finding, TestFailure } from '../findings/finding';
import type { FileCoverage } from '../findings/report';
import type {
  Marks,
  PanelBranch,
  PanelCoverage,
  PanelFailure,
  PanelFinding,
  PanelMutation,
  RepositoryState,
} from '../protocol';
import { markdownText } from '../render/escape';
import { type Lines, mapLines } from '../analysis/carry';
import type { Analysis } from '../analysis/analysis';
import { testedLines } from '../analysis/tested-lines';
import { explain } from './hover';
import { rangeOf } from './ranges';
import type { View } from './view';

export function stateOf(
  view: View,
  session: Pick<RepositoryState, 'name' | 'running' | 'checking' | 'outsideRun' | 'isLive'>,
): RepositoryState {
  const { staged, refusal, subject } = view.analysis ?? {};
  const coverage = staged?.report.coverage;
  return {
    ...session,
    root: view.rootUri,
    verdict: verdictOf(view.analysis),
    tree: staged?.report.tree ?? undefined,
    tests: staged?.report.tests,
    testFiles: staged?.report.test_files ?? undefined,
    proved: staged?.report.proof?.tests
      .filter(({ on_base }) => on_base === 'failed')
      .map((test) => ({ name: test.name, location: view.locateStaged(test) })),
    amend: subject?.amend,
    branch: subject?.base === undefined ? undefined : branchOf(view, subject.base),
    releases: (staged?.report.bumps ?? []).flatMap(({ package: name, bump }) =>
      bump === 'none' ? [] : { package: name, bump },
    ),
    error: (refusal ?? staged?.checks.find((check) => check.error)?.error)?.message,
    checks: (staged?.checks ?? []).map(({ name, state, error }) => ({
      name,
      title: CHECK_TITLES[name],
      state,
      error: error && {
        message: error.message,
        location: error.place && view.locateStaged(error.place),
      },
    })),
    findings: staged?.report.findings.map((finding) => panelFinding(view, finding)) ?? [],
    coverage: coverage
      ? { percent: coverage.percent, files: coverage.files.flatMap((file) => share(view, file)) }
      : null,
    mutation: mutationOf(view),
    commands: (staged?.commands ?? []).map(({ result, ...command }) => ({
      ...command,
      isRequired: !!staged?.required.includes(command.name),
      result: result && { ...result, failures: result.failures?.map(failureIn(view)) },
    })),
    lastFailure: staged?.lastFailure && {
      ...staged.lastFailure,
      failures: staged.lastFailure.failures.map(failureIn(view)),
    },
    task: staged?.task,
  };
}

export function marksOf(view: View, name: string, staged: boolean): Marks {
  const zeroBased = (lines?: Lines): Lines => mapLines(lines, (list) => list.map((at) => at - 1));
  const file = view.file(name);
  if (!staged) return { coverage: zeroBased(file.carrier.lines(file.lines)), findings: [] };
  const { findings = [] } = view.analysis?.staged?.report ?? {};
  const lines = file.stagedText?.split('\n');
  return {
    coverage: zeroBased(file.stagedLines),
    findings: findings
      .filter((finding) => finding.path === name)
      .map((finding) => ({ range: rangeOf(finding, lines), finding: panelFinding(view, finding) })),
  };
}

function verdictOf(analysis: Analysis | undefined): RepositoryState['verdict'] {
  if (!analysis) return 'pending';
  const { staged } = analysis;
  if (!staged) return 'could_not_judge';
  return staged.isEmpty && staged.state !== 'could_not_judge' ? 'nothing_staged' : staged.state;
}

function mutationOf(view: View): PanelMutation | undefined {
  const report = view.analysis?.staged?.report;
  if (!report?.mutation) return undefined;
  const lines = testedLines(report).map((group) => ({
    ...group,
    location: view.locateStaged({
      path: group.path,
      line: group.lines[0],
      end_line: group.lines.at(-1),
    }),
  }));
  return { killed: report.mutation.killed, survived: report.mutation.survived, lines };
}

function branchOf(view: View, base: string): PanelBranch {
  const { report, files = [] } = view.analysis?.staged ?? {};
  return {
    base,
    mergeBase: report?.base ?? undefined,
    files: files.map(({ path, oldPath, status }) => ({
      path,
      status,
      uri: view.uriOf(path),
      oldUri: view.uriOf(oldPath),
    })),
  };
}

function panelFinding(view: View, finding: Finding): PanelFinding {
  const { id, code, severity, detail, overridden, path, symbol, commit, script } = finding;
  const fixes = view.analysis?.staged?.fixes.get(id) ?? [];
  const install = fixes.find((fix) => fix.kind === 'install');
  return {
    id,
    code,
    check: CATALOGUE[code].check,
    severity,
    detail: view.advice(detail),
    overridden,
    clearedByRun: fixes.some(({ kind }) => kind === 'run'),
    failures: finding.failures?.map(failureIn(view)),
    install: install && {
      title: install.title,
      command: install.command,
      folder: view.uriOf(install.folder),
    },
    path,
    symbol,
    script,
    commit,
    location:
      path === undefined
        ? undefined
        : { ...view.locateStaged({ ...finding, path }), gone: view.file(path).text === undefined },
    explanation: view.advice(`${markdownText(detail)}\n\n${explain(finding)}`),
  };
}

const failureIn =
  (view: View) =>
  (failure: TestFailure): PanelFailure => {
    const { name, path, line, column } = failure;
    const location = path === undefined ? undefined : view.locateStaged({ path, line, column });
    return {
      name,
      path,
      line,
      location,
      message: failureText(failure),
      summary: failureSummary(failure),
    };
  };

function share(view: View, file: FileCoverage): PanelCoverage['files'] {
  const { path, covered, partial, uncovered, unknown } = file;
  const line = uncovered[0] ?? unknown[0] ?? partial[0] ?? covered[0];
  if (line === undefined) return [];
  const ran = covered.length + partial.length;
  const total = ran + uncovered.length + unknown.length;
  return [{ path, location: view.locateStaged({ path, line }), ran, total }];
}
