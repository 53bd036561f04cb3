import { ts } from 'ts-morph';
import type { Difference, Step } from '../compare/difference';
import type { Export } from '../compare/exports';
import type { Flows } from '../compare/flows';
import { defined, membersOf } from '../compare/shapes';
import { isEnum } from '../compare/symbols';
import type { Checker } from '../internals';
import type { Attempt, Judged } from './drafts';
import { ANYTHING, argumentsOf, asBody, asKey, objectOf, sampleOf } from './samples';
import { typeText } from './wording';

/** How a user's file names an export. */
function nameIn({ name }: Export): { imported: string; local: string } {
  const [imported = '', ...members] = name.split('.');
  return { imported, local: [imported === 'default' ? 'main' : imported, ...members].join('.') };
}

function attempt(record: Export, isType: boolean, lines: string[]): Attempt {
  const { imported } = nameIn(record);
  const clause = imported === 'default' ? 'main' : `{ ${imported} }`;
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
  return [0, 1].flatMap((variant) => {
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
  constructor(
    private readonly checker: Checker,
    private readonly difference: Difference,
    /** Which of two ways to choose, where there is a choice. */
    private readonly variant: number,
  ) {}

  /** A statement that takes a value from the API. */
  use(value: string, [step, ...rest]: Step[]): string {
    const { checker } = this;
    if (!step) return this.rely(value);
    const sure =
      /[\w$]$/.test(value) && !value.includes('.') && !value.includes('(')
        ? value
        : this.variant
          ? `${value}!`
          : value;
    if (step.kind === 'property')
      return this.use(
        asKey(step.name!) === step.name ? `${sure}.${step.name}` : `${sure}[${asKey(step.name!)}]`,
        rest,
      );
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
    const named =
      next?.kind === 'typeParameter' && this.variant ? step.signature.typeParameters : undefined;
    const types = named
      ? `<${named.map((parameter) => typeText(checker, parameter.getConstraint() ?? checker.getNumberType())).join(', ')}>`
      : '';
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
    const names = Array.from({ length: next.index! + 1 }, (_, index) =>
      index === next.index ? 'given' : `_${index}`,
    );
    const returned = sampleOf(checker, result);
    return `(${names.join(', ')}) => { ${this.use('given', further)}${returned === 'undefined' ? '' : ` return ${returned};`} }`;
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
    const type = before ?? (property ? checker.getTypeOfSymbol(property) : undefined);
    if (!type || ['madePrivate', 'madeProtected'].includes(this.difference.kind))
      return `${value};`;
    if (type.flags & ts.TypeFlags.Any) return `${value}.anything;`;
    const lost =
      after &&
      this.variant &&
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
