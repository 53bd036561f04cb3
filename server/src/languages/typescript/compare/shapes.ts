import { ts } from 'ts-morph';
import { type Checker, mappedNodeOf, objectFlagsOf, partOf, writtenMembers } from '../internals';

const { SymbolFlags, TypeFlags } = ts;
const COMPUTED = TypeFlags.Conditional | TypeFlags.IndexedAccess | TypeFlags.Index;

export const membersOf = (type: ts.Type): readonly ts.Type[] =>
  type.isUnion() ? type.types : [type];

export const mayBeUndefined = (type: ts.Type): boolean =>
  membersOf(type).some(
    ({ flags }) => flags & (TypeFlags.Undefined | TypeFlags.Any | TypeFlags.Unknown),
  );

/** Without the `undefined` that being optional adds. */
export function defined(checker: Checker, type: ts.Type): ts.Type {
  if (!type.isUnion() || !mayBeUndefined(type)) return type;
  return checker.getUnionType(
    writtenMembers(type).filter(({ flags }) => !(flags & TypeFlags.Undefined)),
  );
}

export const isObjectLike = (checker: Checker, type: ts.Type): boolean =>
  type.isIntersection()
    ? type.types.every((part) => isObjectLike(checker, part))
    : (type.flags & TypeFlags.Object) !== 0 && !isDeferred(checker, type);

/** A symbol-keyed property's name holds an id that differs between the sides. */
export const propertyKey = ({ escapedName, name }: ts.Symbol): string =>
  String(escapedName).startsWith('__@') ? `[${String(escapedName).split('@')[1]}]` : name;

/** A type that the compiler can work out only once its type arguments are known. */
export function isDeferred(checker: Checker, type: ts.Type): boolean {
  if (type.flags & COMPUTED) return true;
  if (type.flags & (TypeFlags.TemplateLiteral | TypeFlags.StringMapping))
    return isOpen(checker, type);
  const keys = mappedNodeOf(type)?.typeParameter.constraint;
  return keys !== undefined && isOpen(checker, partOf(checker, type, keys));
}

function isOpen(checker: Checker, type: ts.Type): boolean {
  if (type.flags & (COMPUTED | TypeFlags.TypeParameter | TypeFlags.Substitution)) return true;
  return operandsOf(type).some((part) => isOpen(checker, part));
}

export function operandsOf(type: ts.Type): readonly ts.Type[] {
  if (type.flags & (TypeFlags.UnionOrIntersection | TypeFlags.TemplateLiteral))
    return (type as ts.UnionType).types;
  if (type.flags & (TypeFlags.StringMapping | TypeFlags.Index))
    return [(type as ts.IndexType).type];
  if (!(type.flags & TypeFlags.IndexedAccess)) return [];
  const { objectType, indexType } = type as ts.IndexedAccessType;
  return [objectType, indexType];
}

/** The alias that a type goes by, and the class, interface or enum that it is. */
export function typeSymbolsOf(type: ts.Type): ts.Symbol[] {
  const symbol = type.symbol as ts.Symbol | undefined;
  const isDeclared =
    objectFlagsOf(type) & (ts.ObjectFlags.ClassOrInterface | ts.ObjectFlags.Reference) ||
    (type.flags & ts.TypeFlags.EnumLike && symbol && symbol.flags & SymbolFlags.Enum);
  // A class that a function makes has that function's type parameters too, so it is opened.
  const isLocal = (type as Partial<ts.TypeReference>).target?.outerTypeParameters?.length;
  const isNameless = symbol?.name === (ts.InternalSymbolName.Class as string);
  return [type.aliasSymbol, isDeclared && !isLocal && !isNameless ? symbol : undefined].filter(
    (found) => !!found,
  );
}

/** The arguments of a type, as the use of `symbol` that it is. */
export function typeArgumentsOf(
  checker: Checker,
  type: ts.Type,
  symbol: ts.Symbol,
): readonly ts.Type[] {
  if (type.aliasSymbol === symbol) return type.aliasTypeArguments ?? [];
  if (!(objectFlagsOf(type) & ts.ObjectFlags.Reference)) return [];
  const { outerTypeParameters = [], typeParameters = [] } = (type as ts.TypeReference).target;
  return checker
    .getTypeArguments(type as ts.TypeReference)
    .slice(outerTypeParameters.length, typeParameters.length);
}

/** What a class or an interface extends or implements. */
export const basesOf = (checker: ts.TypeChecker, symbol?: ts.Symbol): ts.Type[] =>
  (symbol?.declarations ?? [])
    .filter((node) => ts.isClassLike(node) || ts.isInterfaceDeclaration(node))
    .flatMap(({ heritageClauses }) => [...(heritageClauses ?? [])])
    .flatMap(({ types }) => types.map((node) => checker.getTypeAtLocation(node)));
