import type { ts } from 'ts-morph';
import type { Checker } from '../internals';
import { type Direction, type Edge, isCall, type Unit } from './difference';
import { isContext, isService } from './natures';
import { basesOf } from './shapes';

/**
 * The types that users only pass back: the API takes them in, but it also makes them, and they are
 * no plain data.
 *
 *     function route(handle: (event: Event) => void): void;   // makes an `Event`
 *     function readBody(event: Event): string;                // gets the same one back
 */
export function libraryBuilt(
  checker: Checker,
  units: Unit[],
  flows: (unit: Unit, direction: Direction) => boolean,
): Set<Unit> {
  const made = new Set<ts.Symbol>();
  for (const unit of units) {
    for (const edge of unit.edges) {
      const whole = edge.at.polarity > 0 ? 'out' : 'in';
      if (flows(unit, whole) && isMaking(unit, edge)) made.add(edge.unit.before);
    }
    if (unit.isClass) made.add(unit.before);
  }
  for (const symbol of made)
    for (const base of basesOf(checker, symbol).flatMap(
      (type) => type.aliasSymbol ?? type.getSymbol() ?? [],
    ))
      made.add(base);
  return new Set(
    units.filter((unit) => {
      if (unit.meaning !== 'type' || unit.isClass || !flows(unit, 'in')) return false;
      const type = checker.getDeclaredTypeOfSymbol(unit.before);
      const isMade = made.has(unit.before);
      return (
        (isMade && isContext(checker, type)) ||
        ((isMade || flows(unit, 'out')) && isService(checker, type))
      );
    }),
  );
}

/** A result or an argument, but not that of `define(plugin: Plugin): Plugin`, which makes nothing. */
function isMaking(holder: Unit, { unit, at }: Edge): boolean {
  const last = at.trail.findLast(({ kind }) => kind !== 'argument')?.kind;
  const isGiven = (other: Edge): boolean =>
    other.unit === unit &&
    other.at.polarity !== at.polarity &&
    other.at.trail.find(isCall)?.signature === at.trail.find(isCall)?.signature;
  return (
    unit !== holder &&
    !at.isInternal &&
    (last === 'parameter' || (last === 'return' && !holder.edges.some(isGiven)))
  );
}
