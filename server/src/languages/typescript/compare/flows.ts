import { ts } from 'ts-morph';
import { append, remember } from '../../../support/maps';
import { compareUses, needsName, rarer, type Use } from '../../levels';
import { pathOf } from '../parse';
import {
  type Difference,
  type Direction,
  type Edge,
  type Effect,
  isCall,
  type Polarity,
  type Step,
  type Unit,
} from './difference';
import { type Export, isPromised } from './exports';
import { isSealed, isUnpromised, passesUnpromised } from './marks';
import type { Pairing } from './pairing';
import { basesOf } from './shapes';
import { isComponentSymbol, isForeign, mentionedSymbols } from './symbols';

/** The way from an export to a unit: at the export itself, or by an edge of another unit. */
type Way = {
  /** What users have to do to take it. */
  use: Use;
  /** Calls and callbacks on the way, and then all its steps: fewer is more ordinary. */
  calls: number;
  steps: number;
} & ({ from: Export } | { parent: Unit; direction: Direction; edge: Edge });

export interface Passage {
  /** The direction of the unit, and of the part. */
  whole: Direction;
  flow: Direction;
  calls: number;
}

const DIRECTIONS: Direction[] = ['out', 'in'];
/** The calls that an exported type which no signature uses counts for: any real way is shorter. */
const NO_SIGNATURE = 1000;
/** Users get an error from a call that fails, in a handler: as far away as a callback's argument. */
const THROW_AND_CATCH = 2;

/** Using a component is a call, whose arguments are the props. */
const callsIn = (trail: readonly Step[]): number =>
  trail.filter((step) => isCall(step) || step.role).length;

/** Users write an optional callback for the API to call, and seldom call it themselves. */
export const isInHook = ([member, call]: readonly Step[]): boolean =>
  member?.kind === 'property' &&
  call?.kind === 'call' &&
  !!(member.before as ts.PropertySignature | undefined)?.questionToken;

const isBetter = (way: Way, known?: Way): boolean =>
  !known ||
  (compareUses(way.use, known.use) || known.calls - way.calls || known.steps - way.steps) > 0;

/** Which way each type passes through a set of exports, and so what its differences mean. */
export class Flows {
  private readonly ways = new Map<Unit, Partial<Record<Direction, Way>>>();
  private readonly exported = new Map<Unit, Export[]>();
  private readonly parents = new Map<Unit, Set<Unit>>();

  constructor(
    private readonly pairing: Pairing,
    exports: Export[],
    /** Taken to be `@sealed`, to learn what that mark would do. */
    private readonly assumedSealed?: ts.Symbol,
  ) {
    for (const each of exports) for (const unit of each.units) append(this.exported, unit, each);
    const roots = [...this.exported.keys()];
    // What adds to another's interface, such as `Window`, is read by users and built by its owner.
    const augments = (unit: Unit): boolean =>
      this.exported.get(unit)!.some(({ exposure, name }) => {
        const { declarations = [] } = pairing.checker.getMergedSymbol(unit.after);
        // `declare module` in a module always adds to another, installed or not.
        const isAddition = (node: ts.Node): boolean =>
          pathOf(node) === undefined ||
          (name.includes(':') && ts.isExternalModule(node.getSourceFile()));
        return exposure.isAmbient && declarations.some(isAddition);
      });
    const handedOut = roots.filter(
      (unit) => unit.meaning === 'value' || unit.isClass || augments(unit),
    );
    this.spread(handedOut, ['out'], 'ordinary', 0);

    const unused = roots.filter((unit) => !this.ways.has(unit));
    const mentioned = unused.length > 0 ? this.mentionedBy(handedOut) : new Set<ts.Symbol>();
    // Signatures that use a type only through `Partial`, or as a plain `string`, show for
    // themselves what its change does. What is left is the less usual use of the type as such.
    this.spread(
      unused.filter((unit) => mentioned.has(unit.before)),
      DIRECTIONS,
      'longerWay',
      NO_SIGNATURE,
    );
    this.spread(
      unused.filter((unit) => !mentioned.has(unit.before)),
      DIRECTIONS,
      'ordinary',
      NO_SIGNATURE,
    );
  }

  units(): Unit[] {
    return [...this.ways.keys()];
  }

  isSealed(unit: Unit): boolean {
    return unit.before === this.assumedSealed || isSealed(unit);
  }

  /** The most ordinary use that a difference breaks, and the direction of that use. */
  brokenUse(unit: Unit, difference: Difference): { use: Use; direction: Direction } {
    const { kind, at } = difference;
    const ways = this.ways.get(unit)!;
    const uses = this.usesOf(unit);
    if (uses.in === 'ordinary' && isInHook(at.trail)) uses.out = rarer(uses.out, 'callingHook');
    const hurt = { out: rarer(difference.out, uses.out), in: rarer(difference.in, uses.in) };
    const order = compareUses(hurt.in, hurt.out);
    const isTakenFirst = order === 0 && !!ways.in && !(ways.out && isBetter(ways.out, ways.in));
    let direction: Direction = order > 0 || isTakenFirst ? 'in' : 'out';
    let use = hurt[direction];

    const names = unit.meaning === 'type' ? (this.exported.get(unit) ?? []) : [];
    // Whoever imports a type by its name may use its own members, whatever the signatures do.
    const isOwnMember =
      at.trail.length <= 1 && difference.out === 'ordinary' && difference.in === 'ordinary';
    const isLoss = kind === 'memberLost' && at.trail.length === 0 && at.use === 'ordinary';
    if (names.some(isPromised) && (isOwnMember || isLoss)) use = 'ordinary';
    if (names.length > 0 && isLoss) direction = 'in';
    // Only those who can name a type give it arguments.
    const isArity = kind.startsWith('typeParameter') && at.trail.length === 1;
    if (isArity && unit.meaning === 'type' && names.length === 0 && !unit.isClass)
      use = rarer(use, 'longerWay');
    if (needsName(use) && (names.length === 0 || unit.isClass)) use = 'none';
    if (passesUnpromised(at.trail)) use = rarer(use, 'unpromised');
    return { use: kind === 'marked' ? 'newlyMarked' : use, direction };
  }

  /** How ordinary use passes the very part that differs. */
  passagesAt(unit: Unit, { at: { polarity, trail } }: Difference): Passage[] {
    const uses = this.usesOf(unit);
    return DIRECTIONS.flatMap((whole) => {
      const way = this.ways.get(unit)![whole];
      if (!way || uses[whole] !== 'ordinary' || way.calls >= NO_SIGNATURE) return [];
      const calls = Math.max(way.calls + callsIn(trail), 1);
      return directionsOfPart(whole, polarity).map((flow) => ({ whole, flow, calls }));
    });
  }

  /**
   * The shortest way sets the direction, and a longer one is less usual use.
   *
   *     function send(hooks: Hooks): void;                     // one call: taken in
   *     function extend(edit: (hooks: Hooks) => void): void;   // two: handed out, but rarely
   */
  private usesOf(unit: Unit): Effect {
    const ways = this.ways.get(unit)!;
    // Reading a constant or a field is no more ordinary than making one call.
    const lengthOf = (way?: Way): number =>
      way?.use === 'ordinary' ? Math.max(way.calls, 1) : Infinity;
    const shortest = Math.min(lengthOf(ways.out), lengthOf(ways.in));
    const useOf = (way?: Way): Use =>
      way?.use === 'ordinary' && lengthOf(way) > shortest ? 'longerWay' : (way?.use ?? 'none');
    return { out: useOf(ways.out), in: useOf(ways.in) };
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
      const routes = this.ways.get(at);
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

  private spread(roots: Unit[], directions: Direction[], use: Use, calls: number): void {
    const queue = roots.flatMap((unit) =>
      directions.map((direction): [Unit, Direction, Way] => [
        unit,
        direction,
        {
          use: this.exported.get(unit)!.some(isPromised) ? use : rarer(use, 'unpromised'),
          calls: calls + (this.isError(unit) ? THROW_AND_CATCH : 0),
          steps: 0,
          from: this.exported.get(unit)!.find(isPromised) ?? this.exported.get(unit)![0]!,
        },
      ]),
    );
    for (const [unit, asked, found] of queue) {
      const isSealed = this.isSealed(unit);
      const direction = unit.isClass || isSealed ? 'out' : asked;
      const way = { ...found };
      // Users pass back a sealed value, so it comes from the API by some other way.
      if (isSealed && !unit.isClass && asked === 'in') way.use = rarer(way.use, 'longerWay');
      if ([unit.before, unit.after].some(isUnpromised)) way.use = rarer(way.use, 'unpromised');
      const ways = remember(this.ways, unit, (): Partial<Record<Direction, Way>> => ({}));
      if (!isBetter(way, ways[direction])) continue;
      ways[direction] = way;
      for (const edge of unit.edges) {
        const { polarity, ignoresDirection, isInternal, trail } = edge.at;
        if (isInternal) continue;
        remember(this.parents, edge.unit, () => new Set<Unit>()).add(unit);
        const further = {
          use: rarer(
            way.use,
            passesUnpromised(trail) ? rarer(edge.at.use, 'unpromised') : edge.at.use,
          ),
          calls: way.calls + callsIn(trail),
          steps: way.steps + trail.length,
          parent: unit,
          direction,
          edge,
        };
        for (const next of directionsOfPart(ignoresDirection ? 'out' : direction, polarity))
          queue.push([edge.unit, next, further]);
      }
    }
  }

  /** Whether a class extends the language's `Error`. */
  private isError({ before }: Unit): boolean {
    const family = new Set(before.flags & ts.SymbolFlags.Class ? [before] : []);
    for (const symbol of family)
      for (const base of basesOf(this.pairing.checker, symbol))
        if (base.getSymbol()) family.add(base.symbol);
    return [...family].some((symbol) => symbol.name === 'Error' && isForeign(symbol));
  }

  private mentionedBy(units: Unit[]): Set<ts.Symbol> {
    const { pairing } = this;
    const symbols = new Set(units.map((unit) => unit.before));
    for (const symbol of symbols)
      for (const node of symbol.declarations?.filter((each) => pairing.isAffected(each)) ?? []) {
        const holder = isComponentSymbol(symbol) ? node.getSourceFile() : node;
        for (const mentioned of mentionedSymbols(pairing.checker, holder)) symbols.add(mentioned);
      }
    return symbols;
  }
}

const directionsOfPart = (whole: Direction, polarity: Polarity): Direction[] =>
  DIRECTIONS.filter((part) => polarity === 0 || (part === whole) === polarity > 0);

/** The units that have such a difference, or lead to one that has. */
export function leadingTo(units: Unit[], matters: (difference: Difference) => boolean): Set<Unit> {
  const parents = new Map<Unit, Unit[]>();
  for (const unit of units) for (const edge of unit.edges) append(parents, edge.unit, unit);
  const found = new Set(units.filter((unit) => unit.differences.some(matters)));
  for (const unit of found) for (const parent of parents.get(unit) ?? []) found.add(parent);
  return found;
}
