import { ts } from 'ts-morph';
import { nameOf } from '../compare/symbols';
import type { Checker } from '../internals';
import { isWritten } from '../parse';

const MOST_SIGNATURE = 400;

const withoutMounts = (text: string): string =>
  text.replace(/\/gatepost\/(base|target)\/|__gatepost_base\.|\?base/g, '');

const shorten = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most - 1)}…` : text;

export const typeText = (
  checker: Checker,
  type: ts.Type,
  flags = ts.TypeFormatFlags.None,
): string => shorten(withoutMounts(checker.typeToString(type, undefined, flags)), 120);

/** A declaration as a user reads it: with its inferred types, and without its body. */
export function signatureText(checker: Checker, node: ts.Node): string {
  const name =
    nameOf(node)?.getText() ?? (ts.isConstructorDeclaration(node) ? 'constructor' : 'default');
  const spaced = (text: string): string =>
    text
      .replace(/\/\*[^]*?\*\/|(^|\s)\/\/.*/g, ' ')
      .replace(/\s+/g, ' ')
      .trim();
  let text: string;
  if (ts.isSourceFile(node)) text = 'module';
  else if (!isWritten(node.getSourceFile(), node.getStart())) text = '';
  else if (ts.isClassLike(node)) {
    const constructor = node.members.find(ts.isConstructorDeclaration);
    const header = spaced(node.getSourceFile().text.slice(node.getStart(), node.members.pos - 1));
    const modifiers = constructor?.modifiers?.map((each) => `${each.getText()} `).join('') ?? '';
    const parameters = constructor?.parameters.map((each) => spaced(each.getText())).join(', ');
    text = constructor ? `${header} { ${modifiers}constructor(${parameters}) }` : header;
  } else if (ts.isModuleDeclaration(node)) text = `namespace ${name}`;
  else if (
    ts.isInterfaceDeclaration(node) ||
    ts.isTypeAliasDeclaration(node) ||
    ts.isEnumDeclaration(node) ||
    ts.isEnumMember(node) ||
    ts.isPropertySignature(node) ||
    (ts.isPropertyAssignment(node) && node.getSourceFile().fileName.endsWith('.vue')) ||
    ts.isJSDocTypedefTag(node) ||
    ts.isJSDocCallbackTag(node)
  )
    text = spaced(node.getText());
  else {
    const type = checker.getTypeAtLocation(
      ts.isExportAssignment(node) ? node.expression : (nameOf(node) ?? node),
    );
    const calls = type.aliasSymbol ? [] : checker.getNonNullableType(type).getCallSignatures();
    const modifiers =
      ts.isClassElement(node) && ts.canHaveModifiers(node) ? (ts.getModifiers(node) ?? []) : [];
    const head = [
      ...modifiers.map((each) => each.getText()).filter((each) => each !== 'async'),
      name,
    ].join(' ');
    text =
      calls.length > 0
        ? overloadsText(checker, head, calls)
        : `${head}: ${checker.typeToString(type)}`;
  }
  // A name that a framework's tools made up tells users nothing.
  return /__VLS_|__sveltets_/.test(text) ? '' : shorten(tidied(text), MOST_SIGNATURE);
}

const tidied = (text: string): string =>
  withoutMounts(text).replace(/^(export |default |declare )+(?=\w)|[;,]$/g, '');

/** Printing a signature works out all its types, so those that would be cut off are not printed. */
function overloadsText(checker: Checker, head: string, calls: readonly ts.Signature[]): string {
  const lines: string[] = [];
  for (const call of calls) {
    lines.push(head + checker.signatureToString(call));
    if (tidied(lines.join('\n')).length > MOST_SIGNATURE) break;
  }
  return lines.join('\n');
}
