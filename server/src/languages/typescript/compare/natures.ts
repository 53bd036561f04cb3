import { ts } from 'ts-morph';
import { type Checker, hasRestParameter, isUnresolved } from '../internals';
import { isWritten } from '../parse';
import type { Step } from './difference';
import { membersOf } from './shapes';

// What a type's members say about who builds it: the library, or its users.

const SERVICE_FUNCTIONS = 10;
const CONTEXT_MEMBERS = 4;
const CONTEXT_LIVE_MEMBERS = 2;
const CATALOGUE_ENTRIES = 12;
const CONTEXT_NAME = /(Context|Ctx|Instance|Api|API)$/;
/** They have methods, and still are plain data. */
const VALUES = /^(Date|RegExp|(Readonly)?(Map|Set)|\w*Array|Buffer)$/;

const isOptional = ({ flags }: ts.Symbol): boolean => !!(flags & ts.SymbolFlags.Optional);
const isFunction = (type: ts.Type): boolean => type.getCallSignatures().length > 0;
const isObject = ({ flags }: ts.Type): boolean =>
  !!(flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection));

const requiredTypes = (checker: Checker, type: ts.Type): ts.Type[] =>
  type
    .getProperties()
    .filter((member) => !isOptional(member))
    .map((member) => checker.getTypeOfSymbol(member));

/** Its properties are mostly optional. */
export function isOptions(type: ts.Type): boolean {
  const members = type.getProperties();
  return members.filter(isOptional).length * 2 > members.length;
}

/** A list of all drivers or locales: users pick an entry from it, and do not write all of them out. */
export const isCatalogue = (type: ts.Type): boolean =>
  (type.isUnion() ? type.types : type.getProperties().filter((member) => !isOptional(member)))
    .length >= CATALOGUE_ENTRIES;

/** A `Server` with thirty methods, which nobody writes by hand. */
export const isService = (checker: Checker, type: ts.Type): boolean =>
  isObject(type) && requiredTypes(checker, type).filter(isFunction).length >= SERVICE_FUNCTIONS;

/**
 * It holds both behaviour and state. Users write records, which lack the one, and plug-ins, which
 * lack the other. Where its name says what it is, some behaviour is enough.
 *
 *     interface Event { request: Request; headers: Headers; path: string; locals: Locals }
 */
export function isContext(checker: Checker, type: ts.Type): boolean {
  if (!isObject(type) || isOptions(type)) return false;
  const members = requiredTypes(checker, type);
  const isState = (part: ts.Type): boolean =>
    isUnresolved(part) || (isObject(part) && !isFunction(part));
  const isLive = (part: ts.Type): boolean =>
    isUnresolved(part) ||
    isFunction(part) ||
    (part.flags === ts.TypeFlags.Object &&
      !checker.isTupleType(part) &&
      !VALUES.test(part.getSymbol()?.name ?? '') &&
      requiredTypes(checker, part).some(isFunction));
  const count = (holds: (part: ts.Type) => boolean): number =>
    members.filter((member) => membersOf(member).some(holds)).length;
  if (CONTEXT_NAME.test((type.aliasSymbol ?? type.getSymbol())?.name ?? ''))
    return count(isLive) > 0;
  const functions = count(isFunction);
  const fields = members.length - functions;
  // A plug-in has a `name` beside its functions, and seldom more.
  const hasState =
    count(isState) > 0 || fields >= (functions >= CONTEXT_MEMBERS ? 2 : CONTEXT_MEMBERS);
  return members.length >= CONTEXT_MEMBERS && hasState && count(isLive) >= CONTEXT_LIVE_MEMBERS;
}

/** On an instance, `_cache`, `cache_` and `[kCache]` ask users to keep away. In data, `_id` does not. */
export function isDiscouraged(checker: Checker, holder: ts.Type, member: ts.Symbol): boolean {
  const node = member.valueDeclaration;
  const key = node && ts.getNameOfDeclaration(node);
  const isHidden = String(member.escapedName).startsWith('__@')
    ? !key?.getText().includes('Symbol.')
    : /^_|_$/.test(member.name);
  return (
    !!node &&
    isHidden &&
    (/^__.+__$/.test(member.name) ||
      ts.isClassElement(node) ||
      isService(checker, holder) ||
      isContext(checker, holder))
  );
}

/** `listeners: Listener[]` on an instance: users add to it, and the library makes the calls. */
export function isCallbackList(checker: Checker, member: ts.Symbol): boolean {
  const type = checker.getNonNullableType(checker.getTypeOfSymbol(member));
  const isList = /^(Readonly)?(Array|Set|Map)$/.test(type.getSymbol()?.name ?? '');
  const entry = isList ? checker.getTypeArguments(type as ts.TypeReference).at(-1) : undefined;
  return (
    !!member.valueDeclaration &&
    ts.isClassElement(member.valueDeclaration) &&
    !!entry &&
    isFunction(entry)
  );
}

/** `cache.load`, which may be unset, or one of `hooks.before`: users supply it, and the library calls it. */
export function isKeptHook(type: ts.Type, trail: readonly Step[]): boolean {
  const { kind, before: field } = trail.at(-1) ?? {};
  const mayBeUnset =
    !!field &&
    ts.isPropertyDeclaration(field) &&
    (!!field.questionToken || /\|\s*(null|undefined)$/.test(field.type?.getText() ?? ''));
  return (
    isFunction(type) && (mayBeUnset || (kind === 'element' && trail.at(-2)?.kind === 'property'))
  );
}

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

/** `(node: Element) => cleanup`: a framework calls it, and takes `undefined` for no cleanup. */
export function isAttachment(checker: Checker, signature: ts.Signature): boolean {
  const [cleanup] = checker.getNonNullableType(signature.getReturnType()).getCallSignatures();
  return (
    signature.parameters.length === 1 &&
    cleanup?.parameters.length === 0 &&
    !!(cleanup.getReturnType().flags & ts.TypeFlags.Void) &&
    !!checker.getApparentType(checker.getParameterType(signature, 0)).getProperty('tagName')
  );
}

/** It is exported so that the declarations compile, and its name asks users to keep away. */
export const isNamedPrivate = ({ name }: ts.Symbol): boolean =>
  /^(_|Internal[A-Z]|Private\w*(Context|State|Options|Props)$)|[a-z](Private|Internals?)$/.test(
    name,
  );

/** What Vue makes of `type: Object`, `type: Array`, `type: Function` and `emits: ['open']`. */
export function isLoose(checker: Checker, type: ts.Type): boolean {
  const isAnything = (part?: ts.Type): boolean =>
    !!part && !!(part.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown));
  const [call] = type.getCallSignatures();
  if (call) return hasRestParameter(call) && isAnything(checker.getParameterType(call, 0));
  if (checker.isArrayType(type)) return isAnything(type.getNumberIndexType());
  return type.getSymbol()?.name === 'Function' || isAnything(type.getStringIndexType());
}

/** A member of what a function returns, as `ReturnType<typeof createClient>` shows it. */
export const isReturned = ({ valueDeclaration: node }: ts.Symbol): boolean =>
  !!node && ts.isObjectLiteralExpression(node.parent) && ts.isReturnStatement(node.parent.parent);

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
