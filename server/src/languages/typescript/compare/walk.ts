import { ts } from 'ts-morph';
import {
  type Checker,
  idOf,
  instantiate,
  isUnresolved,
  objectFlagsOf,
} from '../internals';
import { isForeign } from './symbols';
import { compareDeferred, isDeferred } from './deferred';
import {
  BREAKING,
  COMPATIBLE,
  type Difference,
  type Edge,
  type Effect,
  effectAt,
  EFFECTS,
  type Kind,
  type Position,
  RISKY,
  type Unit,
} from './difference';
import { compareLeaves } from './leaves';
import { compareNamed } from './named';
import { compareObjects, isObjectLike } from './objects';
import type { Pairing } from './pairing';
import { compareIntersections, compareUnions } from './unions';
import { compareSpelling, compareUnresolved, holdsUnresolved } from './unresolved';

/** Steps, never time, so that a verdict repeats. */
const MOST_STEPS = 30_000;
/** For all units together. Past it, each gets only a few steps. */
const MOST_STEPS_IN_ALL = 1_000_000;
const FEW_STEPS = 300;
const MOST_DEPTH = 60;

interface Progress {
  steps: number;
  depth: number;
  /** The pairs being compared further up. */
  open: Set<string>;
  opened: (ts.Symbol | undefined)[];
}

/** Walks the old and the new type of one declaration together, and notes where they part. */
export class Walk {
  readonly checker: Checker;
  readonly differences: Difference[] = [];
  readonly edges: Edge[] = [];
  private readonly seen = new Set<string>();

  constructor(
    readonly pairing: Pairing,
    readonly unit: Unit,
    private readonly progress: Progress = { steps: 0, depth: 0, open: new Set(), opened: [] },
  ) {
    this.checker = pairing.checker;
  }

  /** Whether the types being compared are the unit's own, and no part of them. */
  get isAtStart(): boolean {
    return this.progress.depth === 1;
  }

  get isExhausted(): boolean {
    return this.progress.steps > (this.pairing.steps > MOST_STEPS_IN_ALL ? FEW_STEPS : MOST_STEPS);
  }

  note(kind: Kind, at: Position, more: Partial<Omit<Difference, 'kind' | 'at'>> = {}): void {
    const local: Effect = { ...EFFECTS[kind], ...more };
    this.differences.push({ ...more, kind, at, ...effectAt(at, local) });
  }

  /** Compares on the side, to learn the outcome before deciding whether to keep it. */
  trial(compare: (walk: Walk) => void): Walk {
    const walk = new Walk(this.pairing, this.unit, this.progress);
    compare(walk);
    return walk;
  }

  adopt({ differences, edges }: Walk): void {
    for (const difference of differences) this.differences.push(difference);
    for (const edge of edges) this.edges.push(edge);
  }

  compare(oldType: ts.Type, newType: ts.Type, at: Position): void {
    const before = plain(oldType);
    const after = plain(instantiate(this.checker, newType, at.extras));
    if (before === after)
      return holdsUnresolved(this.checker, before) ? compareSpelling(this, at) : undefined;
    if (before.isTypeParameter() && after.isTypeParameter()) {
      const twin = at.twins.targets[at.twins.sources.lastIndexOf(after)];
      if (twin ? twin === before : before.symbol?.name === after.symbol?.name) return;
    }
    const { progress } = this;
    progress.steps++;
    if (this.isExhausted) return;
    this.pairing.steps++;
    if (progress.steps % 500 === 0) this.pairing.both.sides.checkpoint();
    if (progress.depth >= MOST_DEPTH) return this.note('exhausted', at);
    progress.depth++;
    this.dispatch(before, after, at);
    progress.depth--;
  }

  private dispatch(before: ts.Type, after: ts.Type, at: Position): void {
    if (isUnresolved(before) || isUnresolved(after))
      return compareUnresolved(this, before, after, at);
    // Assignability accepts `any` both ways, and so says nothing.
    if (after.flags & ts.TypeFlags.Any) {
      if (!(before.flags & ts.TypeFlags.Any))
        this.note('widened', at, { before, after, out: COMPATIBLE });
      return;
    }
    if (before.flags & ts.TypeFlags.Any) {
      const effect =
        after.flags & ts.TypeFlags.Unknown ? { out: BREAKING, in: COMPATIBLE } : { out: RISKY };
      return this.note('changed', at, { before, after, ...effect });
    }
    if (compareNamed(this, before, after, at)) return;
    if (
      !((before.flags | after.flags) & ts.TypeFlags.Object) ||
      before.isUnion() ||
      after.isUnion()
    )
      return this.expand(before, after, at);

    const pair = `${idOf(before)} ${idOf(after)} ${at.polarity}`;
    const visit = `${pair} ${at.cap} ${at.isInternal} ${at.isFrozen}`;
    if (this.progress.open.has(pair) || this.seen.has(visit)) return;
    this.seen.add(visit);
    // `Box<T>` may hold a `Box<Box<T>>`, without end. Two levels show all that its members can.
    const { opened } = this.progress;
    const generic =
      objectFlagsOf(before) & ts.ObjectFlags.Reference
        ? (before.symbol as ts.Symbol | undefined)
        : undefined;
    if (generic && !isForeign(generic) && opened.filter((symbol) => symbol === generic).length >= 2)
      return;
    this.progress.open.add(pair);
    opened.push(generic);
    this.expand(before, after, at);
    opened.pop();
    this.progress.open.delete(pair);
  }

  private expand(before: ts.Type, after: ts.Type, at: Position): void {
    const { checker } = this;
    if (before.isUnion() || after.isUnion()) compareUnions(this, before, after, at);
    else if (isDeferred(checker, before) || isDeferred(checker, after))
      compareDeferred(this, before, after, at);
    else if (before.isIntersection() && after.isIntersection())
      compareIntersections(this, before, after, at);
    else if (isObjectLike(checker, before) && isObjectLike(checker, after))
      compareObjects(this, before, after, at);
    else compareLeaves(this, before, after, at);
  }
}

/** Without the wrappers that the checker puts around a type for its own use. */
function plain(type: ts.Type): ts.Type {
  if (type.flags & ts.TypeFlags.Substitution) return plain((type as ts.SubstitutionType).baseType);
  return type.flags & ts.TypeFlags.Freshable ? (type as ts.FreshableType).regularType : type;
}
