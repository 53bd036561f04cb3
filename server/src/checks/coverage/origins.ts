import type { Statement, Statements } from '../../languages/statement-model';
import { append, remember } from '../../support/maps';
import { Renames } from './renames';

export interface FileSides {
  before: Statements;
  after: Statements;
  /** The old line that an unchanged line was. */
  oldLineOf: (line: number) => number | undefined;
  /** Each line is a statement, and `oldLineOf` follows those that only changed their layout. */
  isByLine: boolean;
}

/** `reworded`: only the text of its strings or JSX differs. A statement with no fate was added. */
export type Fate = 'same' | 'reworded' | 'edited';

/** The statements of one outermost function, or those outside every function. */
interface Body {
  file: FileSides;
  name: string;
  statements: Statement[];
}

// Among many statements of one key only the first are tried, which keeps the work linear.
const MOST_TRIES = 16;
// Less than this, such as `return null`, is as likely to be written anew as moved.
const LEAST_MOVED_LETTERS = 20;

/** What the change did to each statement of the target. An old statement is the origin of one at most. */
export const fatesOf = (files: FileSides[]): Map<Statement, Fate> => new Tracer(files).trace();

const exactKey = ({ kind, shape, names, texts }: Statement): string =>
  `${kind} ${shape}\0${names.join(' ')}\0${texts}`;

class Tracer {
  private readonly fates = new Map<Statement, Fate>();
  private readonly origins = new Map<Statement, Statement>();
  private readonly taken = new Set<Statement>();
  /** For a body of the target, the one that it was. */
  private readonly formerBodies = new Map<Body, Body>();
  private readonly renamedKeys = new Map<Statement, string>();
  private readonly keyNumbers = new Map<string, string>();
  private readonly olds: Body[];
  private readonly news: Body[];
  private readonly renames: Renames;

  constructor(private readonly files: FileSides[]) {
    const bodiesOf = (side: 'before' | 'after'): Body[] =>
      files.flatMap((file) =>
        [...file[side].bodies].map(([name, statements]) => ({ file, name, statements })),
      );
    [this.olds, this.news] = [bodiesOf('before'), bodiesOf('after')];
    this.renames = new Renames(
      files.flatMap(({ before }) => before.declared),
      files.flatMap(({ after }) => after.declared),
    );
  }

  trace(): Map<Statement, Fate> {
    for (const file of this.files) this.findUntouched(file);
    this.pairBodies();
    for (const [body, former] of this.formerBodies) this.findKept(former, body);
    this.findMoved();
    for (const [body, former] of this.formerBodies) this.findEdited(former, body);
    return this.fates;
  }

  /** First, so that a copy cannot take the place of its original. */
  private findUntouched({ before, after, oldLineOf, isByLine }: FileSides): void {
    const olds = [...before.bodies.values()].flat();
    const news = [...after.bodies.values()].flat().filter(({ lines }) => oldLineOf(lines[0]!));
    if (isByLine) {
      const byLine = new Map(olds.map((old) => [old.lines[0], old]));
      for (const now of news) this.join(byLine.get(oldLineOf(now.lines[0]!)), now, 'same');
      return;
    }
    // A diff may take `return a` of one function for that of another, so its own function goes first.
    for (const [name, statements] of after.bodies) {
      const untouched = statements.filter(({ lines }) => oldLineOf(lines[0]!));
      const isThere = (old: Statement, now: Statement): boolean =>
        old.lines[0] === oldLineOf(now.lines[0]!);
      this.match(before.bodies.get(name) ?? [], untouched, 'same', exactKey, isThere);
      this.match(before.bodies.get(name) ?? [], untouched, 'same', exactKey);
    }
    this.match(olds, news, 'same', exactKey);
  }

  private pairBodies(): void {
    const places = new Map(this.files.map((file, at) => [file, at]));
    const contentOf = ({ statements }: Body): string => statements.map(this.renamedKey).join('\n');
    const likenesses: ((body: Body) => string)[] = [
      ({ file, name }) => `${places.get(file)} ${name}`,
      (body) => `${body.name}\0${contentOf(body)}`,
      (body) => `${places.get(body.file)} ${contentOf(body)}`,
      contentOf,
      ({ name }) => name,
    ];
    const left = new Set(this.olds);
    for (const likeness of likenesses) {
      const candidates = new Map<string, Body[]>();
      for (const old of [...left].reverse()) append(candidates, likeness(old), old);
      candidates.delete('');
      for (const body of this.news) {
        const former = !this.formerBodies.has(body) && candidates.get(likeness(body))?.pop();
        if (former && left.delete(former)) this.formerBodies.set(body, former);
      }
    }
  }

  private findKept({ statements: olds }: Body, body: Body): void {
    const { statements: news } = body;
    const underSameGuard = (statement: Statement): string =>
      `${statement.outer ? this.renamedKey(statement.outer) : ''}\n${exactKey(statement)}`;
    this.match(olds, news, 'same', underSameGuard);
    this.match(olds, news, 'same', exactKey);
    this.match(olds, news, 'same', this.renamedKey, this.isRenamedIn(body));
  }

  /** From one function to another, as when one is split, or is renamed and edited at once. */
  private findMoved(): void {
    const homes = new Map<Statement, Body>();
    const successors = new Map<Statement | undefined, Statement>();
    for (const body of this.olds)
      body.statements.forEach((statement, at) => {
        homes.set(statement, body);
        if (at > 0) successors.set(body.statements[at - 1], statement);
      });
    const olds = [...homes.keys()];
    const pools = [exactKey, this.renamedKey].map((keyOf) => this.poolOf(olds, keyOf));
    const paired = new Set(this.formerBodies.values());

    for (const body of this.news) {
      const fits = this.isRenamedIn(body);
      const moved = new Map<Body, Statement[]>();
      body.statements.forEach((now, at) => {
        if (this.fates.has(now)) return;
        const next = successors.get(this.origins.get(body.statements[at - 1]!));
        const isNext =
          next &&
          !this.taken.has(next) &&
          this.renamedKey(next) === this.renamedKey(now) &&
          fits(next, now);
        const old = isNext ? next : (pools[0]!(now) ?? pools[1]!(now, fits));
        if (!old) return;
        this.join(old, now, 'same');
        append(moved, homes.get(old)!, now);
      });
      for (const [home, statements] of moved)
        if (this.lettersOf(statements) < LEAST_MOVED_LETTERS) statements.forEach(this.part);
        else if (!this.formerBodies.has(body) && !paired.has(home)) {
          paired.add(home);
          this.formerBodies.set(body, home);
        }
      const sources = new Map<Body, number>();
      for (const now of this.formerBodies.has(body) ? [] : body.statements) {
        const home = homes.get(this.origins.get(now)!);
        if (home && !paired.has(home)) sources.set(home, (sources.get(home) ?? 0) + 1);
      }
      // A function that was renamed where it stands.
      for (const [home, count] of sources)
        if (2 * count >= home.statements.length) this.formerBodies.set(body, home);
    }
  }

  private findEdited(former: Body, body: Body): void {
    const [olds, news] = [former.statements, body.statements];
    this.findKept(former, body);
    const textless = (statement: Statement): string =>
      `${statement.kind} ${statement.shape}\0${this.renames.fixedNames(statement)}`;
    this.match(olds, news, 'reworded', textless, this.isRenamedIn(body));

    // Statements that follow the same old one stand in the same place.
    const places = new Map<Statement, string>();
    const numbers = new Map(olds.map((old, at) => [old, at]));
    for (const statements of [olds, news]) {
      let place: number | undefined;
      for (const statement of statements) {
        const anchor = this.taken.has(statement) ? statement : this.origins.get(statement);
        place = numbers.get(anchor!) ?? place;
        places.set(statement, `${statement.routine?.name} ${place}`);
      }
    }
    const placeOf = (statement: Statement): string => places.get(statement)!;
    this.match(olds, news, 'edited', placeOf, areAlike);
    this.match(olds, news, 'edited', ({ routine }) => String(routine?.name), areAlike);
    this.match(olds, news, 'edited', (statement) => `${placeOf(statement)} ${statement.kind}`);
  }

  private match(
    olds: Statement[],
    news: Statement[],
    fate: Fate,
    keyOf: (statement: Statement) => string,
    fits?: Fits,
  ): void {
    const open = news.filter((now) => !this.fates.has(now));
    if (open.length === 0) return;
    const find = this.poolOf(olds, keyOf);
    for (const now of open) {
      const old = find(now, fits);
      if (old) this.join(old, now, fate);
    }
  }

  /** Finds the first old statement of the same key that is still free. */
  private poolOf(
    olds: Statement[],
    keyOf: (statement: Statement) => string,
  ): (now: Statement, fits?: Fits) => Statement | undefined {
    const pool = new Map<string, Statement[]>();
    for (const old of olds.toReversed()) if (!this.taken.has(old)) append(pool, keyOf(old), old);
    return (now, fits = () => true) => {
      const candidates = pool.get(keyOf(now)) ?? [];
      let tries = 0;
      for (let at = candidates.length - 1; at >= 0 && tries < MOST_TRIES; at--) {
        const old = candidates[at]!;
        if (this.taken.has(old)) candidates.splice(at, 1);
        else if (fits(old, now)) return old;
        else tries++;
      }
      return undefined;
    };
  }

  private join(old: Statement | undefined, now: Statement, fate: Fate): void {
    this.fates.set(now, fate);
    if (!old) return;
    this.origins.set(now, old);
    this.taken.add(old);
  }

  private readonly part = (now: Statement): void => {
    this.taken.delete(this.origins.get(now)!);
    this.origins.delete(now);
    this.fates.delete(now);
  };

  /** Equal for statements that differ at most by a rename. A number, since a statement may be long. */
  private readonly renamedKey = (statement: Statement): string =>
    remember(this.renamedKeys, statement, () => {
      const { kind, shape, texts } = statement;
      const key = `${kind} ${shape}\0${this.renames.fixedNames(statement)}\0${texts}`;
      return remember(this.keyNumbers, key, () => String(this.keyNumbers.size));
    });

  private isRenamedIn(body: Body): Fits {
    return (old, now) => this.renames.accept(old, now, body);
  }

  /** A rough size, in which a keyword counts for four letters. */
  private lettersOf(statements: Statement[]): number {
    return statements.reduce(
      (sum, { names, texts }) => sum + 4 + names.join('').length + texts.length,
      0,
    );
  }
}

type Fits = (old: Statement, now: Statement) => boolean;

/** Half of the old statement's names are still there, and they are a third of the new one's. */
function areAlike(old: Statement, now: Statement): boolean {
  const [before, after] = [new Set(old.names), new Set(now.names)];
  const shared = [...before].filter((name) => after.has(name)).length;
  return shared > 0 && 2 * shared >= before.size && 3 * shared >= after.size;
}
