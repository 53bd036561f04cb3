import { ts } from 'ts-morph';

// Everything that is asked of the compiler beyond its declared API. The compiler is bundled at one
// version, and internals.test.ts fails if any of this moves.

/** Replaces each of `sources` by the type at its position in `targets`. */
export interface Substitution {
  sources: readonly ts.Type[];
  targets: readonly ts.Type[];
}

export interface Checker extends ts.TypeChecker {
  getUnionType(types: ts.Type[]): ts.Type;
  /** The type that the argument at this position must have, rest parameters included. */
  getParameterType(signature: ts.Signature, position: number): ts.Type;
  getTypeOnlyAliasDeclaration(symbol: ts.Symbol): ts.Declaration | undefined;
  /** Follows `export =` and `module.exports =`. */
  resolveExternalModuleSymbol(module: ts.Symbol): ts.Symbol;
  getLocalTypeParametersOfClassOrInterfaceOrTypeAlias(symbol: ts.Symbol): ts.Type[] | undefined;
}

const ARRAY_MAPPER = 1;
const READONLY_CHECK_FLAG = 8;
const REST_SIGNATURE_FLAG = 1;
const UNTYPED_JS_SIGNATURE_FLAG = 32;

const peek = <Shape>(value: object): Shape => value as Shape;

/**
 * The API has no call that fills in a type's parameters. But it does so for a signature's type
 * arguments, so the type is passed off as the type parameter of a made-up signature.
 */
function applyMapper(checker: Checker, type: ts.Type, mapper: unknown): ts.Type {
  const carrier = peek<ts.Signature>({ typeParameters: [type], mapper });
  return checker.getTypeArgumentsForResolvedSignature(carrier)?.[0] ?? type;
}

/** `T[]` with `T` replaced by `string` gives `string[]`. */
export const instantiate = (
  checker: Checker,
  type: ts.Type,
  substitution: Substitution,
): ts.Type =>
  substitution.sources.length === 0
    ? type
    : applyMapper(checker, type, { kind: ARRAY_MAPPER, ...substitution });

/** A part of a conditional or mapped type. Of `Boxed<U>`, the node `T[]` in `Boxed<T>` is `U[]`. */
export const partOf = (checker: Checker, whole: ts.Type, node: ts.TypeNode): ts.Type =>
  applyMapper(checker, checker.getTypeFromTypeNode(node), peek<{ mapper?: unknown }>(whole).mapper);

/** A type that is written in a signature. In `get(): T` of a `Box<string>`, the node `T` is `string`. */
export function partOfSignature(
  checker: Checker,
  signature: ts.Signature,
  node: ts.TypeNode,
): ts.Type {
  const { target, mapper } = peek<{ target?: ts.Signature; mapper?: unknown }>(signature);
  return target
    ? applyMapper(checker, partOfSignature(checker, target, node), mapper)
    : checker.getTypeFromTypeNode(node);
}

export const mappedNodeOf = (type: ts.Type): ts.MappedTypeNode | undefined =>
  objectFlagsOf(type) & ts.ObjectFlags.Mapped
    ? peek<{ declaration: ts.MappedTypeNode }>(type).declaration
    : undefined;

/** The `K` of `{ [K in …]: … }`, as this instance of the mapped type has it. */
export const keyParameterOf = (checker: Checker, mapped: ts.Type): ts.Type =>
  peek<{ typeParameter?: ts.Type }>(mapped).typeParameter ??
  checker.getDeclaredTypeOfSymbol(ownSymbolOf(mappedNodeOf(mapped)!.typeParameter)!);

export const objectFlagsOf = (type: ts.Type): ts.ObjectFlags =>
  type.flags & ts.TypeFlags.Object ? (type as ts.ObjectType).objectFlags : ts.ObjectFlags.None;

export const idOf = (type: ts.Type): number => peek<{ id: number }>(type).id;

/** The `any` that stands for a name which could not be resolved. */
export const isUnresolved = (type: ts.Type): boolean =>
  (type.flags & ts.TypeFlags.Any) !== 0 &&
  /^(error|unresolved)$/.test(peek<{ intrinsicName: string }>(type).intrinsicName);

/** The members of a union as it was written, with named unions in it not yet flattened. */
export function writtenMembers(union: ts.UnionType): readonly ts.Type[] {
  const { origin } = peek<{ origin?: ts.Type }>(union);
  return origin?.isUnion() ? origin.types : union.types;
}

export const leastArguments = (signature: ts.Signature): number =>
  peek<{ flags: number }>(signature).flags & UNTYPED_JS_SIGNATURE_FLAG
    ? 0
    : peek<{ minArgumentCount: number }>(signature).minArgumentCount;

export const hasRestParameter = (signature: ts.Signature): boolean =>
  (peek<{ flags: number }>(signature).flags & REST_SIGNATURE_FLAG) !== 0;

/** For the properties that mapped types and `as const` make; undefined for declared ones. */
export function isMadeReadonly(property: ts.Symbol): boolean | undefined {
  const flags = peek<{ links?: { checkFlags: number; mappedType?: unknown } }>(property).links;
  if (flags && flags.checkFlags & READONLY_CHECK_FLAG) return true;
  return flags?.mappedType ? false : undefined;
}

/** The symbol of this one declaration, before it is merged with others of its name. */
export const ownSymbolOf = (node: ts.Node): ts.Symbol | undefined =>
  peek<{ symbol?: ts.Symbol }>(node).symbol;

export const localsOf = (file: ts.SourceFile): ts.SymbolTable | undefined =>
  peek<{ locals?: ts.SymbolTable }>(file).locals;

export const jsDocOf = (node: ts.Node): ts.JSDoc[] =>
  peek<{ jsDoc?: ts.JSDoc[] }>(node).jsDoc ?? [];

export const syntaxErrorsOf = (file: ts.SourceFile): ts.DiagnosticWithLocation[] =>
  peek<{ parseDiagnostics: ts.DiagnosticWithLocation[] }>(file).parseDiagnostics;

/** Type errors in some statements of a file, without checking the rest of it. */
export const errorsIn = (
  program: ts.Program,
  file: ts.SourceFile,
  nodes: ts.Node[],
): readonly ts.Diagnostic[] =>
  peek<{
    getSemanticDiagnostics(
      file: ts.SourceFile,
      token: undefined,
      nodes: ts.Node[],
    ): ts.Diagnostic[];
  }>(program).getSemanticDiagnostics(file, undefined, nodes);

/** A type parameter's constraint as declared. The declared API gives only its widest bound. */
export function constraintOf(checker: Checker, parameter: ts.Type): ts.Type | undefined {
  const declared = parameter.symbol.declarations
    ?.filter(ts.isTypeParameterDeclaration)
    .map(ts.getEffectiveConstraintOfTypeParameter)
    .find((node) => node !== undefined);
  if (!declared) return undefined;
  // An inherited method has a copy of the parameter, and maybe a copy of that copy.
  const { target, mapper } = peek<{ target?: ts.Type; mapper?: unknown }>(parameter);
  const original = target ? constraintOf(checker, target) : checker.getTypeFromTypeNode(declared);
  return original && target ? applyMapper(checker, original, mapper) : original;
}
