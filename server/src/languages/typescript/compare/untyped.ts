import { ts } from 'ts-morph';
import { type Checker, hasRestParameter } from '../internals';
import { isWritten } from '../parse';

// Types that the compiler or a framework made up, and that no author wrote.

/** `this.size = 0` in JavaScript, with no JSDoc: its type is a guess that nobody promised. */
export const isUntypedField = ({ declarations = [] }: ts.Symbol): boolean =>
  declarations.length > 0 &&
  declarations.every(
    (node) =>
      ts.isBinaryExpression(node) &&
      node.left.getText().startsWith('this.') &&
      !ts.getJSDocType(node),
  );

/** In `let { onclose } = $props()` with no type, nobody said that `onclose` is required. */
export function isUntypedProp(checker: Checker, prop: ts.Symbol): boolean {
  const node = prop.valueDeclaration;
  return (
    !!node &&
    ts.isPropertySignature(node) &&
    !isWritten(node.getSourceFile(), node.getStart()) &&
    !!(checker.getTypeOfSymbol(prop).flags & ts.TypeFlags.Any)
  );
}

/** What Vue makes of `type: Object`, `type: Array`, `type: Function` and `emits: ['open']`. */
export function isLoose(checker: Checker, type: ts.Type): boolean {
  const isAnything = (part?: ts.Type): boolean =>
    !!part && !!(part.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown));
  const [call] = type.getCallSignatures();
  if (call) return hasRestParameter(call) && isAnything(checker.getParameterType(call, 0));
  if (checker.isArrayType(type)) return isAnything(type.getNumberIndexType());
  return type.getSymbol()?.name === 'Function' || isAnything(type.getStringIndexType());
}

/** Vue builds it, and its `$` members only repeat the component's signature. */
export const isVueInstance = (type: ts.Type): boolean =>
  type.isIntersection() && !!type.getProperty('$props') && !!type.getProperty('$el');

const CONSTRUCTOR = /^\[?\s*(String|Number|Boolean|Object|Array|Function|Symbol|Date)\b/;

/**
 * Only Vue reads a prop's definition. What a change to it means shows in the component.
 *
 *     export const buttonProps = { size: { type: Number, default: 1 } };
 */
export function definesProp(node: ts.Node | undefined): boolean {
  const entriesOf = (value: ts.Node): ts.PropertyAssignment[] =>
    ts.isObjectLiteralExpression(value) ? value.properties.filter(ts.isPropertyAssignment) : [];
  const isType = ({ name, initializer }: ts.PropertyAssignment): boolean =>
    name.getText() === 'type' && CONSTRUCTOR.test(initializer.getText());
  return (
    !!node &&
    ts.isPropertyAssignment(node) &&
    entriesOf(node.parent).some(({ initializer }) => entriesOf(initializer).some(isType))
  );
}
