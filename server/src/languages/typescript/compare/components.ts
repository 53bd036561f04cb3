import { ts } from 'ts-morph';
import { isComponent } from '../../../support/file-kinds';
import { remember } from '../../../support/maps';
import { type Checker, ownSymbolOf } from '../internals';
import { pathOf } from '../parse';
import {
  unsure,
  type Difference,
  enter,
  type Position,
  reversed,
  type Role,
  START,
} from './difference';
import { compareObjects } from './objects';
import type { Pairing } from './pairing';
import { isObjectLike, membersOf } from './shapes';
import { isComponentSymbol, isForeign, resolveAlias } from './symbols';
import { pairTypeParameters } from './type-parameters';
import { compareUnlisted } from './unlisted';
import type { Comparer, Walk } from './walk';

/**
 * A component's signature is its props, events and slots. The rest of its type is the framework's.
 *
 *     let { label }: { label: string } = $props();   // users supply `label`, as they would an argument
 */
export function compareComponents(walk: Walk): void {
  const { checker, unit } = walk;
  const [before, after] = [unit.before, unit.after].map((each) => checker.getTypeOfSymbol(each));
  const isVue = pathOf(unit.after.valueDeclaration!)!.endsWith('.vue');
  compareBindings(walk);
  compareComponentTypes(walk, before!, after!, { ...START, isVue });
  compareUnlisted(walk);
}

/** What Vue's `defineComponent` gives in a script, also with slots added: `typeof Form & { new (): Slots }`. */
export function isDefinedComponent(type: ts.Type): boolean {
  const mark = (type.isIntersection() && type.getProperty('__isFragment')) || type.aliasSymbol;
  return !!mark && /^(Define(SetupFn)?Component|__isFragment)$/.test(mark.name) && isForeign(mark);
}

export const compareComponentTypes: Comparer = (walk, old, now, start) => {
  const { checker } = walk;
  const outer = pairGenerics(walk, old, now, start);
  const [olds, news] = [old, now].map((type) => partsOf(checker, type, outer.isVue));
  if (!olds!.prop !== !news!.prop) return walk.note('unresolved', outer);
  // A Vue slot is a function that users supply; a Svelte slot is the values that they are given.
  const places: [Role, Position][] = [
    ['prop', reversed(outer)],
    ['event', outer],
    ['slot', outer.isVue ? reversed(outer) : outer],
  ];
  const nothing = checker.getNonNullableType(checker.getUnknownType());
  const hasChildren = !outer.isVue && !!news!.prop?.getProperty('children');
  for (const [role, at] of places) {
    const [before = nothing, after = nothing] = [olds![role], news![role]];
    const { differences, edges } = walk.trial((trial) => {
      const place = {
        ...(role === 'slot' && hasUnnamedSlots(walk, after) ? unsure(at) : at),
        role,
      };
      if ([before, after].every((type) => isObjectLike(checker, type)))
        compareObjects(trial, before, after, place);
      else trial.compare(before, after, place);
    });
    walk.edges.push(...edges);
    walk.differences.push(
      ...differences.filter((each) => !(hasChildren && losesPlainSlot(checker, each))),
    );
  }
};

/** Vue's `<slot :name="name">`, or a render function that reads `slots`, may fill any slot. */
function hasUnnamedSlots({ checker, unit }: Walk, slots: ts.Type): boolean {
  const file = unit.after.valueDeclaration?.getSourceFile();
  if (!file?.fileName.endsWith('.vue')) return false;
  const takesAnyName = (part: ts.Type): boolean =>
    !!part.getSymbol() &&
    !isForeign(part.symbol) &&
    !!checker.getIndexInfoOfType(part, ts.IndexKind.String);
  return (
    (slots.isIntersection() ? slots.types : [slots]).some(takesAnyName) ||
    (slots.getProperties().length === 0 && /\bslots\b/.test(file.text))
  );
}

/** Svelte 5 gives the `children` snippet what a `<slot />` without values got. */
function losesPlainSlot(checker: Checker, { kind, at }: Difference): boolean {
  const { role, name, holder } = at.trail.at(-1) ?? {};
  if (kind !== 'removed' || role !== 'slot' || name !== 'default') return false;
  return checker.getTypeOfSymbol(holder!.getProperty(name)!).getProperties().length === 0;
}

/** A template never names type arguments, so only their bounds matter to it. */
function pairGenerics(walk: Walk, old: ts.Type, now: ts.Type, outer: Position): Position {
  const [olds = [], news = []] = [old, now].map(
    (type) => (type.getConstructSignatures()[0] ?? type.getCallSignatures()[0])?.typeParameters,
  );
  let at = outer;
  const { differences, edges } = walk.trial((trial) => {
    at = pairTypeParameters(trial, olds, news, outer);
  });
  walk.differences.push(...differences.filter(({ kind }) => !kind.startsWith('typeParameter')));
  walk.edges.push(...edges);
  return at;
}

/** Svelte 5 lists the props that are `$bindable()`, and so allow `bind:value`. */
function compareBindings(walk: Walk): void {
  const { checker, unit } = walk;
  const [olds, news] = [unit.before, unit.after].map((symbol) => {
    const list = checker.getTypeOfSymbol(symbol).getProperty('z_$$bindings');
    return list && checker.getTypeOfSymbol(list);
  });
  if (!olds || !news) return;
  for (const old of membersOf(olds))
    if (old.isStringLiteral() && old.value && !checker.isTypeAssignableTo(old, news))
      walk.note(
        'madeUnbindable',
        enter(START, { kind: 'property', name: old.value, role: 'prop' }),
      );
}

function partsOf(checker: Checker, type: ts.Type, isVue = false): Partial<Record<Role, ts.Type>> {
  const member = (holders: ts.Type[], ...names: string[]): ts.Type | undefined => {
    const found = holders.flatMap((holder) =>
      names.flatMap((name) => holder.getProperty(name) ?? []),
    );
    return found[0] && checker.getNonNullableType(checker.getTypeOfSymbol(found.at(-1)!));
  };
  const instances = type.getConstructSignatures().map((signature) => signature.getReturnType());
  if (instances.length > 0)
    return {
      prop: member(instances, '$props', '$$prop_def'),
      event: member(instances, '$$events_def'),
      slot: member(instances, '$slots', '$$slot_def'),
    };
  // Svelte 5 calls a component with `(internals, props)`, and Vue a generic one with `(props, context)`.
  const [call] = type.getCallSignatures();
  if (!call) return {};
  const [first, second] = [0, 1].map((at) =>
    checker.getNonNullableType(checker.getParameterType(call, at)),
  );
  return isVue ? { prop: first, slot: member([second!], 'slots') } : { prop: second };
}

const byType = new WeakMap<Pairing, Map<ts.Type, ts.Symbol>>();

/** The component, among those that the change can reach, whose type this is: `Root` in `{ Root }`. */
export function componentOf(pairing: Pairing, type: ts.Type): ts.Symbol | undefined {
  const { checker, both } = pairing;
  return remember(byType, pairing, () => {
    const symbols = both.program
      .getSourceFiles()
      .filter(({ fileName }) => isComponent(fileName))
      .flatMap((file) => ownSymbolOf(file)?.exports?.get(ts.InternalSymbolName.Default) ?? [])
      .map((symbol) => resolveAlias(checker, symbol))
      .filter(
        (symbol) => isComponentSymbol(symbol) && pairing.isAffected(symbol.valueDeclaration!),
      );
    return new Map(symbols.map((symbol) => [checker.getTypeOfSymbol(symbol), symbol]));
  }).get(type);
}
