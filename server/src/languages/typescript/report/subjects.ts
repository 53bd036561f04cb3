import { ts } from 'ts-morph';
import { isComponent } from '../../../support/file-kinds';
import type { Difference, Step, Unit } from '../compare/difference';
import type { Pairing } from '../compare/pairing';
import { isComponentSymbol, isWithin, mentionedSymbols, nameOf, ownerOf } from '../compare/symbols';
import { isWritten, pathOf } from '../parse';

/** The declaration that a difference is reported for: the one that was edited, where that is plain. */
export interface Subject {
  before?: ts.Node;
  after?: ts.Node;
  /** The steps from there to the difference. */
  trail: readonly Step[];
  /** The first of them, if it leads to a member. */
  member?: Step;
}

const mainDeclaration = (symbol: ts.Symbol, meaning: Unit['meaning']): ts.Node | undefined =>
  (meaning === 'value' ? symbol.valueDeclaration : undefined) ??
  symbol.declarations?.find(
    (node) => !ts.isVariableDeclaration(node) && !ts.isModuleDeclaration(node),
  ) ??
  symbol.declarations?.[0];

export function subjectOf(pairing: Pairing, unit: Unit, { at: { trail } }: Difference): Subject {
  const isWholeFile = isComponentSymbol(unit.after);
  const declared = [...(unit.before.declarations ?? []), ...(unit.after.declarations ?? [])];
  // All that a component's file declares counts as the component's.
  const own = isWholeFile ? declared.map((node) => node.getSourceFile()) : declared;
  const [before, after] = [unit.before, unit.after].map((symbol) =>
    mainDeclaration(symbol, unit.meaning),
  );
  const isEdited = declared.some((node) =>
    isWholeFile ? pairing.both.sides.differs(pathOf(node)!) : pairing.isEdited(node),
  );
  const isInherited =
    unit.meaning === 'type' &&
    trail[0]?.kind === 'property' &&
    heritageOf(before) === heritageOf(after) &&
    !ts.isTypeAliasDeclaration(before!);
  const candidates = !isEdited || isWholeFile ? trail : isInherited ? trail.slice(0, 1) : [];

  for (const [index, step] of candidates.entries()) {
    const nodes = [step.before, step.after].filter((node) => node !== undefined);
    if (nodes.some((node) => isWithin(node, own)) || !nodes.some((node) => pairing.isEdited(node)))
      continue;
    // A member that now comes from a dependency is no edit of that dependency's type.
    if (nodes.some((node) => pathOf(node) === undefined)) continue;
    const [old, now] = [step.before, step.after].map((node) => node && ownerOf(node));
    const isInBody = nodes.some((node) => ts.findAncestor(node, ts.isBlock));
    if (!isInBody)
      return withMember({
        before: old,
        after: now ?? pairing.successorOf(old!),
        trail: [...memberAround(step), ...trail.slice(index)],
      });
  }
  const blamed = isEdited ? undefined : editedAliasBehind(pairing, trail, [before, after]);
  return blamed ?? withMember({ before, after, trail });
}

/** `{ show: store.show }` leads straight to a function, whose name is that of its class's member. */
function memberAround({ kind, ...step }: Step): Step[] {
  const [before, after] = [step.before, step.after].map((node) =>
    node && ts.isPropertyDeclaration(node.parent) ? node.parent : node,
  );
  const name = kind === 'call' && before && ts.isClassElement(before) && nameOf(before)?.getText();
  return name ? [{ kind: 'property', name, before, after }] : [];
}

const withMember = (subject: Subject): Subject =>
  subject.trail[0]?.kind === 'property' ? { ...subject, member: subject.trail[0] } : subject;

const heritageOf = (node?: ts.Node): string | undefined =>
  (node as ts.ClassDeclaration | undefined)?.heritageClauses
    ?.map((clause) => clause.getText())
    .join();

/** `type Id = string` leaves no trace in a type, so it is looked for in how the type is written. */
function editedAliasBehind(
  pairing: Pairing,
  trail: readonly Step[],
  own: (ts.Node | undefined)[],
): Subject | undefined {
  const written = trail
    .map(({ before }) => before)
    .filter((node) => node !== undefined)
    .reverse();
  for (const holder of [...written.slice(0, 3), own[0]]) {
    const node = holder && ((holder as ts.HasType).type ?? holder);
    const symbols = new Set(node && mentionedSymbols(pairing.checker, node));
    for (const { declarations = [] } of symbols)
      for (const declaration of declarations.filter((each) => pairing.isAffected(each))) {
        const isAlias =
          ts.isTypeAliasDeclaration(declaration) ||
          ts.isJSDocTypedefTag(declaration) ||
          ts.isEnumDeclaration(declaration);
        if (!isAlias) continue;
        const after = pairing.isEdited(declaration) && pairing.successorOf(declaration);
        if (after) return { before: declaration, after, trail: [] };
        for (const symbol of mentionedSymbols(pairing.checker, declaration)) symbols.add(symbol);
      }
  }
  return undefined;
}

/** Names a declaration in the same way in every program, and on both sides. */
export function keyOf(
  pairing: Pairing,
  { before, after }: Pick<Subject, 'before' | 'after'>,
): string {
  const node = (after ?? before)!;
  const path = pathOf(node) ?? '';
  const names = [node, ts.findAncestor(node.parent, ts.isModuleDeclaration)].map((each) =>
    nameOf(each)?.getText(),
  );
  return `${after ? path : pairing.both.sides.newPath(path)} ${names.join(' ')}`;
}

/** The narrowest node of the target that shows a difference. */
export function nodeOf({ after, trail }: Subject): ts.Node | undefined {
  const name = nameOf(after)?.getText();
  const file = after?.getSourceFile();
  const written =
    file &&
    isComponent(file.fileName) &&
    trail.findLast(
      ({ after: node }) => node?.getSourceFile() === file && isWritten(file, node.getStart()),
    );
  if (written) return written.after;
  const isOwn = (node?: ts.Node): node is ts.Node =>
    node !== undefined &&
    pathOf(node) !== undefined &&
    !ts.findAncestor(node, ts.isBlock) &&
    (isWithin(node, [after!]) || (name !== undefined && nameOf(ownerOf(node))?.getText() === name));
  const step = trail.findLast((each) => isOwn(each.after));
  const node = step?.after ?? after;
  if (step?.kind === 'return')
    return (node as ts.SignatureDeclaration).type ?? nameOf(node) ?? node;
  return step && step === trail.at(-1) && !ts.isFunctionLike(node) ? node : (nameOf(node) ?? node);
}
