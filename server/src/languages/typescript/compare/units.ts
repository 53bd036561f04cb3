import { ts } from 'ts-morph';
import { ownSymbolOf } from '../internals';
import { compareComponents } from './components';
import { enter, type Position, START, type Unit } from './difference';
import { dispatch } from './dispatch';
import { marksOf, newMark } from './marks';
import type { Pairing } from './pairing';
import { isComponentSymbol, isEnum, isInternal } from './symbols';
import { pairTypeParameters } from './type-parameters';
import { Walk } from './walk';

const { SymbolFlags } = ts;

/** Compares every unit, and those that they lead to. */
export function compareUnits(pairing: Pairing): void {
  for (const unit of pairing.units) {
    pairing.both.sides.checkpoint();
    const walk = new Walk(pairing, unit, dispatch);
    if ([unit.before, unit.after].every(isComponentSymbol)) compareComponents(walk);
    else if (unit.meaning === 'value') compareValues(walk, unit);
    else if ([unit.before, unit.after].every(isEnum)) compareEnums(walk, unit);
    else compareTypes(walk, unit);
    const mark = newMark(marksOf(unit.before), marksOf(unit.after));
    if (mark) walk.note('marked', START, { mark });
    if (walk.isExhausted) walk.note('exhausted', START);
    unit.differences = walk.differences;
    unit.edges = walk.edges;
  }
}

function compareValues(walk: Walk, { before, after }: Unit): void {
  const { checker } = walk;
  const declaration = before.valueDeclaration;
  const isConstant =
    !!declaration &&
    ts.isVariableDeclaration(declaration) &&
    (!declaration.type || ts.isLiteralTypeNode(declaration.type));
  const at = {
    ...START,
    // `export default 1` and `exports.VERSION = '1.0'` are constants too.
    isConstant:
      isConstant ||
      (!!declaration && (ts.isExportAssignment(declaration) || ts.isExpression(declaration))),
  };
  walk.compare(
    checker.getTypeOfSymbol(functionBehind(before)),
    checker.getTypeOfSymbol(functionBehind(after)),
    at,
  );
}

/** Asked for the type of `const f = () => …`, the compiler checks the whole signature first. */
function functionBehind(symbol: ts.Symbol): ts.Symbol {
  const node = symbol.valueDeclaration;
  const isPlain =
    node &&
    ts.isVariableDeclaration(node) &&
    !node.type &&
    !(node.flags & ts.NodeFlags.JavaScriptFile);
  const own =
    isPlain &&
    node.initializer &&
    ts.isArrowFunction(node.initializer) &&
    ownSymbolOf(node.initializer);
  return own && !own.exports?.size && symbol.declarations?.length === 1 ? own : symbol;
}

function compareTypes(walk: Walk, { before, after }: Unit): void {
  const { checker } = walk;
  const [olds = [], news = []] = [before, after].map(
    (symbol) => checker.getLocalTypeParametersOfClassOrInterfaceOrTypeAlias(symbol) ?? [],
  );
  const at = pairTypeParameters(walk, olds, news, START);
  walk.compare(checker.getDeclaredTypeOfSymbol(before), checker.getDeclaredTypeOfSymbol(after), at);
}

function compareEnums(walk: Walk, { before, after }: Unit): void {
  const { checker } = walk;
  const [olds, news] = [before, after].map(({ declarations = [] }) => {
    const members = declarations.filter(ts.isEnumDeclaration).flatMap((each) => [...each.members]);
    return new Map(
      members.map((member) => [checker.getSymbolAtLocation(member.name)?.name ?? '', member]),
    );
  });
  const place = (name: string): Position => {
    const [old, now] = [olds!.get(name), news!.get(name)];
    const symbol = checker.getSymbolAtLocation((old ?? now)!.name);
    const at = enter(START, { kind: 'property', name, before: old, after: now });
    return { ...at, isInternal: symbol && isInternal(symbol) };
  };
  for (const [name, old] of olds!) {
    const now = news!.get(name);
    if (!now) walk.note('removed', place(name));
    else if (checker.getConstantValue(old) !== checker.getConstantValue(now))
      walk.note('enumValueChanged', place(name));
    const mark = now && newMark(marksOf(ownSymbolOf(old)!), marksOf(ownSymbolOf(now)!));
    if (mark) walk.note('marked', place(name), { mark });
  }
  for (const name of news!.keys()) if (!olds!.has(name)) walk.note('memberGained', place(name));
  if ((before.flags ^ after.flags) & SymbolFlags.ConstEnum)
    walk.note(after.flags & SymbolFlags.ConstEnum ? 'enumMadeConst' : 'opened', START);
}
