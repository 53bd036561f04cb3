import { ts } from 'ts-morph';
import { defined, membersOf } from '../compare/shapes';
import { type Checker, leastArguments, objectFlagsOf } from '../internals';

const { TypeFlags } = ts;
/** Fits wherever no plainer value can be written. */
export const ANYTHING = 'undefined as never';

const PRIMITIVES: [ts.TypeFlags, string][] = [
  [TypeFlags.String, "'text'"],
  [TypeFlags.Number, '1'],
  [TypeFlags.BigInt, '1n'],
  [TypeFlags.Boolean, 'true'],
  [TypeFlags.ESSymbol, 'Symbol()'],
  [TypeFlags.Null, 'null'],
  [TypeFlags.Undefined | TypeFlags.Void, 'undefined'],
  [TypeFlags.NonPrimitive, '{}'],
  [TypeFlags.Any | TypeFlags.Unknown, 'Symbol()'],
];
const BUILT_IN: Record<string, string> = {
  Date: 'new Date()',
  RegExp: '/text/',
  Error: 'new Error()',
  Map: 'new Map()',
  Set: 'new Set()',
  Uint8Array: 'new Uint8Array()',
  Request: "new Request('text')",
  Response: 'new Response()',
  Headers: 'new Headers()',
  URL: "new URL('file:///')",
};

export const asKey = (name: string): string =>
  /^[A-Za-z_$][\w$]*$/.test(name) ? name : JSON.stringify(name);

/** An expression of a type. It need not be right: the compiler tries whatever is built from it. */
export function sampleOf(checker: Checker, type: ts.Type, depth = 0): string {
  const inner = (part: ts.Type): string => sampleOf(checker, part, depth + 1);
  const primitive = PRIMITIVES.find(([flags]) => type.flags & flags)?.[1];
  if (primitive) return primitive;
  if (type.flags & TypeFlags.EnumLiteral && !type.isUnion())
    return type.isNumberLiteral() ? String(type.value) : ANYTHING;
  if (type.flags & TypeFlags.Literal)
    return checker.typeToString(type).replace(/^"([^'\\]*)"$/, "'$1'");
  if (depth > 3) return ANYTHING;
  if (type.isUnion())
    return type.types.some(({ flags }) => flags & TypeFlags.Void)
      ? 'undefined'
      : inner(membersOf(checker.getNonNullableType(type))[0]!);
  if (type.flags & TypeFlags.TypeParameter)
    return inner(type.getConstraint() ?? checker.getNumberType());
  if (!(type.flags & (TypeFlags.Object | TypeFlags.Intersection))) return ANYTHING;

  const parts =
    objectFlagsOf(type) & ts.ObjectFlags.Reference
      ? checker.getTypeArguments(type as ts.TypeReference)
      : [];
  if (checker.isArrayType(type)) return `[${inner(parts[0]!)}]`;
  if (checker.isTupleType(type)) return `[${parts.map(inner).join(', ')}]`;
  const name = (type.symbol as ts.Symbol | undefined)?.name ?? '';
  if (name === 'Promise' && parts[0]) return `Promise.resolve(${inner(parts[0])})`;
  if (Object.hasOwn(BUILT_IN, name)) return BUILT_IN[name]!;
  const [call] = type.getCallSignatures();
  if (call) return `() => ${asBody(inner(call.getReturnType()))}`;
  return objectOf(checker, type, depth) ?? ANYTHING;
}

export const asBody = (value: string): string =>
  value === 'undefined' ? '{}' : value.startsWith('{') ? `(${value})` : value;

/** A literal with a type's required properties, and with `given` set, or left out if undefined. */
export function objectOf(
  checker: Checker,
  type: ts.Type,
  depth: number,
  given?: [string, string | undefined],
): string | undefined {
  const required = checker
    .getPropertiesOfType(type)
    .filter(({ flags, name }) => !(flags & ts.SymbolFlags.Optional) && name !== given?.[0]);
  const isInstance = ((type.symbol as ts.Symbol | undefined)?.flags ?? 0) & ts.SymbolFlags.Class;
  if (
    isInstance ||
    required.length > (given ? 20 : 6) ||
    required.some(({ name }) => name.startsWith('__@'))
  )
    return undefined;
  const pairs = required.map(
    (property) =>
      `${asKey(property.name)}: ${sampleOf(checker, checker.getTypeOfSymbol(property), depth + 1)}`,
  );
  if (given?.[1] !== undefined) pairs.push(`${asKey(given[0])}: ${given[1]}`);
  return pairs.length > 0 ? `{ ${pairs.join(', ')} }` : '{}';
}

/** The least arguments that a call needs, with `given` at its position. */
export function argumentsOf(
  checker: Checker,
  signature: ts.Signature,
  given?: [number, string],
): string {
  const length = Math.max(leastArguments(signature), given ? given[0] + 1 : 0);
  const values = Array.from({ length }, (_, index) =>
    index === given?.[0]
      ? given[1]
      : sampleOf(checker, defined(checker, checker.getParameterType(signature, index))),
  );
  return `(${values.join(', ')})`;
}
