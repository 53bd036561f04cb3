import { type Change, type ChangedFile, type Comparison, preloadFiles } from '../../git/change';
import type { EarlierTexts } from '../../git/earlier-texts';
import { LooseLineMap } from '../../git/loose-line-map';
import type { Snapshot } from '../../git/snapshot';
import { blankComments } from '../../languages/plain/comments';
import type { Routine, Statement, Statements } from '../../languages/statement-model';
import { isParsed, statementsOf } from '../../languages/statements';
import { kindOf, measurableIn } from '../../reports/measurable';
import { append } from '../../support/maps';
import { type Fate, fatesOf, type FileSides } from './origins';
import { putBack } from './put-back';

/** What the change wrote on a line. */
export interface Novelty {
  /** The most that it did to a statement there. */
  kind: 'reworded' | 'edited' | 'added';
  /** For an edit inside an old function: lines of which one runs whenever that is entered. */
  entryLines?: number[];
}

/** By path and line, ascending: the changed lines that hold code which is new. */
export type NewCode = Map<string, Map<number, Novelty>>;

export interface NewCodeInput {
  change: Change;
  /** The changed files to answer for. */
  files: ChangedFile[];
  exclude: string[];
  earlierTexts: EarlierTexts;
  checkpoint?: () => void;
}

const WEIGHT = { reworded: 0, edited: 1, added: 2 };
const NOTHING: Statements = { bodies: new Map(), declared: [] };

/** Leaves out statements that were only reformatted, moved, renamed or put back. */
export async function findNewCode(input: NewCodeInput): Promise<NewCode> {
  const { change, files } = input;
  preloadFiles(change, files);
  const changed = new Map(files.map((file) => [file.path, file.changedLines()]));
  const found: NewCode = new Map();
  if ([...changed.values()].every(({ length }) => length === 0)) return found;

  const answers: NewCode[] = [];
  for (const parent of change.parents) answers.push(await newSince(parent, input));
  for (const [path, lines] of changed) {
    const novelties = lines.flatMap((line): [number, Novelty][] => {
      const all = answers.flatMap((answer) => answer.get(path)?.get(line) ?? []);
      // In a merge, code is only as new as it is to every parent.
      all.sort((a, b) => WEIGHT[a.kind] - WEIGHT[b.kind]);
      return all.length === answers.length ? [[line, all[0]!]] : [];
    });
    if (novelties.length > 0) found.set(path, new Map(novelties));
  }

  for (const [path, texts] of await input.earlierTexts([...found.keys()])) {
    if (texts.length === 0) continue;
    const lines = putBack(change.target.read(path) ?? '', changed.get(path)!, texts);
    for (const line of lines) found.get(path)!.delete(line);
  }
  return found;
}

async function newSince(parent: Comparison, input: NewCodeInput): Promise<NewCode> {
  const { base, target } = parent;
  const [wasSource, isSource] = [base, target].map((side) => measurableIn(side, input.exclude));
  const kinds = new Set(input.files.map(({ path }) => kindOf(path)));
  const files = parent.files.filter(({ status, path, oldPath }) =>
    status === 'deleted'
      ? kinds.has(kindOf(oldPath)) && wasSource!(oldPath)
      : kinds.has(kindOf(path)) && isSource!(path),
  );
  preloadFiles(parent, files);

  const sides = new Map<string, FileSides>();
  for (const file of files) {
    input.checkpoint?.();
    const { status, path, oldPath } = file;
    const isByLine = !isParsed(target, path);
    const codeOf = (side: Snapshot, name: string): string =>
      blankComments(side.read(name) ?? '', name);
    const loose = isByLine && new LooseLineMap(codeOf(base, oldPath), codeOf(target, path));
    sides.set(path, {
      before: status === 'added' ? NOTHING : await statementsOf(base, oldPath),
      after: status === 'deleted' ? NOTHING : await statementsOf(target, path),
      oldLineOf: (line) => (loose || file.lineMap()).backward(line),
      isByLine,
    });
  }
  const fates = fatesOf([...sides.values()]);
  return new Map([...sides].map(([path, { after }]) => [path, noveltiesOf(after, fates)]));
}

function noveltiesOf({ bodies }: Statements, fates: Map<Statement, Fate>): Map<number, Novelty> {
  const statements = [...bodies.values()].flat();
  const entries = new Map<Routine | undefined, number[]>();
  // The header's own line also runs when the function is merely defined.
  for (const { routine, lines } of statements)
    if (routine && lines[0] !== routine.line) append(entries, routine, lines[0]!);

  const novelties = new Map<number, Novelty>();
  for (const statement of statements) {
    const kind = fates.get(statement) ?? 'added';
    if (kind === 'same') continue;
    const { routine, lines } = statement;
    const entryLines = kind === 'edited' && routine ? (entries.get(routine) ?? []) : undefined;
    for (const line of lines) {
      const other = novelties.get(line);
      if (!other || WEIGHT[kind] > WEIGHT[other.kind]) novelties.set(line, { kind, entryLines });
    }
  }
  return novelties;
}
