import { ts } from 'ts-morph';
import { append, remember } from '../../../support/maps';
import { BREAKING, COMPATIBLE, type Level, NONE, RISKY, RISKY_IF_NAMED } from '../../api';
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
import type { Export } from './exports';
import { libraryBuilt } from './handles';
import { isCatalogue, isKeptHook, isNamedPrivate, isOptions } from './natures';
import type { Pairing } from './pairing';
import { isComponentSymbol, mentionedSymbols } from './symbols';

/** The way from an export to a unit: at the export itself, or by an edge of another unit. */
type Way = {
  /** The worst that a difference can be along it. */
  cap: Level;
  /** Calls and callbacks on the way, and then all its steps: fewer is more ordinary. */
  calls: number;
  steps: number;
  /** It ends by reading settings, as in `client.options`. */
  isReadBack?: boolean;
  /** It starts at a constant like `DEFAULT_CONFIG`, and makes no call. */
  isInDefaults?: boolean;
  /** It passes through something that users supply. */
  isThroughInput?: boolean;
} & ({ from: Export } | { parent: Unit; direction: Direction; edge: Edge });

export interface Passage {
  /** The direction of the unit, and of the part. */
  whole: Direction;
  flow: Direction;
  calls: number;
  isReadBack: boolean;
  isInDefaults: boolean;
  isThroughInput: boolean;
}

const DIRECTIONS: Direction[] = ['out', 'in'];
/** The calls that an exported type which no signature uses counts for: any real way is shorter. */
const NO_SIGNATURE = 1000;
/** Users get an error from a call that fails, in a handler: as far away as a callback's argument. */
const THROW_AND_CATCH = 2;
/** Users pass options far more often than they read them from `client.options` or `defaults`. */
const READING_BACK = 2;
const SETTINGS = /(defaults|options|opts|config|settings)$/i;

/** Using a component is a call, whose arguments are the props. */
const callsIn = (trail: readonly Step[]): number =>
  trail.filter((step) => isCall(step) || step.role).length;

const isInput = ({ kind, role }: Step): boolean => kind === 'parameter' || !!role;

/** Users write an optional callback for the API to call, and seldom call it themselves. */
export const isInHook = ([member, call]: readonly Step[]): boolean =>
  member?.kind === 'property' &&
  call?.kind === 'call' &&
  !!(member.before as ts.PropertySignature | undefined)?.questionToken;

const isBetter = (way: Way, known?: Way): boolean =>
  !known || (way.cap - known.cap || known.calls - way.calls || known.steps - way.steps) > 0;

/** Which way each type passes through a set of exports, and so what its differences mean. */
export class Flows {
  private readonly ways = new Map<Unit, Partial<Record<Direction, Way>>>();
  private readonly exported = new Map<Unit, Export[]>();
  /** Users pass these back, and do not build them. */
  private handles = new Set<Unit>();
  private readonly parents = new Map<Unit, Set<Unit>>();

  constructor(
    private readonly pairing: Pairing,
    exports: Export[],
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
    this.spread(handedOut, ['out'], BREAKING, 0);
    this.handles = libraryBuilt(
      pairing.checker,
      this.units(),
      (unit, direction) => this.ways.get(unit)![direction]?.cap === BREAKING,
    );
    if (this.handles.size > 0) {
      this.ways.clear();
      this.spread(handedOut, ['out'], BREAKING, 0);
    }

    const unused = roots.filter((unit) => !this.ways.has(unit));
    const mentioned = unused.length > 0 ? this.mentionedBy(handedOut) : new Set<ts.Symbol>();
    // Signatures that use a type only through `Partial`, or as a plain `string`, show for
    // themselves what its change does. What is left is the less usual use of the type as such.
    this.spread(
      unused.filter((unit) => mentioned.has(unit.before)),
      DIRECTIONS,
      RISKY,
      NO_SIGNATURE,
    );
    this.spread(
      unused.filter((unit) => !mentioned.has(unit.before)),
      DIRECTIONS,
      BREAKING,
      NO_SIGNATURE,
    );
  }

  units(): Unit[] {
    return [...this.ways.keys()];
  }

  /** The level of a difference, and the way in which it hurts most. */
  judge(unit: Unit, difference: Difference): { level: Level; direction: Direction } {
    const caps = this.capsOf(unit);
    const ways = this.ways.get(unit)!;
    if (caps.in === BREAKING && isInHook(difference.at.trail)) caps.out = Math.min(caps.out, RISKY);
    const [out, taken] = [Math.min(difference.out, caps.out), Math.min(difference.in, caps.in)];
    const isTakenFirst = taken === out && !!ways.in && !(ways.out && isBetter(ways.out, ways.in));
    const direction = taken > out || isTakenFirst ? 'in' : 'out';
    const isNamed = unit.meaning === 'type' && this.exported.has(unit);
    const { kind, at } = difference;
    const isOwnMember =
      at.trail.length <= 1 && Math.min(difference.out, difference.in) === BREAKING;
    const isLoss = kind === 'memberLost' && at.trail.length === 0 && at.cap === BREAKING;
    if (isNamed && (isOwnMember || isLoss))
      return { level: BREAKING, direction: isLoss ? 'in' : direction };
    // Only those who can name a type give it arguments.
    const isArity = kind.startsWith('typeParameter') && at.trail.length === 1;
    const isKeptAway =
      unit.meaning === 'type' &&
      ((isArity && !isNamed && !unit.isClass) ||
        (kind !== 'removed' && isNamedPrivate(unit.before)));
    const isUnusual = isKeptAway || this.growsCatalogue(unit, difference);
    const level = Math.min(Math.max(out, taken), isUnusual ? RISKY : BREAKING);
    if (level !== RISKY_IF_NAMED) return { level, direction };
    return { level: isNamed && !unit.isClass ? RISKY : COMPATIBLE, direction };
  }

  /** One more entry in a long union or table that no signature uses. */
  private growsCatalogue(unit: Unit, { kind, at: { trail }, isMoreOfAKind }: Difference): boolean {
    return (
      (kind === 'requiredProperty' ? trail.length === 1 : !!isMoreOfAKind && trail.length === 0) &&
      Object.values(this.ways.get(unit)!).every(({ calls }) => calls >= NO_SIGNATURE) &&
      isCatalogue(this.pairing.checker.getDeclaredTypeOfSymbol(unit.before))
    );
  }

  /** How ordinary use passes the very part that differs. */
  passagesAt(unit: Unit, { at: { polarity, trail } }: Difference): Passage[] {
    const caps = this.capsOf(unit);
    return DIRECTIONS.flatMap((whole) => {
      const way = this.ways.get(unit)![whole];
      if (!way || caps[whole] < BREAKING || way.calls >= NO_SIGNATURE) return [];
      const calls = Math.max(way.calls + callsIn(trail), 1);
      const isReadBack =
        (!!way.isReadBack && !trail.some(isCall)) || readsSettings(unit, trail.slice(0, -1));
      const isThroughInput = !!way.isThroughInput || whole === 'in' || trail.some(isInput);
      return directionsOfPart(whole, polarity).map((flow) => ({
        whole,
        flow,
        calls,
        isReadBack,
        isInDefaults: !!way.isInDefaults && !trail.some(isCall),
        isThroughInput,
      }));
    });
  }

  /**
   * The shortest way sets the direction, and what breaks only along a longer one is risky.
   *
   *     function send(hooks: Hooks): void;                     // one call: taken in
   *     function extend(edit: (hooks: Hooks) => void): void;   // two: handed out, but rarely
   */
  private capsOf(unit: Unit): Effect {
    const ways = this.ways.get(unit)!;
    // Reading a constant or a field is no more ordinary than making one call.
    const lengthOf = (way?: Way): number =>
      way?.cap === BREAKING ? Math.max(way.calls, 1) : Infinity;
    const shortest = Math.min(lengthOf(ways.out), lengthOf(ways.in));
    const capOf = (way?: Way): Level =>
      Math.min(way?.cap ?? NONE, lengthOf(way) > shortest ? RISKY : BREAKING);
    return { out: capOf(ways.out), in: capOf(ways.in) };
  }

  isExported(unit: Unit): boolean {
    return this.exported.has(unit);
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

  private spread(roots: Unit[], directions: Direction[], cap: Level, calls: number): void {
    const queue = roots.flatMap((unit) =>
      directions.map((direction): [Unit, Direction, Way] => [
        unit,
        direction,
        {
          cap: this.exported.get(unit)!.every(isInPrivateSubpath) ? RISKY : cap,
          calls: calls + (this.isError(unit) ? THROW_AND_CATCH : 0),
          steps: 0,
          isInDefaults: isDefaults(unit),
          from: this.exported.get(unit)![0]!,
        },
      ]),
    );
    for (const [unit, asked, found] of queue) {
      const direction = unit.isClass ? 'out' : asked;
      const way = this.weigh(unit, direction, found);
      const ways = remember(this.ways, unit, (): Partial<Record<Direction, Way>> => ({}));
      if (!isBetter(way, ways[direction])) continue;
      ways[direction] = way;
      for (const edge of unit.edges) {
        const { polarity, ignoresDirection, isInternal, trail } = edge.at;
        if (isInternal) continue;
        remember(this.parents, edge.unit, () => new Set<Unit>()).add(unit);
        const further = {
          cap: Math.min(way.cap, edge.at.cap),
          calls: way.calls + callsIn(trail),
          steps: way.steps + trail.length,
          isInDefaults: way.isInDefaults && !trail.some(isCall),
          isThroughInput: way.isThroughInput || direction === 'in' || trail.some(isInput),
          parent: unit,
          direction,
          edge,
        };
        for (const next of directionsOfPart(ignoresDirection ? 'out' : direction, polarity))
          queue.push([edge.unit, next, further]);
      }
    }
  }

  /** Building what the library makes is unusual, and so is reading options back. */
  private weigh(unit: Unit, direction: Direction, way: Way): Way {
    if (direction === 'in')
      return this.handles.has(unit) ? { ...way, cap: Math.min(way.cap, RISKY) } : way;
    if (unit.meaning !== 'type' || unit.isClass) return way;
    const type = this.pairing.checker.getDeclaredTypeOfSymbol(unit.before);
    const isReadBack =
      ('edge' in way &&
        (readsSettings(way.parent, way.edge.at.trail) ||
          isDefinition(way.parent, way.edge) ||
          isKeptHook(type, way.edge.at.trail))) ||
      (way.calls === 0 && isOptions(type));
    return isReadBack ? { ...way, isReadBack, calls: Math.max(way.calls + 1, READING_BACK) } : way;
  }

  private isError({ before }: Unit): boolean {
    if (!(before.flags & ts.SymbolFlags.Class)) return false;
    const instance = this.pairing.checker.getDeclaredTypeOfSymbol(before);
    return ['message', 'stack'].every((name) => instance.getProperty(name));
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

/** `pkg/internal` is there for the package's other entry points, and its name says so. */
const isInPrivateSubpath = ({ exposure }: Export): boolean =>
  /\/_*(internals?|private)(\/|$)/.test(exposure.entry?.subpath ?? '');

/** `defineConfig(config: Config): Config` only lends its argument a type. */
const isDefinition = ({ before, edges }: Unit, { unit, at }: Edge): boolean =>
  /^define([A-Z]|$)/.test(before.name) &&
  at.trail.at(-1)?.kind === 'return' &&
  edges.some((other) => other.unit === unit && other.at.polarity !== at.polarity);

const isDefaults = ({ meaning, before }: Unit): boolean =>
  meaning === 'value' && SETTINGS.test(before.name);

/** Whether the way ends in a field, an argument or a constant that is named like `options` or `DEFAULT_CONFIG`. */
function readsSettings(unit: Unit, trail: readonly Step[]): boolean {
  const call = trail.findLastIndex(isCall);
  const fields = trail
    .slice(call + 1)
    .filter(({ kind }) => kind === 'property' || kind === 'parameter');
  return fields.some(({ name }) => SETTINGS.test(name ?? '')) || (call < 0 && isDefaults(unit));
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
