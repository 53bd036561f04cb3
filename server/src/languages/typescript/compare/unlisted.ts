import { ts } from 'ts-morph';
import { isUnresolved } from '../internals';
import { nodesIn } from '../outline/statements';
import { bothDirections, unsure, enter, START } from './difference';
import { compareObjects } from './objects';
import type { Walk } from './walk';

const SVELTE_PROPS = '$$ComponentProps';
/** What the frameworks' tools call the types that a component writes in place. */
const GENERATED = ['__VLS_Props', '__VLS_Emit', '__VLS_Slots', SVELTE_PROPS];

type Declaration = ts.HasType & { type: ts.TypeNode };

/**
 * A component's type lists no props, events or slots where theirs cannot be found, and no events
 * where one is generic. Those are compared as they are written.
 *
 *     defineProps<ButtonProps & { size: number }>();   // `ButtonProps` is not installed
 */
export function compareUnlisted(walk: Walk): void {
  const { checker, unit } = walk;
  const [olds, news] = [unit.before, unit.after].map(declaredTypesOf);
  for (const [name, old] of olds!) {
    const before = checker.getTypeFromTypeNode(old.type);
    const isGeneric = before.getCallSignatures().some(({ typeParameters }) => typeParameters);
    if (!isGeneric && !isUnresolved(before)) continue;
    const now = news!.get(name);
    const at = enter(unsure(bothDirections(START)), {
      kind: 'argument',
      index: 0,
      before: old,
      after: now,
    });
    const after = now && checker.getTypeFromTypeNode(now.type);
    const written = walk.trial((trial) => {
      if (!after) trial.note('unresolved', at);
      else if (isGeneric) compareObjects(trial, before, after, at);
      else trial.compare(before, after, at);
    });
    walk.edges.push(...written.edges);
    if (written.differences.length > 0) walk.note(isGeneric ? 'undecided' : 'unresolved', START);
  }
}

/** The types in Vue's `defineProps`, `defineEmits` and `defineSlots`, and that of Svelte's `$props()`. */
function declaredTypesOf({ valueDeclaration }: ts.Symbol): Map<string, Declaration> {
  const found = new Map<string, Declaration>();
  for (const node of nodesIn(valueDeclaration!.getSourceFile()))
    if (ts.isTypeAliasDeclaration(node) && GENERATED.includes(node.name.text))
      found.set(node.name.text, node);
    else if (
      ts.isVariableDeclaration(node) &&
      node.type &&
      node.initializer?.getText() === '$props()' &&
      !found.has(SVELTE_PROPS)
    )
      found.set(SVELTE_PROPS, node as Declaration);
  return found;
}
