import fs from 'node:fs';
import path from 'node:path';
import { CATALOGUE } from '../findings/catalogue';
import type { Finding, Fix } from '../findings/finding';
import { blocks } from '../findings/report';
import type { Judgement } from '../gate/judgement';
import { readSmallFile, toContent } from '../git/blobs';
import type { Snapshot } from '../git/snapshot';
import { POLICY_FILES } from '../policy/schemas';
import { Carrier, type Lines, mapLines } from './carry';
import { onAssertions } from './failures';
import type { Problem, SavedFile, Squiggle } from './analysis';

type Placed = Finding & { path: string };

/** What a run found holds for the lines that ran, whatever else has changed in their file. */
const isFromRun = ({ code }: Finding): boolean =>
  ['coverage', 'mutation'].includes(CATALOGUE[code].check);
const isMeasured = ({ code }: Finding): boolean => /^coverage\.(uncovered|partial)$/.test(code);
const placed = (judgement?: Judgement): Placed[] =>
  judgement?.report.findings.filter(
    // Whether a command has run is a fact about the task, even where it has a place.
    (finding): finding is Placed => !!finding.path && finding.code !== 'acceptance.missing',
  ) ?? [];

export interface Judgements {
  staged?: Judgement;
  saved?: Judgement;
  /** The latest of the working tree that looked at coverage: `saved`, or one from before a save. */
  measured?: Judgement;
  /** The coverage to show for the index, by path. */
  stagedLines: Map<string, Lines>;
}

/** A branch is its commits, so what is only saved or staged gets no mark. */
const isBranch = ({ staged }: Judgements): boolean => staged?.change.kind === 'commits';

/** Lays the judgements of the index and of the working tree over the saved text of each file. */
export function savedFiles(
  root: string,
  judgements: Judgements,
  problems: Problem[],
): Map<string, SavedFile> {
  const files = new Files(root, judgements.staged, judgements.saved);
  markFindings(files, judgements);
  markFailures(files, judgements);
  markStagedCoverage(files, judgements);
  if (!isBranch(judgements)) markUnstagedCoverage(files, judgements.measured);
  for (const { place } of problems) if (place) files.get(place.path);
  for (const file of Object.values(POLICY_FILES)) files.get(file);
  return files.all;
}

function markFindings(files: Files, judgements: Judgements): void {
  const { staged, saved } = judgements;
  const unmatched = new Set(placed(staged).filter((finding) => !isFromRun(finding)));
  const inSaved = placed(saved)
    .filter((finding) => !isFromRun(finding))
    .concat(earlierCallers(files, judgements));
  const twinOf = twinFinder([...unmatched], inSaved);
  for (const finding of inSaved) {
    const fixes = saved?.fixes.get(finding.id) ?? [];
    const twin = twinOf(finding);
    if (twin && unmatched.delete(twin))
      files.mark(asStaged(finding, fixes, twin, staged?.fixes.get(twin.id) ?? []));
    else if (!isBranch(judgements)) files.mark({ finding, staging: 'unstaged', fixes });
  }
  for (const finding of unmatched) {
    const related = finding.related?.map((place) => files.carrier(place.path).place(place));
    // It may hold only in the index because of some other file.
    const { text, stagedText } = files.get(finding.path);
    files.mark({
      finding: { ...files.carrier(finding.path).place(finding), related },
      staging: text === stagedText ? 'staged' : 'index_only',
      // An edit that was made for the staged text does not fit the saved one.
      fixes: staged?.fixes.get(finding.id)?.filter(({ kind }) => kind !== 'edit') ?? [],
    });
  }
}

/** A save's first pass looks for no callers. Those found before stay while a signature differs. */
function earlierCallers(files: Files, { saved, measured }: Judgements): Placed[] {
  if (saved === measured || !placed(saved).some(({ code }) => code.startsWith('fence.'))) return [];
  return placed(measured).flatMap((finding) => {
    if (finding.code !== 'fence.stale_caller') return [];
    const before = textIn(measured?.change.target, finding.path) ?? '';
    const carrier = new Carrier(before, files.get(finding.path).text ?? '');
    return carrier.keeps(finding) ? carrier.place(finding) : [];
  });
}

/** A finding that is staged too weighs what the verdict says, whatever the saved files declare. */
function asStaged(
  finding: Placed,
  fixes: Fix[],
  twin: Placed,
  twinFixes: Fix[],
): Squiggle & { finding: Placed } {
  const { id, overridden, severity, witness = finding.witness } = twin;
  const { detail } = severity === finding.severity ? finding : twin;
  const isSoftened = blocks(twin) && finding.severity !== 'block';
  // A changeset helps only while neither side has one.
  const helps = ({ kind }: Fix): boolean =>
    kind !== 'create' || twinFixes.some((fix) => fix.kind === kind);
  return {
    finding: { ...finding, id, overridden, severity, witness, detail },
    staging: isSoftened ? 'softened' : 'staged',
    fixes: fixes.filter(helps),
  };
}

function markFailures(files: Files, judgements: Judgements): void {
  const { staged, measured } = judgements;
  const inIndex = staged?.report.findings.flatMap(onAssertions) ?? [];
  for (const finding of inIndex) {
    const carrier = files.carrier(finding.path);
    const staging = carrier.keeps(finding) ? 'staged' : 'index_only';
    files.mark({ finding: carrier.place(finding), staging, fixes: [] });
  }
  for (const { path } of staged?.lastFailure?.failures ?? []) if (path) files.get(path);

  if (isBranch(judgements)) return;
  for (const finding of measured?.report.findings.flatMap(onAssertions) ?? []) {
    const { path, detail } = finding;
    if (inIndex.some((other) => other.path === path && other.detail === detail)) continue;
    const ran = textIn(measured?.change.target, path) ?? '';
    const carrier = new Carrier(ran, files.get(path).text ?? '');
    if (carrier.keeps(finding))
      files.mark({ finding: carrier.place(finding), staging: 'unstaged', fixes: [] });
  }
}

function markStagedCoverage(files: Files, { staged, stagedLines }: Judgements): void {
  for (const finding of placed(staged).filter(isFromRun)) {
    const carrier = files.carrier(finding.path);
    const { line = 1, end_line = line } = finding;
    files.mark({
      finding: carrier.place(finding),
      staging: carrier.forward(line) && carrier.forward(end_line) ? 'staged' : 'index_only',
      fixes: staged?.fixes.get(finding.id) ?? [],
    });
  }
  for (const [path, lines] of stagedLines)
    Object.assign(files.get(path), { stagedLines: lines, lines: files.carrier(path).lines(lines) });
}

/** Unstaged lines that are merely unmeasured stay bare: typing must not paint the file yellow. */
function markUnstagedCoverage(files: Files, measured: Judgement | undefined): void {
  const sinceMeasured = new Map<string, Carrier>();
  for (const { path, ...measuredLines } of measured?.report.coverage?.files ?? []) {
    const { text = '', lines } = files.get(path);
    const carrier = new Carrier(textIn(measured?.change.target, path) ?? '', text);
    sinceMeasured.set(path, carrier);
    const unstaged = mapLines(carrier.lines(measuredLines), (list) =>
      list.filter((line) => !files.carrier(path).backward(line)),
    );
    for (const state of ['covered', 'partial', 'uncovered'] as const)
      lines[state] = lines[state].concat(unstaged[state]);
  }
  for (const finding of placed(measured).filter(isMeasured)) {
    const carrier = sinceMeasured.get(finding.path);
    const rest =
      carrier?.keeps(finding) && unstagedPart(carrier.place(finding), files.carrier(finding.path));
    if (rest) files.mark({ finding: rest, staging: 'unstaged', fixes: [] });
  }
}

/** The id of a finding about a whole file changes with any edit, so equal words count too. */
function twinFinder(staged: Placed[], saved: Placed[]): (finding: Placed) => Placed | undefined {
  const words = ({ code, path, detail }: Placed): string => `${code}\0${path}\0${detail}`;
  const savedIds = new Set(saved.map(({ id }) => id));
  const byId = new Map(staged.map((finding) => [finding.id, finding]));
  const byWords = new Map(
    staged.filter(({ id }) => !savedIds.has(id)).map((finding) => [words(finding), finding]),
  );
  return (finding) => byId.get(finding.id) ?? byWords.get(words(finding));
}

/** The staged lines of a run are judged, and marked, with the index. */
function unstagedPart(finding: Placed, carrier: Carrier): Placed | undefined {
  const { line: first = 1, end_line: last = first } = finding;
  let [line, end_line] = [first, last];
  while (line <= end_line && carrier.backward(line)) line++;
  while (line <= end_line && carrier.backward(end_line)) end_line--;
  if (line > end_line) return undefined;
  if (line === first && end_line === last) return finding;
  return { ...finding, line, end_line, column: undefined, end_column: undefined };
}

class Files {
  readonly all = new Map<string, SavedFile>();
  private readonly carriers = new Map<string, Carrier>();

  constructor(
    private readonly root: string,
    private readonly staged?: Judgement,
    private readonly saved?: Judgement,
  ) {}

  get(file: string): SavedFile {
    const entry = this.all.get(file) ?? {
      text: textIn(this.saved?.change.target, file) ?? this.textOnDisk(file),
      stagedText: textIn(this.staged?.change.target, file),
      squiggles: [],
      lines: mapLines(undefined, (none) => none),
    };
    this.all.set(file, entry);
    return entry;
  }

  /** From the staged text to the saved one. */
  carrier(file: string): Carrier {
    const { stagedText = '', text = '' } = this.get(file);
    const carrier = this.carriers.get(file) ?? new Carrier(stagedText, text);
    this.carriers.set(file, carrier);
    return carrier;
  }

  mark(squiggle: Squiggle & { finding: Placed }): void {
    const { finding, fixes } = squiggle;
    const edits = fixes.flatMap((fix) => (fix.kind === 'edit' ? fix.edits : []));
    for (const { path } of [...(finding.related ?? []), ...edits]) this.get(path);
    const file = this.get(finding.path);
    if (file.text !== undefined) return void file.squiggles.push(squiggle);

    const anchor = this.anchorFor(finding.path);
    if (!anchor) return;
    const detail = `${finding.path}: ${finding.detail}`;
    const top = { line: 1, end_line: 1, column: undefined, end_column: undefined };
    this.get(anchor).squiggles.push({
      ...squiggle,
      finding: { ...finding, ...top, path: anchor, detail },
    });
  }

  /** A deleted file cannot be opened, so its findings stand on its package's manifest. */
  private anchorFor(file: string): string | undefined {
    const folders = file.split('/').map((_, depth, parts) => parts.slice(0, depth));
    const manifests = folders.reverse().map((folder) => [...folder, 'package.json'].join('/'));
    return [...manifests, POLICY_FILES.contract, POLICY_FILES.config, POLICY_FILES.rules].find(
      (candidate) => fs.existsSync(path.join(this.root, candidate)),
    );
  }

  private textOnDisk(file: string): string | undefined {
    const onDisk = path.resolve(this.root, file);
    if (!fs.existsSync(onDisk)) return undefined;
    const bytes = readSmallFile(onDisk);
    return (bytes && toContent(bytes, file).text) ?? '';
  }
}

export function textIn(snapshot: Snapshot | undefined, file: string): string | undefined {
  try {
    return snapshot?.read(file);
  } catch {
    // An oversized file, which is the very problem that names it.
    return undefined;
  }
}
