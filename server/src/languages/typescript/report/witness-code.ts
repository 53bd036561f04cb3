import { posix } from 'node:path';
import { ts } from 'ts-morph';
import { type Difference, isCall, type Step } from '../compare/difference';
import type { Export } from '../compare/exports';
import type { Flows } from '../compare/flows';
import { defined, membersOf } from '../compare/shapes';
import { isEnum } from '../compare/symbols';
import { type Checker, instantiate, type Substitution } from '../internals';
import type { Attempt, Judged } from './drafts';
import { ANYTHING, argumentsOf, asBody, asKey, objectOf, sampleOf } from './samples';
import { typeText } from './signature-text';

/** How a user's file names an export. A default export goes by its package: `import ky from 'ky'`. */
function nameIn({ name, exposure }: Export): { imported: string; local: string } {
  const [imported = '', ...members] = name.split('.');
  const module = exposure.entry
    ? (exposure.entry.owner.name ?? '') + exposure.entry.subpath.slice(1)
    : '';
  const word = posix
    .parse(module)
    .name.replace(/[^\w$]+(.?)/g, (_, next: string) => next.toUpperCase());
  const own = /^[a-z_$]/i.test(word) ? word : 'library';
  return { imported, local: [imported === 'default' ? own : imported, ...members].join('.') };
}

function attempt(record: Export, isType: boolean, lines: string[]): Attempt {
  const { imported, local } = nameIn(record);
  const clause = imported === 'default' ? local.split('.')[0]! : `{ ${imported} }`;
  return { exposure: record.exposure, imported, clause: isType ? `type ${clause}` : clause, lines };
}

/** For an export that is gone, or is no longer a value or a type. */
export function importAttempts(record: Export): Attempt[] {
  const { local } = nameIn(record);
  const { before, after } = record;
  if (!before) return [];
  const isPlain = !after && !record.name.includes('.');
  if (isPlain) return [attempt(record, !before.isValue, [])];
  return [
    attempt(record, false, [`const value = ${local};`]),
    attempt(record, true, [`let value: ${local};`]),
  ];
}

/** Code that follows the way from an export to a difference, and does there what no longer works. */
export function useAttempts(
  checker: Checker,
  flows: Flows,
  { unit, difference, direction }: Judged,
): Attempt[] {
  const route = flows.route(unit, direction);
  if (!route) return [];
  const { from, root, edges } = route;
  const steps = [...edges.flatMap(({ at }) => at.trail), ...difference.at.trail];
  const { local } = nameIn(from);
  return [0, 1, 2].flatMap((variant) => {
    const writer = new Writer(checker, difference, variant);
    if (root.meaning === 'value' || (isEnum(root.before) && difference.kind === 'removed'))
      return [attempt(from, false, [writer.use(local, steps)])];
    const declared = checker.getDeclaredTypeOfSymbol(root.before);
    const parameters =
      checker.getLocalTypeParametersOfClassOrInterfaceOrTypeAlias(root.before) ?? [];
    const required = parameters.filter(
      (parameter) => !checker.getDefaultFromTypeParameter(parameter),
    );
    const type = required.length > 0 ? `${local}<${required.map(() => 'any').join(', ')}>` : local;
    const reading = attempt(from, true, [
      `declare const value: ${type};`,
      writer.use('value', steps),
    ]);
    const building = attempt(from, true, [
      `const value: ${type} = ${writer.build(declared, steps)};`,
    ]);
    return route.direction === 'in' ? [building, reading] : [reading, building];
  });
}

class Writer {
  /** The type arguments that were written out in a call. */
  private given: Substitution = { sources: [], targets: [] };

  constructor(
    private readonly checker: Checker,
    private readonly difference: Difference,
    /** Which way to choose, where there is a choice. */
    private readonly variant: number,
  ) {}

  /** A statement that takes a value from the API. */
  use(value: string, [step, ...rest]: Step[]): string {
    const { checker } = this;
    if (!step) return this.rely(value);
    // A result or an element may be undefined, which only the compiler can tell.
    const sure = this.variant === 2 && /[)\]]$/.test(value) ? `${value}!` : value;
    if (step.kind === 'property') {
      const property = step.holder && checker.getPropertyOfType(step.holder, step.name!);
      const type = property && checker.getTypeOfSymbol(property);
      const mark = type && rest.length > 0 && checker.getNonNullableType(type) !== type ? '!' : '';
      const access = asKey(step.name!) === step.name ? `.${step.name}` : `[${asKey(step.name!)}]`;
      return this.use(sure + access + mark, rest);
    }
    if (step.kind === 'element') return this.use(`${sure}[${step.index}]`, rest);
    if (step.kind === 'index')
      return this.use(`${sure}[${step.name === 'number' ? 0 : "'key'"}]`, rest);
    if (step.kind === 'argument')
      return this.use(
        step.holder?.symbol?.name === 'Promise' ? `(await ${value})` : `[...${sure}][0]`,
        rest,
      );
    if (!step.signature) return `${value};`;

    const callee = step.kind === 'construct' ? `new ${sure}` : sure;
    const [next, ...further] = rest;
    const index = next?.kind === 'parameter' && next.before ? next.index! : undefined;
    const isLeftOut = further.length === 0 && this.difference.kind === 'parameterMadeRequired';
    if (index !== undefined && !isLeftOut) {
      const given = this.build(
        defined(checker, checker.getParameterType(step.signature, index)),
        further,
      );
      return `${callee}${argumentsOf(checker, step.signature, [index, given])};`;
    }
    const sources = (this.variant && !further.some(isCall) && step.signature.typeParameters) || [];
    const targets = sources.map(
      (parameter) => parameter.getConstraint() ?? checker.getNumberType(),
    );
    if (sources.length > 0) this.given = { sources, targets };
    const types =
      sources.length > 0 ? `<${targets.map((type) => typeText(checker, type)).join(', ')}>` : '';
    const call = callee + types + argumentsOf(checker, step.signature);
    return next?.kind === 'return' ? this.use(call, further) : `${call};`;
  }

  /** An expression to give to the API. */
  build(type: ts.Type, [step, ...rest]: Step[]): string {
    const { checker } = this;
    if (!step) return this.supply(type);
    const holder = step.holder ?? type;
    if (step.kind === 'property') {
      const property = checker.getPropertyOfType(holder, step.name!);
      const isLeftOut =
        !property || (rest.length === 0 && this.difference.kind === 'propertyMadeRequired');
      const value = isLeftOut
        ? undefined
        : this.build(defined(checker, checker.getTypeOfSymbol(property)), rest);
      return objectOf(checker, holder, 0, [step.name!, value]) ?? ANYTHING;
    }
    if (step.kind === 'index')
      return `{ 0: ${this.build(checker.getIndexInfosOfType(holder)[0]?.type ?? type, rest)} }`;
    if (step.kind === 'element' || step.kind === 'argument') {
      const parts =
        holder.aliasTypeArguments ??
        (checker.isArrayLikeType(holder) || holder.symbol?.name === 'Promise'
          ? checker.getTypeArguments(holder as ts.TypeReference)
          : []);
      const values = parts.map((part, index) =>
        index === step.index ? this.build(part, rest) : sampleOf(checker, part, 1),
      );
      return step.kind === 'element' ? `[${values.join(', ')}]` : `Promise.resolve(${values[0]})`;
    }
    if (!step.signature) return sampleOf(checker, type);

    const [next, ...further] = rest;
    const result = step.signature.getReturnType();
    if (next?.kind !== 'parameter')
      return `() => ${asBody(next?.kind === 'return' ? this.build(result, further) : sampleOf(checker, result))}`;
    const names = Array.from({ length: next.index! + 1 }, (_, index) => {
      const name = step.signature!.parameters[index]?.name ?? '';
      return /^[a-z]/i.test(name) ? name : `value${index + 1}`;
    });
    const returned = sampleOf(checker, result);
    return `(${names.join(', ')}) => { ${this.use(names.at(-1)!, further)}${returned === 'undefined' ? '' : ` return ${returned};`} }`;
  }

  /** Depends on the old type of a value. */
  private rely(value: string): string {
    const { checker } = this;
    const { before, after, at } = this.difference;
    const step = at.trail.at(-1);
    const property =
      step?.kind === 'property' &&
      step.after &&
      step.holder &&
      checker.getPropertyOfType(step.holder, step.name!);
    const written = before ?? (property ? checker.getTypeOfSymbol(property) : undefined);
    const type = written && instantiate(checker, written, this.given);
    if (!type || ['madePrivate', 'madeProtected'].includes(this.difference.kind))
      return `${value};`;
    if (type.flags & ts.TypeFlags.Any) return `${value}.anything;`;
    const lost =
      after &&
      this.variant &&
      type.flags & ts.TypeFlags.Object &&
      checker
        .getApparentType(type)
        .getProperties()
        .find(
          ({ name }) =>
            asKey(name) === name &&
            !checker.getPropertyOfType(checker.getApparentType(after), name),
        );
    return lost
      ? `${value}.${lost.name};`
      : `const result: ${typeText(checker, type, ts.TypeFormatFlags.InTypeAlias)} = ${value};`;
  }

  /** A value that the old type took. */
  private supply(type: ts.Type): string {
    const { checker } = this;
    const { members, before = type, after } = this.difference;
    const refused = membersOf(before).filter(
      (member) => !after || !checker.isTypeAssignableTo(member, after),
    );
    const choices = members ?? (refused.length > 0 ? refused : [before]);
    return sampleOf(checker, choices[Math.min(this.variant, choices.length - 1)]!);
  }
}
