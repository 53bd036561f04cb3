import type { ts } from 'ts-morph';
import { append, remember } from '../../../support/maps';
import { BREAKING, COMPATIBLE, type Level, NONE, RISKY, RISKY_IF_NAMED } from '../../api';
import { pathOf } from '../parse';
import type { Difference, Direction, Edge, Effect, Unit } from './difference';
import type { Export } from './exports';
import type { Pairing } from './pairing';
import { mentionedSymbols } from './symbols';

/** How a unit was first reached at its worst: from an export, or by an edge of another unit. */
export type Route = { from: Export } | { parent: Unit; direction: Direction; edge: Edge };

/** Which way each type passes through a set of exports, and so what its differences mean. */
export class Flows {
  /** For each way, the worst that a difference can be. */
  private readonly caps = new Map<Unit, Effect>();
  private readonly routes = new Map<Unit, Partial<Record<Direction, Route>>>();
  private readonly exported = new Map<Unit, Export[]>();
  private readonly parents = new Map<Unit, Set<Unit>>();

  constructor(
    private readonly pairing: Pairing,
    exports: Export[],
  ) {
    for (const each of exports) for (const unit of each.units) append(this.exported, unit, each);
    const roots = [...this.exported.keys()];
    // What adds to another's interface, such as `Window`, is read by users and built by its owner.
    const augments = (unit: Unit): boolean =>
      this.exported.get(unit)!.some(({ exposure }) => exposure.isAmbient) &&
      pairing.checker
        .getMergedSymbol(unit.after)
        .declarations?.some((node) => pathOf(node) === undefined) === true;
    const handedOut = roots.filter(
      (unit) => unit.meaning === 'value' || unit.isClass || augments(unit),
    );
    this.spread(handedOut, ['out'], BREAKING);

    const unused = roots.filter((unit) => !this.caps.has(unit));
    const mentioned = unused.length > 0 ? this.mentionedBy(handedOut) : new Set<ts.Symbol>();
    // Signatures that use a type only through `Partial`, or as a plain `string`, show for
    // themselves what its change does. What is left is the less usual use of the type as such.
    this.spread(
      unused.filter((unit) => mentioned.has(unit.before)),
      ['out', 'in'],
      RISKY,
    );
    this.spread(
      unused.filter((unit) => !mentioned.has(unit.before)),
      ['out', 'in'],
      BREAKING,
    );
  }

  units(): Unit[] {
    return [...this.caps.keys()];
  }

  /** The level of a difference, and the way in which it hurts most. */
  judge(unit: Unit, difference: Difference): { level: Level; direction: Direction } {
    const caps = this.caps.get(unit)!;
    const [out, taken] = [Math.min(difference.out, caps.out), Math.min(difference.in, caps.in)];
    const direction = taken > out ? 'in' : 'out';
    const isNamed = unit.meaning === 'type' && this.exported.has(unit);
    const { kind, at } = difference;
    const isOwnMember =
      at.trail.length <= 1 && Math.min(difference.out, difference.in) === BREAKING;
    const isLoss = kind === 'memberLost' && at.trail.length === 0 && at.cap === BREAKING;
    if (isNamed && (isOwnMember || isLoss))
      return { level: BREAKING, direction: isLoss ? 'in' : direction };
    const level = Math.max(out, taken);
    if (level !== RISKY_IF_NAMED) return { level, direction };
    return { level: isNamed && !unit.isClass ? RISKY : COMPATIBLE, direction };
  }

  /** The exports whose types hold a unit. */
  reaching(start: Unit): Export[] {
    const units = new Set([start]);
    for (const unit of units) for (const parent of this.parents.get(unit) ?? []) units.add(parent);
    return [...units].flatMap((unit) => this.exported.get(unit) ?? []);
  }

  /** From an export down to a unit, as it flows this way. */
  route(
    unit: Unit,
    direction: Direction,
  ): { from: Export; root: Unit; direction: Direction; edges: Edge[] } | undefined {
    const edges: Edge[] = [];
    for (let [at, going] = [unit, direction]; edges.length < 20;) {
      const routes = this.routes.get(at);
      const route = routes?.[going] ?? routes?.out ?? routes?.in;
      if (!route) return undefined;
      if ('from' in route) return { from: route.from, root: at, direction: going, edges };
      edges.unshift(route.edge);
      // A class is a better start than whatever hands it out.
      const own = route.parent.isClass ? this.exported.get(route.parent)?.[0] : undefined;
      if (own) return { from: own, root: route.parent, direction: 'out', edges };
      [at, going] = [route.parent, route.direction];
    }
    return undefined;
  }

  private spread(roots: Unit[], ways: Direction[], cap: Level): void {
    const queue: [Unit, Direction, Level, Route][] = roots.flatMap((unit) =>
      ways.map((direction): [Unit, Direction, Level, Route] => [
        unit,
        direction,
        cap,
        { from: this.exported.get(unit)![0]! },
      ]),
    );
    for (const [unit, asked, limit, route] of queue) {
      const direction = unit.isClass ? 'out' : asked;
      const caps = remember(this.caps, unit, () => ({ out: NONE, in: NONE }));
      if (caps[direction] >= limit) continue;
      caps[direction] = limit;
      remember(this.routes, unit, (): Partial<Record<Direction, Route>> => ({}))[direction] = route;
      for (const edge of unit.edges) {
        const { polarity, ignoresDirection, isInternal } = edge.at;
        if (isInternal) continue;
        remember(this.parents, edge.unit, () => new Set<Unit>()).add(unit);
        const [along, against]: Direction[] =
          direction === 'out' || ignoresDirection ? ['out', 'in'] : ['in', 'out'];
        for (const next of polarity === 0 ? [along, against] : [polarity > 0 ? along : against])
          queue.push([
            edge.unit,
            next!,
            Math.min(limit, edge.at.cap),
            { parent: unit, direction, edge },
          ]);
      }
    }
  }

  private mentionedBy(units: Unit[]): Set<ts.Symbol> {
    const { pairing } = this;
    const symbols = new Set(units.map((unit) => unit.before));
    for (const { declarations = [] } of symbols)
      for (const declaration of declarations.filter((node) => pairing.isAffected(node)))
        for (const symbol of mentionedSymbols(pairing.checker, declaration)) symbols.add(symbol);
    return symbols;
  }
}

/** A test for whether a unit, or one that it leads to, has such a difference. */
export function leadingTo(units: Unit[], matters: (difference: Difference) => boolean): Set<Unit> {
  const parents = new Map<Unit, Unit[]>();
  for (const unit of units) for (const edge of unit.edges) append(parents, edge.unit, unit);
  const found = new Set(units.filter((unit) => unit.differences.some(matters)));
  for (const unit of found) for (const parent of parents.get(unit) ?? []) found.add(parent);
  return found;
}
