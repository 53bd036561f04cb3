import path from 'node:path';
import { CATALOGUE, CHECK_TITLES } from '../findings/catalogue';
import type { Finding } from '../findings/finding';
import type { FileCoverage } from '../findings/report';
import type { Marks, PanelCoverage, PanelFinding, RepositoryState } from '../protocol';
import { markdownText } from '../render/escape';
import { type Lines, mapLines, rangeOf } from './carry';
import type { Analysis } from './engine/messages';
import { explain } from './hover';
import type { View } from './view';

export function stateOf(
  view: View,
  { running, checking }: Pick<RepositoryState, 'running' | 'checking'>,
): RepositoryState {
  const { staged, refusal } = view.analysis ?? {};
  const coverage = staged?.report.coverage;
  return {
    root: view.rootUri,
    name: path.basename(view.root),
    verdict: verdictOf(view.analysis),
    error: (refusal ?? staged?.checks.find((check) => check.error)?.error)?.message,
    running,
    checking,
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
    commands: staged?.commands ?? [],
    task: staged?.task,
  };
}

export function marksOf(view: View, name: string, staged: boolean): Marks {
  const zeroBased = (lines?: Lines): Lines => mapLines(lines, (list) => list.map((at) => at - 1));
  const file = view.file(name);
  if (!staged) return { coverage: zeroBased(file.carrier.lines(file.lines)), findings: [] };
  const { coverage, findings = [] } = view.analysis?.staged?.report ?? {};
  const lines = file.stagedText?.split('\n');
  return {
    coverage: zeroBased(coverage?.files.find((measured) => measured.path === name)),
    findings: findings
      .filter((finding) => finding.path === name)
      .map((finding) => ({ range: rangeOf(finding, lines), finding: panelFinding(view, finding) })),
  };
}

function verdictOf(analysis: Analysis | undefined): RepositoryState['verdict'] {
  if (!analysis) return 'pending';
  const { staged } = analysis;
  if (!staged || staged.checks.some((check) => check.error)) return 'could_not_judge';
  if (staged.isEmpty) return 'nothing_staged';
  return staged.report.passed ? 'passed' : 'blocked';
}

function panelFinding(view: View, finding: Finding): PanelFinding {
  const { id, code, severity, detail, overridden, path } = finding;
  return {
    id,
    code,
    check: CATALOGUE[code].check,
    severity,
    detail,
    overridden,
    clearedByRun: !!view.analysis?.staged?.fixes.get(id)?.some(({ kind }) => kind === 'run'),
    path,
    location:
      path === undefined
        ? undefined
        : { ...view.locateStaged({ ...finding, path }), gone: view.file(path).text === undefined },
    explanation: `${markdownText(detail)}\n\n${explain(finding)}`,
  };
}

function share(view: View, file: FileCoverage): PanelCoverage['files'] {
  const { path, covered, partial, uncovered, unknown } = file;
  const line = uncovered[0] ?? unknown[0] ?? partial[0] ?? covered[0];
  if (line === undefined) return [];
  const ran = covered.length + partial.length;
  const total = ran + uncovered.length + unknown.length;
  return [{ path, location: view.locateStaged({ path, line }), ran, total }];
}
