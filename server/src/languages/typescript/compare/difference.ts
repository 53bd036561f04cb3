import type { ts } from 'ts-morph';
import { BREAKING, COMPATIBLE, type Level, NONE, RISKY, RISKY_IF_NAMED } from '../../api';
import type { Substitution } from '../internals';

/** How much a difference hurts where the API hands the type out, and where it takes it in. */
export interface Effect {
  out: Level;
  in: Level;
}

export type Direction = keyof Effect;

const always = (level: Level): Effect => ({ out: level, in: level });

export const EFFECTS = {
  widened: { out: BREAKING, in: COMPATIBLE },
  narrowed: { out: RISKY_IF_NAMED, in: BREAKING },
  changed: always(BREAKING),
  equivalent: always(COMPATIBLE),
  unresolved: always(RISKY),
  undecided: always(RISKY),
  exhausted: always(RISKY),
  revalued: always(RISKY),
  memberGained: { out: BREAKING, in: RISKY_IF_NAMED },
  memberLost: { out: RISKY_IF_NAMED, in: BREAKING },
  enumValueChanged: always(BREAKING),
  enumMadeConst: always(RISKY),
  removed: always(BREAKING),
  added: always(COMPATIBLE),
  requiredProperty: { out: RISKY_IF_NAMED, in: BREAKING },
  requiredParameter: { out: BREAKING, in: COMPATIBLE },
  propertyMadeOptional: { out: BREAKING, in: COMPATIBLE },
  propertyMadeRequired: { out: RISKY_IF_NAMED, in: BREAKING },
  parameterMadeOptional: { out: COMPATIBLE, in: BREAKING },
  parameterMadeRequired: { out: BREAKING, in: COMPATIBLE },
  madeReadonly: { out: RISKY, in: COMPATIBLE },
  madeWritable: always(COMPATIBLE),
  madeAbstract: always(RISKY),
  classMadeAbstract: always(BREAKING),
  madeProtected: always(BREAKING),
  madePrivate: always(BREAKING),
  madeInternal: always(BREAKING),
  opened: always(COMPATIBLE),
  unfrozen: always(COMPATIBLE),
  overloadAdded: { out: COMPATIBLE, in: BREAKING },
  overloadRemoved: { out: BREAKING, in: COMPATIBLE },
  overloadsReordered: always(COMPATIBLE),
  guardLost: { out: BREAKING, in: COMPATIBLE },
  guardGained: { out: COMPATIBLE, in: BREAKING },
  typeParameterRequired: { out: BREAKING, in: COMPATIBLE },
  typeParameterRemoved: { out: BREAKING, in: COMPATIBLE },
} satisfies Record<string, Effect>;

export type Kind = keyof typeof EFFECTS;

/** One move from a type to a part of it. The nodes are that part's declarations. */
export interface Step {
  kind:
    | 'property'
    | 'index'
    | 'element'
    | 'argument'
    | 'call'
    | 'construct'
    | 'parameter'
    | 'this'
    | 'return'
    | 'typeParameter';
  name?: string;
  index?: number;
  before?: ts.Node;
  after?: ts.Node;
  /** The old type that has this part. */
  holder?: ts.Type;
  /** For `call` and `construct`, the old signature. */
  signature?: ts.Signature;
}

/** 1: flows as the whole does; -1: against it, as a parameter does; 0: both. */
export type Polarity = 1 | -1 | 0;

/** Where a walk is, seen from the declaration that it started at. */
export interface Position {
  trail: readonly Step[];
  polarity: Polarity;
  /** The worst that a difference here can be. */
  cap: Level;
  /** The new side's type parameters, and the old ones that they stand for. */
  twins: Substitution;
  /** Type parameters that only the new side has, and what old use gets for them. */
  extras: Substitution;
  /** Flows the same way however the whole does, as the constraint of a type's parameter. */
  isFixed?: boolean;
  /** Values here are never object literals written in place, so spare properties do no harm. */
  isLenient?: boolean;
  isConstant?: boolean;
  isInternal?: boolean;
  isFrozen?: boolean;
}

const NO_TYPES: Substitution = { sources: [], targets: [] };
export const START: Position = {
  trail: [],
  polarity: 1,
  cap: BREAKING,
  twins: NO_TYPES,
  extras: NO_TYPES,
};

export const enter = (at: Position, step: Step): Position => ({
  ...at,
  trail: [...at.trail, step],
});

export const turn = (at: Position, by: Polarity = -1): Position => ({
  ...at,
  polarity: (at.polarity * by || 0) as Polarity,
});

export const capped = (at: Position, cap: Level = RISKY): Position => ({
  ...at,
  cap: Math.min(at.cap, cap),
});

export const withTwins = (
  at: Position,
  olds: readonly ts.Type[],
  news: readonly ts.Type[],
): Position => ({
  ...at,
  twins: { sources: [...at.twins.sources, ...news], targets: [...at.twins.targets, ...olds] },
});

/** Its levels are for the declaration that the walk started at, handed out or taken in. */
export interface Difference extends Effect {
  kind: Kind;
  at: Position;
  before?: ts.Type;
  after?: ts.Type;
  /** The members that a union gained or lost. */
  members?: readonly ts.Type[];
}

export function effectAt({ polarity, cap, isFixed, trail }: Position, local: Effect): Effect {
  const isInSignature = trail.some(({ kind }) => kind === 'call' || kind === 'construct');
  const limit = (level: Level): Level =>
    level === RISKY_IF_NAMED && (isInSignature || isFixed) ? COMPATIBLE : Math.min(level, cap);
  const along = limit(Math.max(polarity >= 0 ? local.out : NONE, polarity <= 0 ? local.in : NONE));
  const against = limit(
    Math.max(polarity >= 0 ? local.in : NONE, polarity <= 0 ? local.out : NONE),
  );
  return { out: along, in: isFixed ? along : against };
}

/** A declaration on both sides, compared once however many signatures mention it. */
export interface Unit {
  meaning: 'type' | 'value';
  before: ts.Symbol;
  after: ts.Symbol;
  /** Its instances come from the API, whichever way they are passed afterwards. */
  isClass: boolean;
  differences: Difference[];
  edges: Edge[];
}

export interface Edge {
  unit: Unit;
  at: Position;
}
