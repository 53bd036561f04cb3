import { Project, ts } from 'ts-morph';
import { expect, test } from 'vitest';
import * as internals from '../../../server/src/languages/typescript/internals';

// Fails when an upgrade of the compiler moves something that internals.ts reaches for.

const project = new Project({
  useInMemoryFileSystem: true,
  compilerOptions: { strict: true, allowJs: true, lib: ['lib.es5.d.ts'] },
});
const file = project.createSourceFile(
  'a.ts',
  `type List<T> = T[];
  type Choice<T> = T extends 1 ? T[] : never;
  type Copy<T> = { [K in keyof T]: T[K] };
  type Chosen<U> = Choice<U>;
  type Pair = 1 | 2;
  type Written = Pair | 3;
  type Frozen = Readonly<{ a: 1 }>;
  type Lost = Missing;
  type Text = Box<string>;
  interface Box<T> { get<K extends T>(key: K, more?: 1, ...rest: 2[]): T }
  const wrong: 1 = 2;
  const alsoWrong: 1 = 3;
  import type { loose } from './b';
  /** Words. */
  export = wrong;`,
).compilerNode;
const script = project.createSourceFile('b.js', 'export function loose(a) {}').compilerNode;
const program = project.getProgram().compilerObject;
const checker = program.getTypeChecker();

const symbolOf = (name) => internals.localsOf(file).get(name);
const typeOf = (name) => checker.getDeclaredTypeOfSymbol(symbolOf(name));
const nodeOf = (name) => symbolOf(name).declarations[0];
const text = (type) => checker.typeToString(type, undefined, ts.TypeFormatFlags.InTypeAlias);
const [get] = checker.getTypeOfSymbol(typeOf('Text').getProperty('get')).getCallSignatures();

test('types are instantiated', () => {
  const sources = checker.getLocalTypeParametersOfClassOrInterfaceOrTypeAlias(symbolOf('List'));
  const targets = [checker.getStringType()];
  expect(text(internals.instantiate(checker, typeOf('List'), { sources, targets }))).toBe(
    'string[]',
  );
  expect(text(internals.partOf(checker, typeOf('Chosen'), nodeOf('Choice').type.trueType))).toMatch(
    /U\)?\[\]/,
  );
  expect(text(internals.partOfSignature(checker, get, get.declaration.type))).toBe('string');
  expect(text(internals.constraintOf(checker, get.typeParameters[0]))).toBe('string');
});

test('types show how they were written', () => {
  expect(internals.mappedNodeOf(typeOf('Copy'))).toBe(nodeOf('Copy').type);
  expect(text(internals.keyParameterOf(checker, typeOf('Copy')))).toBe('K');
  expect(internals.writtenMembers(typeOf('Written'))).toContain(typeOf('Pair'));
  expect(checker.getUnionType([typeOf('Pair'), typeOf('Written')]).types).toHaveLength(3);
  expect(internals.isMadeReadonly(typeOf('Frozen').getProperty('a'))).toBe(true);
  expect([typeOf('Lost'), checker.getAnyType()].map(internals.isUnresolved)).toEqual([true, false]);
  expect(internals.idOf(typeOf('Pair'))).not.toBe(internals.idOf(typeOf('Written')));
});

test('signatures show their parameters', () => {
  const untyped = checker.getSignatureFromDeclaration(script.statements[0]);
  expect([get, untyped].map(internals.leastArguments)).toEqual([1, 0]);
  expect([get, untyped].map(internals.hasRestParameter)).toEqual([true, false]);
  expect(text(checker.getParameterType(get, 5))).toBe('2');
});

test('files show their symbols, comments and errors', () => {
  expect(checker.resolveExternalModuleSymbol(internals.ownSymbolOf(file)).name).toBe('wrong');
  expect(checker.getTypeOnlyAliasDeclaration(symbolOf('loose'))).toBe(nodeOf('loose'));
  expect(internals.jsDocOf(file.statements.at(-1))).toHaveLength(1);
  expect(internals.syntaxErrorsOf(ts.createSourceFile('c.ts', 'let = (', 99))).not.toEqual([]);
  const errors = internals.errorsIn(program, file, [nodeOf('wrong').parent.parent]);
  expect(errors.map(({ messageText }) => messageText).join()).toMatch(/^[^3]*Type '2'[^3]*$/);
});
