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
  madeUnbindable: always(BREAKING),
  madeWritable: always(COMPATIBLE),
  madeAbstract: always(RISKY),
  classMadeAbstract: { out: BREAKING, in: COMPATIBLE },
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

export type Role = 'prop' | 'event' | 'slot';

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
  /** What a component's user calls this property. */
  role?: Role;
}

export const isCall = ({ kind }: Step): boolean => kind === 'call' || kind === 'construct';

/** 1: flows as the whole does; -1: against it, as a parameter does; 0: both. */
export type Polarity = 1 | -1 | 0;

/** Where a walk is, seen from the declaration that it started at. */
export interface Position {
  trail: readonly Step[];
  polarity: Polarity;
  /** The worst that a difference here can be. */
  cap: Level;
  /** The new side's type parameters, and the old ones that they stand for. */
  typeParameterPairs: Substitution;
  /** Type parameters that only the new side has, and what old use gets for them. */
  addedTypeArguments: Substitution;
  /** Users supply the `T` of `Box<T extends string>`, whether a box is handed out or taken in. */
  ignoresDirection?: boolean;
  /** Values here are never object literals written in place, so spare properties do no harm. */
  allowsExtraProperties?: boolean;
  isConstant?: boolean;
  isInternal?: boolean;
  isFrozen?: boolean;
  /** What the properties of the type here are to a component. */
  role?: Role;
  isVue?: boolean;
}

const NO_TYPES: Substitution = { sources: [], targets: [] };
export const START: Position = {
  trail: [],
  polarity: 1,
  cap: BREAKING,
  typeParameterPairs: NO_TYPES,
  addedTypeArguments: NO_TYPES,
};

export const enter = (at: Position, step: Step): Position => ({
  ...at,
  trail: [...at.trail, step],
  role: undefined,
});

export const withPolarity = (at: Position, by: Polarity): Position => ({
  ...at,
  polarity: (at.polarity * by || 0) as Polarity,
});

/** For a parameter: the API hands out `f`, and so takes in `a` of `f(a)`. */
export const reversed = (at: Position): Position => withPolarity(at, -1);

export const bothDirections = (at: Position): Position => withPolarity(at, 0);

/** Nothing found below here is worse than `cap`. */
export const capped = (at: Position, cap: Level = RISKY): Position => ({
  ...at,
  cap: Math.min(at.cap, cap),
});

/** Below here, the `U` of the new `f<U>` counts as the `T` of the old `f<T>`. */
export const pairingTypeParameters = (
  at: Position,
  olds: readonly ts.Type[],
  news: readonly ts.Type[],
): Position => ({
  ...at,
  typeParameterPairs: {
    sources: [...at.typeParameterPairs.sources, ...news],
    targets: [...at.typeParameterPairs.targets, ...olds],
  },
});

/** Its levels are for the declaration that the walk started at, handed out or taken in. */
export interface Difference extends Effect {
  kind: Kind;
  at: Position;
  before?: ts.Type;
  after?: ts.Type;
  /** The members that a union gained or lost. */
  members?: readonly ts.Type[];
  /** They are more of what it had: one more string in a union of strings. */
  isMoreOfAKind?: boolean;
}

/**
 * What an effect at some part means for the whole.
 *
 *     type Handler = (event: Event) => void;   // `Event` widens at a reversed position:
 *     // harmless where the API hands a Handler out, breaking where it takes one in
 */
export function effectAt(
  { polarity, cap, ignoresDirection, trail }: Position,
  local: Effect,
): Effect {
  const isInSignature = trail.some(isCall);
  const limit = (level: Level): Level =>
    level === RISKY_IF_NAMED && (isInSignature || ignoresDirection)
      ? COMPATIBLE
      : Math.min(level, cap);
  const along = limit(Math.max(polarity >= 0 ? local.out : NONE, polarity <= 0 ? local.in : NONE));
  const against = limit(
    Math.max(polarity >= 0 ? local.in : NONE, polarity <= 0 ? local.out : NONE),
  );
  return { out: along, in: ignoresDirection ? along : against };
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
