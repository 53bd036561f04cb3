import { ts } from 'ts-morph';
import type { Fix, TextEdit } from '../../../findings/finding';
import { unique } from '../../../support/maps';
import type { ApiChange } from '../../api';
import { COMPATIBLE } from '../../levels';
import type { Export } from '../compare/exports';
import type { Pairing } from '../compare/pairing';
import { isWithin, modifiersOf, nameOf, resolveAlias } from '../compare/symbols';
import { pathOf, placeOf } from '../parse';
import type { Judged } from './drafts';
import { code } from './wording';

// Each fix is offered only where it is sure to clear its finding.

export const edit = (near: ts.Node, start: number, end: number, text: string): TextEdit => ({
  ...placeOf(near.getSourceFile(), pathOf(near)!, start, end),
  text,
});

const isTypeScript = (node: ts.Node): boolean =>
  pathOf(node) !== undefined && !(node.flags & ts.NodeFlags.JavaScriptFile);

export function signatureFixes(
  pairing: Pairing,
  judged: Judged[],
  fence: ApiChange['fence'],
): Fix[] {
  const harmful = fence === 'frozen' ? judged : judged.filter(({ level }) => level > COMPATIBLE);
  const fixes = [
    fence === 'public' ? optionalFix(harmful) : undefined,
    restoreFix(pairing, harmful),
  ];
  return fixes.filter((fix) => fix !== undefined);
}

function optionalFix(judged: Judged[]): Fix | undefined {
  const isMissing = ({ difference: { kind } }: Judged): boolean =>
    kind === 'requiredParameter' || kind === 'parameterMadeRequired';
  const nodes = unique(
    judged.map((each) => (isMissing(each) ? each.difference.at.trail.at(-1)!.after : undefined)),
  );
  const parameters = nodes.filter(
    (node) => node && ts.isParameter(node) && isTypeScript(node),
  ) as ts.ParameterDeclaration[];
  const isOptional = (each: ts.ParameterDeclaration): boolean =>
    parameters.includes(each) || !!(each.questionToken ?? each.initializer ?? each.dotDotDotToken);
  const canBeOptional = (each: ts.ParameterDeclaration): boolean =>
    ts.isIdentifier(each.name) &&
    each.name.text !== 'this' &&
    !(each.initializer ?? each.dotDotDotToken ?? each.modifiers) &&
    each.parent.getText().includes('(') &&
    each.parent.getStart() !== each.getStart() &&
    each.parent.parameters.slice(each.parent.parameters.indexOf(each)).every(isOptional);
  if (parameters.length < nodes.length || !parameters.every(canBeOptional)) return undefined;
  return {
    kind: 'edit',
    title: `Make ${parameters.map(({ name }) => code(name.getText())).join(' and ')} optional`,
    edits: parameters.map(({ name }) => edit(name, name.end, name.end, '?')),
  };
}

/** Whether the result type stays whatever happens to the parameters. */
function hasFixedResult(node: ts.SignatureDeclaration): boolean {
  const returns = (child: ts.Node): boolean | undefined =>
    ts.isReturnStatement(child)
      ? !!child.expression
      : !ts.isFunctionLike(child) && ts.forEachChild(child, returns);
  const { body, asteriskToken } = node as ts.FunctionDeclaration;
  return !!node.type || !body || (ts.isBlock(body) && !asteriskToken && !returns(body));
}

function restoreFix(pairing: Pairing, judged: Judged[]): Fix | undefined {
  const { subject } = judged[0]!;
  const { member } = subject;
  if (
    !subject.before ||
    !subject.after ||
    !isTypeScript(subject.before) ||
    !isTypeScript(subject.after)
  )
    return undefined;
  if (
    judged.some(({ difference: { kind } }) =>
      ['unfrozen', 'madeInternal', 'marked', 'exhausted'].includes(kind),
    )
  )
    return undefined;
  const [before, after] = member ? [member.before, member.after] : [subject.before, subject.after];
  if (
    !before ||
    !isWithin(before, [subject.before]) ||
    (after && !isWithin(after, [subject.after]))
  )
    return undefined;

  const isCalled = judged.every(({ subject: { trail } }) =>
    ['call', 'construct'].includes(trail[member ? 1 : 0]?.kind ?? ''),
  );
  const restored = after
    ? (isCalled && restoreHeader(before, after)) || restoreWhole(before, after)
    : restoreMember(before, subject.after);
  if (
    !restored ||
    !restored.parts.every((part) =>
      meansTheSame(pairing, part, before, after ?? subject.after!, subject.before!),
    )
  )
    return undefined;
  const old = restored.edit;
  return {
    kind: 'edit',
    title: `Restore the old signature of ${code(nameOf(before)?.getText() ?? 'default')}`,
    edits: [old],
  };
}

interface Restoration {
  edit: TextEdit;
  /** The nodes of the base that it brings back. */
  parts: readonly ts.Node[];
}

/** The function that a declaration is, where its own header alone gives its type. */
function functionOf(node: ts.Node): ts.SignatureDeclaration | undefined {
  if (ts.isClassLike(node)) {
    const constructors = node.members.filter(ts.isConstructorDeclaration);
    return constructors.length === 1 &&
      !constructors[0]!.parameters.some(({ modifiers }) => modifiers)
      ? constructors[0]
      : undefined;
  }
  const { type, initializer } = node as ts.VariableDeclaration;
  if (!ts.isFunctionLike(node))
    return !type && initializer && ts.isFunctionLike(initializer) ? initializer : undefined;
  const siblings: ts.Node[] = [];
  ts.forEachChild(
    node.parent,
    (child) =>
      void (
        ts.isFunctionLike(child) &&
        nameOf(child)?.getText() === nameOf(node)?.getText() &&
        siblings.push(child)
      ),
  );
  return siblings.length === 1 ? node : undefined;
}

function restoreHeader(before: ts.Node, after: ts.Node): Restoration | undefined {
  const [old, now] = [functionOf(before), functionOf(after)];
  if (
    !old ||
    !now ||
    !hasFixedResult(old) ||
    (!old.type && !hasFixedResult({ ...now, type: undefined } as typeof now))
  )
    return undefined;
  if (modifiersOf(old) !== modifiersOf(now) || modifiersOf(before) !== modifiersOf(after))
    return undefined;
  const [from, to] = [old, now].map((node) => {
    const tokens = node.getChildren();
    const first = tokens.find(
      ({ kind }) => kind === ts.SyntaxKind.LessThanToken || kind === ts.SyntaxKind.OpenParenToken,
    );
    const last = node.type ?? tokens.find(({ kind }) => kind === ts.SyntaxKind.CloseParenToken);
    return first && last && ([first.getStart(), last.end] as const);
  });
  if (!from || !to) return undefined;
  const parts = [...(old.typeParameters ?? []), ...old.parameters, ...(old.type ? [old.type] : [])];
  return { edit: edit(now, ...to, old.getSourceFile().text.slice(...from)), parts };
}

const isPureType = (node: ts.Node): boolean =>
  ts.isTypeAliasDeclaration(node) ||
  ts.isPropertySignature(node) ||
  (ts.isEnumMember(node) && !!node.initializer);

function restoreWhole(before: ts.Node, after: ts.Node): Restoration | undefined {
  if (
    !isPureType(before) ||
    before.kind !== after.kind ||
    nameOf(before)?.getText() !== nameOf(after)?.getText()
  )
    return undefined;
  if ((modifiersOf(before) ^ modifiersOf(after)) & ts.ModifierFlags.Export) return undefined;
  const separator = /[;,]$/.exec(after.getText())?.[0] ?? '';
  return {
    edit: edit(
      after,
      after.getStart(),
      after.end,
      before.getText().replace(/[;,]$/, '') + separator,
    ),
    parts: [before],
  };
}

function restoreMember(before: ts.Node, holder: ts.Node): Restoration | undefined {
  const body = ts.isTypeAliasDeclaration(holder) ? holder.type : holder;
  const isMember =
    ts.isPropertySignature(before) || (ts.isMethodSignature(before) && functionOf(before));
  if (!isMember || !(ts.isInterfaceDeclaration(body) || ts.isTypeLiteralNode(body)))
    return undefined;
  const indent = /\n[ \t]*/.exec(before.getFullText())?.[0] ?? ' ';
  const text = `${indent}${before.getText().replace(/[;,]$/, '')};`;
  return { edit: edit(body, body.members.pos, body.members.pos, text), parts: [before] };
}

/** Whether every name in old text still means what it did, once the text is put back. */
function meansTheSame(
  pairing: Pairing,
  part: ts.Node,
  before: ts.Node,
  after: ts.Node,
  owner: ts.Node,
): boolean {
  const { checker } = pairing;
  const differs = (node: ts.Node): boolean | undefined => {
    const isReference =
      ts.isIdentifier(node) &&
      (node.parent as ts.NamedDeclaration).name !== node &&
      (node.parent as ts.QualifiedName).right !== node;
    if (!isReference) return ts.forEachChild(node, differs);
    const [old, now] = [node, after].map((near) =>
      checker.resolveName(node.text, near, ts.SymbolFlags.All, false),
    );
    if (!old || old.declarations?.some((each) => isWithin(each, [before]))) return false;
    if (!now) return true;
    const [was, is] = [old, now].map((symbol) =>
      resolveAlias(checker, checker.getExportSymbolOfSymbol(symbol)),
    );
    return (
      !was!.declarations?.some((each) => isWithin(each, [owner])) &&
      !pairing.areUntouched(was!, is!)
    );
  };
  return !differs(part);
}

/** Exports the renamed declaration under its old name too, wherever it has the new one. */
export function aliasFix(renames: [Export, Export | undefined][]): Fix | undefined {
  const edits = new Map<ts.Node, TextEdit>();
  for (const [{ name, before, exposure }, renamed] of renames) {
    const site = renamed?.after?.sites[0];
    const file = site?.getSourceFile();
    if (!site || !file || !ts.isExternalModule(file) || name.includes('.') || exposure.isAmbient)
      return undefined;
    // `export *` passes on every name but `default`.
    if (pathOf(site) === undefined || (name === 'default' && pathOf(site) !== exposure.after))
      return undefined;
    const specifier = ts.isExportSpecifier(site) ? site : undefined;
    const local = (specifier?.propertyName ?? nameOf(site))?.getText();
    if (
      local === undefined ||
      ts.isExportAssignment(site) ||
      ts.isNamespaceExport(site) ||
      (before!.isValue && !renamed.after!.isValue)
    )
      return undefined;
    const source = specifier?.parent.parent.moduleSpecifier?.getText();
    const clause = `export ${before!.isValue ? '' : 'type '}{\n  /** @deprecated Use ${code(renamed.name)}. */\n  ${local} as ${name},\n}`;
    const text = `${file.text.endsWith('\n') ? '' : '\n'}\n${clause}${source ? ` from ${source}` : ''};\n`;
    if (before!.isValue || isTypeScript(site))
      edits.set(file, edit(site, file.end, file.end, text));
    else return undefined;
  }
  return {
    kind: 'edit',
    title: `Keep ${code(renames[0]![0].name)} as a deprecated alias`,
    edits: [...edits.values()],
  };
}
