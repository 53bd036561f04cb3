import type { MutantResult } from '../findings/report';
import type { Judgement } from '../gate/judgement';
import { unique } from '../support/maps';
import { lineStartsOf } from '../support/text';
import { VERSION } from '../support/version';

/** The mutation-testing-report-schema, which Stryker's viewers and dashboards read. */
export function renderMutationReport({ report, change }: Judgement): string {
  const mutants = report.mutation?.mutants ?? [];
  const files = unique(mutants.map(({ path }) => path)).map((path) => {
    const source = change.target.read(path) ?? '';
    const own = mutants.filter((mutant) => mutant.path === path);
    const described = own.map((mutant) => ({
      id: String(mutants.indexOf(mutant) + 1),
      mutatorName: mutant.kind,
      replacement: mutant.replacement,
      location: locationOf(mutant, source),
      status: { killed: 'Killed', survived: 'Survived', unjudged: 'RuntimeError' }[mutant.status],
      statusReason: mutant.killed_by ?? undefined,
    }));
    const language = /\.[cm]?tsx?$/.test(path) ? 'typescript' : 'javascript';
    return [path, { language, source, mutants: described }] as const;
  });
  const whole = {
    schemaVersion: '2',
    thresholds: { high: 80, low: 60 },
    framework: { name: 'Gatepost', version: VERSION },
    files: Object.fromEntries(files),
  };
  return `${JSON.stringify(whole, null, 2)}\n`;
}

/** Of all that is replaced. A mutant's own place may be only the part that differs. */
function locationOf({ line, column, original }: MutantResult, source: string): object {
  const starts = lineStartsOf(source);
  const start = source.lastIndexOf(original, starts[line - 1]! + column - 1);
  const position = (offset: number): object => {
    const index = starts.findLastIndex((lineStart) => lineStart <= offset);
    return { line: index + 1, column: offset - starts[index]! + 1 };
  };
  return { start: position(start), end: position(start + original.length) };
}
