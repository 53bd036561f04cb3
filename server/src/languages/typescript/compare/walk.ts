import { ts } from 'ts-morph';
import { type Checker, idOf, instantiate, objectFlagsOf } from '../internals';
import {
  type Difference,
  type Edge,
  type Effect,
  effectAt,
  EFFECTS,
  type Kind,
  type Position,
  type Unit,
} from './difference';
import type { Pairing } from './pairing';
import { isForeign } from './symbols';

/** Steps, never time, so that a verdict repeats. */
const MOST_STEPS = 30_000;
/** For all units together. Past it, each gets only a few steps. */
const MOST_STEPS_IN_ALL = 1_000_000;
const FEW_STEPS = 300;
const MOST_DEPTH = 60;

export type Comparer = (walk: Walk, before: ts.Type, after: ts.Type, at: Position) => void;

interface Progress {
  steps: number;
  depth: number;
  /** The pairs being compared further up. */
  openPairs: Set<string>;
  openGenerics: (ts.Symbol | undefined)[];
  openTypes: ts.Type[];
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
    /** Picks the rule for two types. The rules call `compare` for their parts. */
    private readonly dispatch: Comparer,
    private readonly progress: Progress = {
      steps: 0,
      depth: 0,
      openPairs: new Set(),
      openGenerics: [],
      openTypes: [],
    },
  ) {
    this.checker = pairing.checker;
  }

  /** Whether the types being compared are the unit's own, and no part of them. */
  get isAtStart(): boolean {
    return this.progress.depth === 1;
  }

  /** The old types that are being compared further up. */
  get outerTypes(): ts.Type[] {
    return this.progress.openTypes.slice(0, -1);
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
    const walk = new Walk(this.pairing, this.unit, this.dispatch, this.progress);
    compare(walk);
    return walk;
  }

  adopt({ differences, edges }: Walk): void {
    for (const difference of differences) this.differences.push(difference);
    for (const edge of edges) this.edges.push(edge);
  }

  compare(oldType: ts.Type, newType: ts.Type, at: Position): void {
    const before = plain(oldType);
    const after = plain(instantiate(this.checker, newType, at.addedTypeArguments));
    if (before === after) return this.dispatch(this, before, after, at);
    if (before.isTypeParameter() && after.isTypeParameter()) {
      const twin = at.typeParameterPairs.targets[at.typeParameterPairs.sources.lastIndexOf(after)];
      if (twin ? twin === before : before.symbol?.name === after.symbol?.name) return;
    }
    const { progress } = this;
    progress.steps++;
    if (this.isExhausted) return;
    this.pairing.steps++;
    if (progress.steps % 500 === 0) this.pairing.both.sides.checkpoint();
    if (progress.depth >= MOST_DEPTH) return this.note('exhausted', at);
    progress.depth++;
    progress.openTypes.push(before);
    this.dispatch(this, before, after, at);
    progress.openTypes.pop();
    progress.depth--;
  }

  /** Compares the parts of two object types, unless that is under way or would never end. */
  open(before: ts.Type, after: ts.Type, at: Position, compareParts: Comparer): void {
    const { openPairs, openGenerics } = this.progress;
    const pair = `${idOf(before)} ${idOf(after)} ${at.polarity}`;
    const visit = `${pair} ${at.use} ${at.isInternal} ${at.isFrozen}`;
    if (openPairs.has(pair) || this.seen.has(visit)) return;
    this.seen.add(visit);
    // `Box<T>` may hold a `Box<Box<T>>`, without end. Two levels show all that its members can.
    const generic =
      objectFlagsOf(before) & ts.ObjectFlags.Reference ? before.getSymbol() : undefined;
    if (
      generic &&
      !isForeign(generic) &&
      openGenerics.filter((each) => each === generic).length >= 2
    )
      return;
    openPairs.add(pair);
    openGenerics.push(generic);
    compareParts(this, before, after, at);
    openGenerics.pop();
    openPairs.delete(pair);
  }
}

/** Without the wrappers that the checker puts around a type for its own use. */
function plain(type: ts.Type): ts.Type {
  if (type.flags & ts.TypeFlags.Substitution) return plain((type as ts.SubstitutionType).baseType);
  return type.flags & ts.TypeFlags.Freshable ? (type as ts.FreshableType).regularType : type;
}
