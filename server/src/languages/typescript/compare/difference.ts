import type { ts } from 'ts-morph';
import { commoner, needsName, rarer, type Use } from '../../levels';
import type { Substitution } from '../internals';
import type { Mark } from '../outline/tags';

/** The most ordinary use that no longer compiles: where the API hands the type out, and where it takes it in. */
export interface Effect {
  out: Use;
  in: Use;
}

export type Direction = keyof Effect;

const always = (use: Use): Effect => ({ out: use, in: use });

export const EFFECTS = {
  widened: { out: 'ordinary', in: 'none' },
  narrowed: { out: 'building', in: 'ordinary' },
  changed: always('ordinary'),
  equivalent: always('none'),
  unresolved: always('undecided'),
  undecided: always('undecided'),
  exhausted: always('undecided'),
  revalued: always('literal'),
  memberGained: { out: 'ordinary', in: 'matching' },
  memberLost: { out: 'building', in: 'ordinary' },
  enumValueChanged: always('ordinary'),
  enumMadeConst: always('enumObject'),
  removed: always('ordinary'),
  added: always('none'),
  requiredProperty: { out: 'building', in: 'ordinary' },
  requiredParameter: { out: 'ordinary', in: 'none' },
  propertyMadeOptional: { out: 'ordinary', in: 'none' },
  propertyMadeRequired: { out: 'building', in: 'ordinary' },
  parameterMadeOptional: { out: 'none', in: 'ordinary' },
  parameterMadeRequired: { out: 'ordinary', in: 'none' },
  madeReadonly: { out: 'writing', in: 'none' },
  madeUnbindable: always('ordinary'),
  madeWritable: always('none'),
  madeAbstract: always('subclassing'),
  classMadeAbstract: { out: 'ordinary', in: 'none' },
  madeProtected: always('ordinary'),
  madePrivate: always('ordinary'),
  madeInternal: always('ordinary'),
  opened: always('none'),
  unfrozen: always('none'),
  marked: always('newlyMarked'),
  overloadAdded: { out: 'none', in: 'ordinary' },
  overloadRemoved: { out: 'ordinary', in: 'none' },
  overloadsReordered: always('none'),
  guardLost: { out: 'ordinary', in: 'none' },
  guardGained: { out: 'none', in: 'ordinary' },
  typeParameterRequired: { out: 'ordinary', in: 'none' },
  typeParameterRemoved: { out: 'ordinary', in: 'none' },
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
  /** What users have to do to get here. */
  use: Use;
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
  use: 'ordinary',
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

/** Only this kind of use gets below here, as only a subclass gets to a protected member. */
export const onlyBy = (use: Use, at: Position): Position => ({ ...at, use: rarer(at.use, use) });

/** What a difference below here does to users depends on more than the comparison can see. */
export const unsure = (at: Position): Position => onlyBy('undecided', at);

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

/** Its uses are for the declaration that the walk started at, handed out or taken in. */
export interface Difference extends Effect {
  kind: Kind;
  at: Position;
  before?: ts.Type;
  after?: ts.Type;
  /** The members that a union gained or lost. */
  members?: readonly ts.Type[];
  /** They are more of what it had: one more string in a union of strings. */
  isMoreOfAKind?: boolean;
  mark?: Mark;
}

/**
 * What an effect at some part means for the whole.
 *
 *     type Handler = (event: Event) => void;   // `Event` widens at a reversed position:
 *     // harmless where the API hands a Handler out, breaking where it takes one in
 */
export function effectAt(
  { polarity, use, ignoresDirection, trail }: Position,
  local: Effect,
): Effect {
  const isInSignature = trail.some(isCall);
  const here = (direction: Direction, opposite: Direction): Use => {
    const hurt = commoner(
      polarity >= 0 ? local[direction] : 'none',
      polarity <= 0 ? local[opposite] : 'none',
    );
    return needsName(hurt) && (isInSignature || ignoresDirection) ? 'none' : rarer(hurt, use);
  };
  const [along, against] = [here('out', 'in'), here('in', 'out')];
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
