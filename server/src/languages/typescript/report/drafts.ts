import { unique } from '../../../support/maps';
import type { ApiChange } from '../../api';
import type { Level, Use } from '../../levels';
import type { Difference, Direction, Unit } from '../compare/difference';
import type { Export, Exposure } from '../compare/exports';
import type { Subject } from './subjects';

/** Exports that are fenced alike, and judged together. */
export interface Scope {
  fence: ApiChange['fence'];
  /** The package.json that they are published by, or lie under. */
  owner: string;
  exports: Export[];
}

export const namesOf = (exports: Export[]): string[] =>
  unique(exports.map(({ name }) => name.split('.')[0]!));

/** A difference, judged for one scope. */
export interface Judged {
  unit: Unit;
  difference: Difference;
  subject: Subject;
  level: Level;
  /** The most ordinary use that it breaks, and the direction of that use. */
  use: Use;
  direction: Direction;
}

export interface Draft {
  change: ApiChange;
  /** Caller code that may show the break, best first. */
  attempts: () => Attempt[];
  hides?: () => ApiChange['hides'];
}

/** A user's file that may compile against the base and not against the target. */
export interface Attempt {
  exposure: Exposure;
  imported: string;
  /** What stands between `import` and `from`. */
  clause: string;
  lines: string[];
}
