import { ts } from 'ts-morph';
import { BREAKING, COMPATIBLE, type Level } from '../../api';
import type { Difference, Kind, Step } from '../compare/difference';
import { nameOf } from '../compare/symbols';
import type { Checker } from '../internals';

const ORDINALS = ['first', 'second', 'third', 'fourth', 'fifth', 'sixth', 'seventh', 'eighth'];
const MOST_SIGNATURE = 400;

export const code = (text: string): string => `\`${text}\``;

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
        ? calls.map((call) => head + checker.signatureToString(call)).join('\n')
        : `${head}: ${checker.typeToString(type)}`;
  }
  return shorten(
    withoutMounts(text).replace(/^(export |default |declare )+(?=\w)|[;,]$/g, ''),
    MOST_SIGNATURE,
  );
}

/** "`options.retries` in the second parameter of `connect`" */
export function phrase(name: string, trail: readonly Step[]): string {
  let path: string | undefined = name;
  let context: string | undefined;
  let isWhole = true;
  const current = (): string => {
    if (path === undefined) return context!;
    if (context === undefined) return code(path);
    return isWhole ? `${context} (${code(path)})` : `${code(path)} in ${context}`;
  };
  const open = (part: string, inner?: string): void => {
    [context, path, isWhole] = [`${part} of ${current()}`, inner || undefined, true];
  };
  for (const { kind, name: part = '', index = 0 } of trail.slice(0, 12)) {
    if (kind === 'property' || (kind === 'element' && path !== undefined)) {
      const added: string =
        kind === 'element' ? '[]' : part.startsWith('[') || path === undefined ? part : `.${part}`;
      [path, isWhole] = [(path ?? '') + added, false];
    } else if (kind === 'parameter')
      open(ORDINALS[index] ? `the ${ORDINALS[index]} parameter` : `parameter ${index + 1}`, part);
    else if (kind === 'return') open('the result');
    else if (kind === 'construct') open('the constructor');
    else if (kind === 'this') open('the `this`');
    else if (kind === 'index') open(`the ${part} index`);
    else if (kind === 'typeParameter') open(`type parameter ${code(part)}`);
    else if (kind === 'element') open('an element');
    else if (kind === 'argument') open('the type argument');
  }
  return current();
}

interface Words {
  /** The part that differs, and what holds it. */
  it: string;
  holder: string;
  step?: Step;
  change: string;
  members: string;
}

const SAYINGS: Record<Kind, (words: Words) => string> = {
  widened: ({ it, change }) => `${it} widened ${change}`,
  narrowed: ({ it, change }) => `${it} narrowed ${change}`,
  changed: ({ it, change }) => `${it} changed ${change}`,
  equivalent: ({ it, change }) => `${it} changed ${change}`,
  revalued: ({ it, change }) => `${it} changed ${change}`,
  unresolved: ({ it }) =>
    `${it} changed, and names a type that is not installed or cannot be found`,
  undecided: ({ it }) => `${it} changed in a direction that depends on its type arguments`,
  exhausted: ({ it }) => `${it} is too large or too deep to compare in full`,
  memberGained: ({ it, members }) =>
    members ? `${it} can now also be ${members}` : `${it} was added`,
  memberLost: ({ it, members }) => `${it} can no longer be ${members}`,
  enumValueChanged: ({ it }) => `${it} has another value`,
  enumMadeConst: ({ it }) => `${it} became a const enum`,
  removed: ({ it, step }) =>
    step?.kind === 'call' ? `${it} can no longer be called` : `${it} was removed`,
  added: ({ it }) => `${it} was added`,
  requiredProperty: ({ it }) => `${it} was added, and is required`,
  requiredParameter: ({ holder, step }) =>
    step?.kind === 'this'
      ? `${holder} now requires a \`this\``
      : `${holder} now requires ${ORDINALS[step?.index ?? 0] ? `a ${ORDINALS[step?.index ?? 0]}` : 'another'} argument${step?.name ? `, ${code(step.name)}` : ''}`,
  propertyMadeOptional: ({ it }) => `${it} is now optional`,
  parameterMadeOptional: ({ it }) => `${it} is now optional`,
  propertyMadeRequired: ({ it }) => `${it} is now required`,
  parameterMadeRequired: ({ it }) => `${it} is now required`,
  typeParameterRequired: ({ it }) => `${it} now has to be given`,
  typeParameterRemoved: ({ it }) => `${it} was removed`,
  madeReadonly: ({ it }) => `${it} is now read-only`,
  madeWritable: ({ it }) => `${it} can now be written`,
  madeAbstract: ({ it }) => `${it} is now abstract`,
  classMadeAbstract: ({ holder }) => `${holder} is now abstract`,
  madeProtected: ({ it }) => `${it} is now protected`,
  madePrivate: ({ it }) => `${it} is now private`,
  madeInternal: ({ it }) => `${it} is now \`@internal\``,
  opened: ({ it }) => `${it} can be used in more places`,
  unfrozen: ({ it }) => `${it} lost its \`@frozen\` tag`,
  overloadAdded: ({ it }) => `${it} gained an overload`,
  overloadRemoved: ({ it }) => `${it} lost an overload`,
  overloadsReordered: ({ it }) => `${it} has its overloads merged`,
  guardLost: ({ holder }) => `${holder} no longer narrows its argument`,
  guardGained: ({ holder }) => `${holder} now narrows its argument`,
};

/** What changed, without its consequence. */
export function whatChanged(checker: Checker, name: string, difference: Difference): string {
  const { kind, at, before, after, members = [] } = difference;
  let texts = [before, after].map((type) => type && typeText(checker, type));
  if (texts[0] === texts[1])
    texts = [before, after].map(
      (type) => type && typeText(checker, type, ts.TypeFormatFlags.InTypeAlias),
    );
  const text = SAYINGS[kind]({
    it: phrase(name, at.trail),
    holder: phrase(name, at.trail.slice(0, -1)),
    step: at.trail.at(-1),
    change: texts[0] === texts[1] ? 'inside' : `from ${code(texts[0]!)} to ${code(texts[1]!)}`,
    members: members.length > 0 ? code(typeText(checker, checker.getUnionType([...members]))) : '',
  });
  return text.charAt(0).toUpperCase() + text.slice(1);
}

const UNDECIDED: Kind[] = ['unresolved', 'undecided', 'exhausted'];
const VICTIMS: Partial<Record<Kind, string>> = {
  revalued: 'code that relies on the exact value',
  enumValueChanged: 'code and data that hold the old value',
  enumMadeConst: 'code that uses it as an object',
  madeReadonly: 'code that writes to it',
  madeAbstract: 'subclasses that lack it',
  classMadeAbstract: 'code that constructs it',
  madeProtected: 'code outside the class that uses it',
  madePrivate: 'code that uses it',
  madeInternal: 'code that uses it',
  removed: 'code that uses it',
  typeParameterRequired: 'code that gives the old type arguments',
  typeParameterRemoved: 'code that gives the old type arguments',
  requiredParameter: 'existing calls',
  parameterMadeRequired: 'calls that leave it out',
  overloadRemoved: 'calls to that overload',
  guardLost: 'code that relies on that',
  requiredProperty: 'code that builds one without it',
  propertyMadeRequired: 'code that leaves it out',
};

/** Whom it hurts, as the end of the sentence. */
export function consequence(
  { kind, at }: Difference,
  level: Level,
  direction: 'in' | 'out',
): string {
  if (UNDECIDED.includes(kind)) return ', so whether that breaks its users cannot be decided';
  if (level <= COMPATIBLE) return '; existing use still compiles';
  const isSupplied = (direction === 'in') !== at.polarity < 0;
  const isTurned = level < BREAKING && at.cap === BREAKING;
  const usual =
    kind === 'memberGained'
      ? 'code that handles every case'
      : kind === 'memberLost'
        ? 'code that names that value'
        : isSupplied !== isTurned
          ? 'code that supplies the old type'
          : 'code that relies on the old type';
  return `, which ${level === BREAKING ? 'breaks' : 'may break'} ${VICTIMS[kind] ?? usual}`;
}
