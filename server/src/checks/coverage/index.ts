import type { ReportFile } from '../../reports/report-files';
import type { TestRunPart } from '../../evidence/test-runs';
import type { Fact } from '../../findings/finding';
import type { FileCoverage, PatchCoverage } from '../../findings/report';
import type { Change, ChangedFile } from '../../git/change';
import type { EarlierTexts } from '../../git/earlier-texts';
import type { Snapshot } from '../../git/snapshot';
import type { Config } from '../../policy/schemas';
import { isCode, isModule, isScript } from '../../support/file-kinds';
import { plural } from '../../support/text';
import { executableLines } from '../../languages/executable';
import { type Hindrance, lineFacts, linesIn, missingFact, percentText } from './facts';
import { floorFacts } from './floor';
import { findNewCode, type Novelty } from './new-code';
import { OldDebt } from './old-debt';
import { PathMatcher } from '../../reports/match-paths';
import { isProgram, measurableIn, topFolderOf } from '../../reports/measurable';
import { type ChangedCode, FileMeasurer, type FileVerdict } from '../../reports/measure-file';
import {
  openSources,
  type Source,
  type SourceOptions,
  totalPercent,
} from '../../reports/report-set';

export interface CoverageEvidence extends SourceOptions {
  reports: ReportFile[];
  /** What a file held when a report was written; undefined where that is not known. */
  measuredText: (report: ReportFile, path: string) => string | undefined;
  /** Set where the reports come from the gate's own run on the target. */
  ownRun?: TestRunPart[];
  /** A full run on the base, to tell a regression. */
  baseReports: () => Promise<ReportFile[]>;
  isBaseNamed: boolean;
  /** Why running the gate would measure nothing here. */
  whyNoRun: (path: string) => Hindrance | undefined;
}

export interface CoverageInput {
  change: Change;
  /** Identifies the changed content, for findings about all of it. */
  fingerprint: string;
  policy: Config['coverage'];
  evidence: CoverageEvidence;
  earlierTexts: EarlierTexts;
  checkpoint: () => void;
}

// Code that tests do not usually load. A run limited to the change cannot tell from its neighbours.
const TOOLING = /^(\..*|scripts?|tools?|examples?|demos?|docs?|bench(marks?)?|playground|e2e)$/;

const UNTESTED =
  'The tests do not reach this folder. Test it, or list it under `coverage.exclude`.';
const UNSEEN =
  'The tests ran, but their coverage cannot see it. Check the runner’s coverage settings, set `coverage.command`, or list it under `coverage.exclude`.';
const AFTER_FAILURE = 'The tests failed without measuring it. Make them pass first.';

const isMarkup = (path: string): boolean => isModule(path) && !isScript(path);

/** The changed files whose lines tests should run. */
export function measurableFiles(change: Change, policy: Config['coverage']): ChangedFile[] {
  const isMeasurable = measurableIn(change.target, policy.exclude);
  return change.files.filter(({ path }) => change.target.blobId(path) && isMeasurable(path));
}

export async function checkCoverage(
  input: CoverageInput,
): Promise<{ facts: Fact[]; coverage: PatchCoverage | null }> {
  const { change, policy, evidence } = input;
  const { target } = change;
  const hasRun = evidence.ownRun?.some((part) => !part.problem && part.measures?.length !== 0);
  const hasReport = evidence.reports.length > 0 || hasRun === true;
  const changedCode = await findChangedCode(input, hasReport);

  const renamed = change.files.filter(({ status }) => status === 'renamed');
  const formerPaths = new Set(
    renamed.map(({ oldPath }) => oldPath).filter((path) => !target.blobId(path)),
  );
  const sources = openSources(evidence.reports, new PathMatcher(target, formerPaths), evidence);
  const measurer = new FileMeasurer(target, sources, evidence.measuredText);
  const isPartialRun = evidence.ownRun?.some(({ measures }) => measures) ?? false;
  const debt = new OldDebt(change, sources, measurer, isPartialRun);

  const facts: Fact[] = [];
  const files: FileCoverage[] = [];
  for (const code of changedCode) {
    input.checkpoint();
    const { path } = code.file;
    const parts = evidence.ownRun?.filter(({ measures }) => measures?.includes(path) ?? true) ?? [];
    if (parts.length > 0 && parts.every(({ excluded }) => excluded?.includes(path))) continue;
    // Of several suites, the one that could not measure has the last word: its tests may run the line.
    const part = parts.find(({ problem, unseen }) => problem ?? unseen?.includes(path)) ?? parts[0];
    const verdict = ownRunVerdict(target, code, measurer.measure(code), part, sources);
    // Where more may have run than the reports show, they vouch only for what did.
    const doubt = evidence.ownRun?.find(({ doubted }) => doubted?.[path])?.doubted?.[path];
    const doubtful = doubt ? (verdict ? linesIn(verdict, 'uncovered') : code.lines) : [];
    if (doubtful[0]) facts.push(missingFact({ ...code, lines: doubtful }, { problem: doubt }));
    for (const line of doubtful) verdict?.delete(line);
    if (verdict) {
      const uncovered = linesIn(verdict, 'uncovered');
      const inherited = debt.among(uncovered, code, code.novelties);
      facts.push(...lineFacts(target, code, verdict, new Set(inherited)));
      const [covered, partial] = [linesIn(verdict, 'covered'), linesIn(verdict, 'partial')];
      const unknown = linesIn(verdict, 'unknown');
      files.push({ path, covered, partial, uncovered, unknown, inherited });
    } else if (!doubt && (isProgram(path) || measurer.knowsKind(path))) {
      const unseen = part?.blame?.own[0] ? AFTER_FAILURE : UNSEEN;
      const problem = part?.unseen?.includes(path) ? unseen : UNTESTED;
      facts.push(
        missingFact(
          code,
          part ? { ...part, problem: part.problem ?? problem } : evidence.whyNoRun(path),
        ),
      );
    }
  }

  const count = (pick: (file: FileCoverage) => number): number =>
    files.reduce((sum, file) => sum + pick(file), 0);
  const ran = count((file) => file.covered.length + file.partial.length);
  const all = ran + count((file) => file.uncovered.length + file.unknown.length);
  const percent = all === 0 ? null : (100 * ran) / all;
  facts.push(...floorFacts(files, { ...input, floor: policy.patch_floor }));
  if (hasReport && change.files.some(({ path }) => isCode(path)))
    facts.push(...(await totalFacts(input, sources)));
  return { facts, coverage: hasReport ? { percent, files } : null };
}

async function findChangedCode(
  { change, policy, earlierTexts, checkpoint }: CoverageInput,
  hasReport: boolean,
): Promise<(ChangedCode & { novelties: Map<number, Novelty> })[]> {
  // Without a report, only the languages that have coverage tools are known to be source.
  const files = measurableFiles(change, policy).filter(({ path }) => hasReport || isProgram(path));
  const { exclude } = policy;
  const newCode = await findNewCode({ change, files, exclude, earlierTexts, checkpoint });
  const found = [];
  for (const file of files) {
    checkpoint();
    const novelties = newCode.get(file.path);
    if (!novelties) continue;
    const executable = await executableLines(change.target, file.path);
    const lines = [...novelties.keys()].filter((line) => executable.has(line));
    if (lines.length > 0) found.push({ file, executable, lines, novelties });
  }
  return found;
}

/** The gate's own run was asked about this very file, so its silence means that no test loaded it. */
function ownRunVerdict(
  target: Snapshot,
  code: ChangedCode,
  verdict: FileVerdict | undefined,
  part: TestRunPart | undefined,
  sources: Source[],
): FileVerdict | undefined {
  if (!part || part.problem) return verdict;
  const { path } = code.file;
  const allUncovered = (): FileVerdict =>
    new Map(code.lines.map((line) => [line, { state: 'uncovered' }]));
  if (!part.measures) {
    const isMeasurable = measurableIn(target, []);
    const loadedNothing = (): boolean =>
      sources.every((source) => ![...source.files().keys()].some(isMeasurable));
    return verdict ?? (isScript(path) && loadedNothing() ? allUncovered() : undefined);
  }
  const hasRun = [...(verdict?.values() ?? [])].some(
    ({ state }) => state === 'covered' || state === 'partial',
  );
  if (!hasRun && TOOLING.test(topFolderOf(target, path).top)) return undefined;
  if (sources.some((source) => source.entriesOf(path))) return verdict;
  return part.unseen?.includes(path) || isMarkup(path) ? undefined : allUncovered();
}

async function totalFacts(
  { change, policy, evidence, fingerprint: identity }: CoverageInput,
  sources: Source[],
): Promise<Fact[]> {
  const floor = policy.total_floor;
  if (evidence.ownRun?.some((part) => part.measures)) {
    const detail =
      'The gate’s own test run gives no total to hold against `coverage.total_floor`. Set `coverage.command` to a full run.';
    return floor === null ? [] : [{ code: 'coverage.missing', detail, identity }];
  }
  const baseReports = await evidence.baseReports();
  if (floor === null && baseReports.length === 0) return [];
  const total = totalPercent(sources, measurableIn(change.target, policy.exclude));
  const baseSources = openSources(baseReports, new PathMatcher(change.base), {
    mayBeEmpty: !evidence.isBaseNamed,
  });
  const before = totalPercent(baseSources, measurableIn(change.base, policy.exclude));
  if (total === null) return [];

  const facts: Fact[] = [];
  if (floor !== null && total < floor)
    facts.push({
      code: 'coverage.below_floor',
      detail: `Total coverage is ${percentText(total)}, under the floor of ${floor}%.`,
      identity,
    });
  // The margin keeps a drop of exactly the allowance from failing on floating-point error.
  if (before !== null && before - total > policy.max_drop + 1e-9)
    facts.push({
      code: 'coverage.regression',
      detail: `Total coverage fell from ${percentText(before)} to ${percentText(total)}; it may fall by ${plural(policy.max_drop, 'point')}.`,
      identity,
    });
  return facts;
}
