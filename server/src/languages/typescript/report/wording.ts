import { posix } from 'node:path';
import { ts } from 'ts-morph';
import { isComponent } from '../../../support/file-kinds';
import { BREAKING, COMPATIBLE, type Level } from '../../api';
import {
  type Difference,
  type Direction,
  isCall,
  type Kind,
  type Step,
} from '../compare/difference';
import { nameOf } from '../compare/symbols';
import type { Checker } from '../internals';
import { pathOf } from '../parse';
import { typeText } from './signature-text';

const ORDINALS = ['first', 'second', 'third', 'fourth', 'fifth', 'sixth', 'seventh', 'eighth'];
const ordinal = (index: number): string => ORDINALS[index] ?? `${index + 1}th`;

export const code = (text: string): string => `\`${text}\``;

/** Without `default`, which no user writes. */
export function spokenName(name: string, declaration?: ts.Node): string {
  const file = declaration && pathOf(declaration);
  if (file?.endsWith('.json')) return posix.parse(file).name;
  if (name !== 'default') return name.replace(/^default\.|__SvelteComponent_$/, '');
  if (file !== undefined && isComponent(file)) return posix.parse(file).name;
  return (
    nameOf(declaration)
      ?.getText()
      .replace(/^exports$/, name) ?? name
  );
}

const isAwaited = ({ kind, holder }: Step): boolean =>
  kind === 'argument' && /^Promise(Like)?$/.test(holder?.getSymbol()?.name ?? '');

/** A part of a declaration as a user would write it: "`options.retries` of `connect()`". */
export function phrase(name: string, trail: readonly Step[]): string {
  let path = name;
  let owner = '';
  const whole = (): string => [path && code(path), owner].filter(Boolean).join(' of ');
  const open = (part: string, inner = ''): void => {
    [owner, path] = [part ? `${part} of ${whole()}` : whole(), inner];
  };
  for (const step of trail.slice(0, 12)) {
    const { kind, name: part = '', index = 0, role } = step;
    if (role === 'slot' && step !== trail.at(-1)) open(`the slot ${code(part)}`);
    else if (role)
      open(
        '',
        role === 'event'
          ? part.replace(/^on([A-Z])/, (_, first: string) => first.toLowerCase())
          : part,
      );
    else if (kind === 'property') path += part.startsWith('[') || !path ? part : `.${part}`;
    else if (kind === 'element' && path) path += '[]';
    else if (kind === 'element') open('an element');
    else if (kind === 'index') open('an entry');
    else if (kind === 'call' && path.endsWith(')')) open('the result');
    // A capital suggests a type, which nobody calls by its name.
    else if (kind === 'call' && /(^|\.)[a-z_$][\w$]*$/.test(path) && !trail[0]?.role) path += '()';
    else if (kind === 'construct' && path) path = `new ${path}()`;
    else if (kind === 'parameter') open(part ? '' : `the ${ordinal(index)} argument`, part);
    else if (kind === 'return' && !path.endsWith(')')) open('the result');
    else if (kind === 'this') open('', 'this');
    else if (kind === 'typeParameter') open(`type parameter ${code(part)}`);
    else if (kind === 'argument' && !isAwaited(step)) open('the content');
  }
  const last = trail.at(-1);
  return last?.role || (last?.kind === 'parameter' && last.name)
    ? `the ${last.role ?? 'parameter'} ${whole()}`
    : whole();
}

interface Words {
  /** The part that differs, and what holds it. */
  it: string;
  holder: string;
  step?: Step;
  /** What that part does with a type: it "is" one, "returns" one, "accepts" one. */
  verb: Verb;
  before: string;
  after: string;
  members: string;
  /** Whether the step is a parameter of a function that users pass in. */
  isGiven: boolean;
}

type Verb = [plain: string, third: string];

const retyped = ({ it, verb, before, after }: Words): string =>
  before === after
    ? `${it} changed inside`
    : `${it} ${verb[1] === 'is' ? 'is now' : `now ${verb[1]}`} ${after} instead of ${before}`;
const gained = (words: Words): string =>
  words.members ? `${words.it} can now ${words.verb[0]} ${words.members}` : retyped(words);
const lost = (words: Words): string =>
  words.members ? `${words.it} can no longer ${words.verb[0]} ${words.members}` : retyped(words);

const SAYINGS: Record<Kind, (words: Words) => string> = {
  widened: gained,
  narrowed: retyped,
  changed: retyped,
  equivalent: retyped,
  revalued: retyped,
  unresolved: ({ it }) =>
    `${it} changed, and names a type that is not installed or cannot be found`,
  undecided: ({ it }) => `${it} changed in a direction that depends on its type arguments`,
  exhausted: ({ it }) => `${it} is too large or too deep to compare in full`,
  memberGained: (words) => (words.members ? gained(words) : `${words.it} was added`),
  memberLost: lost,
  enumValueChanged: ({ it }) => `${it} has another value`,
  enumMadeConst: ({ it }) => `${it} became a const enum`,
  removed: ({ it, holder, step }) =>
    step && isCall(step)
      ? `${holder} can no longer be ${step.kind === 'call' ? 'called' : 'constructed'}`
      : `${it} was removed`,
  added: ({ it }) => `${it} was added`,
  requiredProperty: ({ it, holder, step }) =>
    step?.role
      ? `${holder} has a new required ${step.role}, ${code(step.name!)}`
      : `${it} is new, and required`,
  requiredParameter: ({ holder, step, isGiven }) =>
    step?.kind === 'this'
      ? `${holder} now requires a \`this\``
      : `${holder} ${isGiven ? 'is now called with' : 'now requires'} ${step?.index ? `a ${ordinal(step.index)}` : 'an'} argument${step?.name ? `, ${code(step.name)}` : ''}`,
  propertyMadeOptional: ({ it }) => `${it} is now optional`,
  parameterMadeOptional: ({ it }) => `${it} is now optional`,
  propertyMadeRequired: ({ it }) => `${it} is now required`,
  parameterMadeRequired: ({ it }) => `${it} is now required`,
  typeParameterRequired: ({ it }) => `${it} now has to be given`,
  typeParameterRemoved: ({ it }) => `${it} was removed`,
  madeReadonly: ({ it }) => `${it} is now read-only`,
  madeUnbindable: ({ it }) => `${it} can no longer be bound`,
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
  // A result is told as what its function does: "`json()` can now resolve to `undefined`".
  const { trail } = at;
  const end = trail.findLastIndex((step) => !isAwaited(step));
  const isResult = trail[end]?.kind === 'return' && !!before;
  const isPromised = end < trail.length - 1;
  const verb: Verb = isPromised
    ? ['resolve to', 'resolves to']
    : isResult
      ? ['return', 'returns']
      : ['be', 'is'];
  const isMethod = isResult && end === 2 && trail[0]!.kind === 'property' && !trail[0]!.role;
  return SAYINGS[kind]({
    it: isMethod
      ? phrase(trail[0]!.name!, [trail[1]!])
      : phrase(name, isResult ? trail.slice(0, end) : trail),
    holder: phrase(name, trail.slice(0, -1)),
    step: trail.at(-1),
    verb,
    isGiven: trail.filter(({ kind, role }) => kind === 'parameter' || role).length % 2 === 0,
    before: code(texts[0] ?? ''),
    after: code(texts[1] ?? ''),
    members: members.length > 0 ? code(typeText(checker, checker.getUnionType([...members]))) : '',
  });
}

const UNDECIDED: Kind[] = ['unresolved', 'undecided', 'exhausted'];
const VICTIMS: Partial<Record<Kind, string>> = {
  revalued: 'code that relies on the exact value',
  enumMadeConst: 'code that uses it as an object',
  madeReadonly: 'code that writes to it',
  madeAbstract: 'subclasses that lack it',
  overloadRemoved: 'calls to that overload',
  requiredProperty: 'code that builds one without it',
  propertyMadeRequired: 'code that leaves it out',
  memberGained: 'code that handles every case',
};

/** The end of the sentence. A break speaks for itself; a risk has to say whom it may hurt. */
export function consequence({ kind, at }: Difference, level: Level, direction: Direction): string {
  if (UNDECIDED.includes(kind)) return ', so whether that breaks its users cannot be decided';
  if (level === BREAKING || level <= COMPATIBLE) return '';
  const isSupplied = (direction === 'in') !== at.polarity < 0;
  const usual = `code that ${isSupplied ? 'supplies' : 'relies on'} the old type`;
  return `. That may break ${VICTIMS[kind] ?? usual}`;
}
