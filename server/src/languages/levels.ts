/** How much a change hurts users. Levels are numbers, so that the worst of several is their maximum. */
export type Level = number;
export const NONE = 0;
export const COMPATIBLE = 1;
export const RISKY = 2;
export const BREAKING = 3;

/**
 * The one table. The comparison states which kind of use no longer compiles, and this gives the
 * level. From the rarest use to the most ordinary, each with the code that it stands for.
 */
export const USES = {
  none: { level: COMPATIBLE, code: 'no code' },
  building: { level: RISKY, code: 'code that builds one' },
  matching: { level: RISKY, code: 'code that handles every case' },
  subclassing: { level: RISKY, code: 'subclasses' },
  merging: { level: RISKY, code: 'code that declares the same name' },
  writing: { level: RISKY, code: 'code that writes to it' },
  literal: { level: RISKY, code: 'code that relies on the exact value' },
  enumObject: { level: RISKY, code: 'code that uses it as an object' },
  forwarding: { level: RISKY, code: 'calls that pass `undefined` on' },
  untyped: { level: RISKY, code: 'code that relied on its loose type' },
  callingHook: { level: RISKY, code: 'code that calls this hook itself' },
  longerWay: { level: RISKY, code: 'code that uses it in a less direct way' },
  unpromised: { level: RISKY, code: 'code that uses it, though it is not promised' },
  newlyMarked: { level: RISKY, code: 'code that relies on what this takes back' },
  undecided: { level: RISKY, code: 'any code' },
  ordinary: { level: BREAKING, code: 'any code' },
} satisfies Record<string, { level: Level; code: string }>;

export type Use = keyof typeof USES;

/** What the author says of a type, and what is known of the change to it. */
export interface Circumstances {
  /** `@sealed`: users do not build, implement or extend it. */
  isSealed?: boolean;
  /** It is a new member of a union or an enum that is `@nonExhaustive`. */
  isAnnouncedMember?: boolean;
}

export function levelOf(use: Use, { isSealed, isAnnouncedMember }: Circumstances = {}): Level {
  const isRuledOut = isSealed && ['building', 'subclassing'].includes(use);
  return isRuledOut || isAnnouncedMember ? COMPATIBLE : USES[use].level;
}

const RANKS = Object.fromEntries(Object.keys(USES).map((use, rank) => [use, rank]));

/** Positive where `a` is the more ordinary. */
export const compareUses = (a: Use, b: Use): number => RANKS[a]! - RANKS[b]!;

/** Code that has to do both is as rare as the rarer. */
export const rarer = (a: Use, b: Use): Use => (compareUses(a, b) < 0 ? a : b);

export const commoner = (a: Use, b: Use): Use => (compareUses(a, b) > 0 ? a : b);

/** Only code that can name a type builds one, or lists its every case. */
export const needsName = (use: Use): boolean => use === 'building' || use === 'matching';

/** `pkg/internal` is there for the package's own entry points, and is not promised. */
export const isInternalSubpath = (subpath = ''): boolean => subpath.split('/').includes('internal');
