import { ts } from 'ts-morph';
import type { Fix } from '../../../findings/finding';
import { type Circumstances, COMPATIBLE, levelOf } from '../../levels';
import type { Flows } from '../compare/flows';
import { hasMark } from '../compare/marks';
import type { Pairing } from '../compare/pairing';
import { isObjectLike, membersOf } from '../compare/shapes';
import { isForeign, mentionedSymbols, nameOf, resolveAlias } from '../compare/symbols';
import type { Mark } from '../outline/tags';
import { pathOf } from '../parse';
import type { Judged } from './drafts';
import { edit } from './fixes';
import { code } from './wording';

type Found = Pick<Judged, 'unit' | 'difference' | 'subject'>;

/** Where a union or an enum gained a member: the declarations that may say it would, the target's first. */
function grownDeclarations(pairing: Pairing, found: Found): (ts.Node | undefined)[] {
  const { unit, difference, subject } = found;
  const { kind, members = [], at } = difference;
  const isNullish = ({ flags }: ts.Type): boolean =>
    !!(flags & (ts.TypeFlags.Null | ts.TypeFlags.Undefined));
  const isGrowth = kind === 'memberGained' || (kind === 'widened' && members.length > 0);
  if (!isGrowth || members.some(isNullish)) return [];
  const step = at.trail.at(-1);
  const isWhole = subject.trail.length === 0 || !!(unit.after.flags & ts.SymbolFlags.Enum);
  const aliases = grownAliases(pairing, found);
  if (isWhole) return [subject.after, subject.before, ...aliases];
  return step?.kind === 'property' ? [...aliases, step.after, step.before] : aliases;
}

/** `type Code = (typeof CODES)[number]` leaves no trace in a type, so it is looked for where the type is written. */
function grownAliases(pairing: Pairing, { difference, subject }: Found): ts.Node[] {
  const { checker } = pairing;
  const { at, before, members = [] } = difference;
  const symbols = new Set<ts.Symbol>();
  const holders = [subject.before, ...at.trail.map((step) => step.before)];
  for (const holder of holders.filter((node) => node !== undefined).reverse()) {
    const written = (holder as ts.HasType).type ?? ts.getJSDocType(holder);
    const named = written
      ? mentionedSymbols(checker, written)
      : checker
          .getSymbolsInScope(holder, ts.SymbolFlags.TypeAlias | ts.SymbolFlags.Alias)
          .map((symbol) => resolveAlias(checker, checker.getExportSymbolOfSymbol(symbol)))
          .filter((symbol) => checker.getDeclaredTypeOfSymbol(symbol) === before);
    for (const symbol of named) symbols.add(symbol);
    // What a type parameter stands for is written further out.
    if (
      !written ||
      !membersOf(checker.getTypeAtLocation(written)).some((type) => type.isTypeParameter())
    )
      break;
  }
  const holds = (alias: ts.Node, member: ts.Type): boolean =>
    checker.isTypeAssignableTo(member, checker.getTypeAtLocation(alias));
  const grown: ts.Node[] = [];
  for (const { declarations = [] } of symbols)
    for (const old of declarations.filter(ts.isTypeAliasDeclaration)) {
      const now = pairing.successorOf(old);
      if (!now || !members.every((member) => holds(now, member) && !holds(old, member))) continue;
      grown.push(now, old);
      for (const symbol of mentionedSymbols(checker, old)) symbols.add(symbol);
    }
  return grown;
}

export const circumstancesOf = (pairing: Pairing, flows: Flows, found: Found): Circumstances => ({
  isSealed: flows.isSealed(found.unit) || hasMark(found.subject.after, 'sealed'),
  isAnnouncedMember: grownDeclarations(pairing, found).some((node) =>
    hasMark(node, 'nonExhaustive'),
  ),
});

/** `number` that becomes `number | string` was no list of cases, and nobody would mark it as one. */
function wasList({ difference: { before, isMoreOfAKind } }: Judged): boolean {
  const { BooleanLiteral, Null, Undefined } = ts.TypeFlags;
  const cases =
    before &&
    membersOf(before).filter(({ flags }) => !(flags & (BooleanLiteral | Null | Undefined)));
  return !cases || cases.length > 1 || !!isMoreOfAKind;
}

/** The mark that would clear a finding with these differences, worst first, in words and as a fix. */
export function clearingMark(
  pairing: Pairing,
  judged: Judged[],
  ifSealed: (symbol: ts.Symbol) => Flows,
): { advice: string; fix?: Fix } | undefined {
  const { checker } = pairing;
  const hurting = judged.filter(({ level }) => level > COMPATIBLE && level === judged[0]!.level);
  const offer = (
    mark: Mark,
    node: ts.Node,
    condition: (name: string) => string,
  ): ReturnType<typeof clearingMark> => {
    const name = code(nameOf(node)?.getText() ?? 'default');
    return {
      advice: `If ${condition(name)}, ${code(`@${mark}`)} on it clears this.`,
      fix: markFix(node, mark, name),
    };
  };
  const [union, ...others] = hurting.map((each) => grownDeclarations(pairing, each)[0]);
  if (
    union &&
    pathOf(union) !== undefined &&
    others.every((other) => other === union) &&
    (ts.isEnumDeclaration(union) || hurting.some(wasList))
  )
    return offer('nonExhaustive', union, (name) => `${name} is meant to grow`);

  const { before, after } = hurting[0]?.unit ?? {};
  const node = after?.declarations?.find(
    (each) =>
      ts.isInterfaceDeclaration(each) ||
      ts.isClassDeclaration(each) ||
      ts.isTypeAliasDeclaration(each),
  );
  if (!node || isForeign(after!) || hurting.some(({ difference }) => difference.out === 'ordinary'))
    return undefined;
  const type = checker.getDeclaredTypeOfSymbol(after!);
  if (!isObjectLike(checker, type) || type.getCallSignatures().length > 0) return undefined;
  const flows = ifSealed(before!);
  const isCleared = (each: Judged): boolean =>
    levelOf(
      flows.brokenUse(each.unit, each.difference).use,
      circumstancesOf(pairing, flows, each),
    ) < each.level;
  return hurting.every(isCleared)
    ? offer('sealed', node, (name) => `users never build or extend ${name}`)
    : undefined;
}

function markFix(node: ts.Node, mark: Mark, name: string): Fix | undefined {
  if (!ts.isStatement(node) && !ts.isTypeElement(node) && !ts.isClassElement(node))
    return undefined;
  const { text } = node.getSourceFile();
  const start = node.getStart();
  const lead = text.slice(text.lastIndexOf('\n', start - 1) + 1, start);
  const lineBreak = lead.trim() === '' ? `\n${lead}` : ' ';
  const [, comment] =
    /(\/\*\*(?:(?!\*\/)[^])*?)\s*\*\/\s*$/.exec(text.slice(node.pos, start)) ?? [];
  const end = comment && text.lastIndexOf(comment, start) + comment.length;
  // In the middle of a sentence it would be prose.
  const gap = comment?.includes('\n')
    ? `\n${/^\s*/.exec(lead)![0]} *`
    : /[.!?*]$|@\w+$/.test(comment ?? '')
      ? ''
      : '.';
  const inserted = end
    ? edit(node, end, end, `${gap} @${mark}`)
    : edit(node, start, start, `/** @${mark} */${lineBreak}`);
  return { kind: 'edit', title: `Mark ${name} as ${code(`@${mark}`)}`, edits: [inserted] };
}
