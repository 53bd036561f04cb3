import { posix } from 'node:path';
import { ts } from 'ts-morph';
import { isComponent } from '../../../support/file-kinds';
import { RISKY, USES } from '../../levels';
import { type Difference, isCall, type Kind, type Step } from '../compare/difference';
import { nameOf } from '../compare/symbols';
import type { Checker } from '../internals';
import { pathOf } from '../parse';
import type { Judged } from './drafts';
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

function typeArgument({ holder, index = 0 }: Step): string {
  const generic = holder?.aliasSymbol ?? holder?.getSymbol();
  const declaration = generic?.declarations?.[0] as ts.InterfaceDeclaration | undefined;
  const name = declaration?.typeParameters?.[index]?.name.text;
  return name ? `the type argument ${code(name)}` : `the ${ordinal(index)} type argument`;
}

/** A part of a declaration as a user would write it: "`options.retries` of `connect()`". */
export function phrase(name: string, trail: readonly Step[], forId?: 'forId'): string {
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
    else if (kind === 'argument' && !isAwaited(step))
      open(forId ? 'the content' : typeArgument(step));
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
  mark?: string;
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

/** A finding's id is made of these words, and stored overrides name ids. Reword in `plainly`. */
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
  marked: ({ it, mark }) => `${it} is now ${code(`@${mark}`)}`,
  overloadAdded: ({ it }) => `${it} gained an overload`,
  overloadRemoved: ({ it }) => `${it} lost an overload`,
  overloadsReordered: ({ it }) => `${it} has its overloads merged`,
  guardLost: ({ holder }) => `${holder} no longer narrows its argument`,
  guardGained: ({ holder }) => `${holder} now narrows its argument`,
};

/** Where the saying would be vague or untrue. */
function plainly({ kind, at, members }: Difference, words: Words): string | undefined {
  const { it, holder, step, before, after } = words;
  const olds =
    step?.kind === 'call'
      ? step.holder?.getCallSignatures()
      : step?.holder?.getConstructSignatures();
  if (kind === 'overloadAdded' && olds?.length === 0)
    return `${holder} can now be ${step!.kind === 'call' ? 'called' : 'constructed'}`;
  if (kind === 'overloadRemoved' && at.use === 'forwarding')
    return `${it} is now split into overloads`;
  if (kind === 'overloadRemoved' && olds?.length === 1)
    return `${it} is now overloaded, and no overload takes all the old calls`;
  if (kind === 'equivalent') return `${it} is written another way, and allows the same values`;
  if (before === it && after !== it && !members?.length && kind !== 'undecided')
    return `${it} is now ${after}`;
  if (before !== after || members?.length) return undefined;
  if (kind === 'widened') return `${it} now allows more values`;
  if (kind === 'narrowed') return `${it} now allows fewer values`;
  if (kind === 'revalued') return `${it} has another value`;
  return kind === 'changed' ? `${it} now has a type that does not fit the old one` : undefined;
}

/** What changed, without its consequence. */
export function whatChanged(
  checker: Checker,
  name: string,
  difference: Difference,
  forId?: 'forId',
): string {
  const { kind, at, mark, before, after, members = [] } = difference;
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
  const words: Words = {
    it: isMethod
      ? phrase(trail[0]!.name!, [trail[1]!])
      : phrase(name, isResult ? trail.slice(0, end) : trail, forId),
    holder: phrase(name, trail.slice(0, -1), forId),
    mark,
    step: trail.at(-1),
    verb,
    isGiven: trail.filter(({ kind, role }) => kind === 'parameter' || role).length % 2 === 0,
    before: code(texts[0] ?? ''),
    after: code(texts[1] ?? ''),
    members: members.length > 0 ? code(typeText(checker, checker.getUnionType([...members]))) : '',
  };
  return (!forId && plainly(difference, words)) || SAYINGS[kind](words);
}

/** The end of the sentence. A break speaks for itself; a risk has to say whom it may hurt. */
export function consequence({ use, level }: Pick<Judged, 'use' | 'level'>): string {
  if (level !== RISKY) return '';
  return use === 'undecided'
    ? ', and whether that breaks its users cannot be decided'
    : `. That may break ${USES[use].code}`;
}
