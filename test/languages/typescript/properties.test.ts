import fc from 'fast-check';
import { ts, Project } from 'ts-morph';
import { expect, test } from 'vitest';
import { Gate } from '../../../server/src/gate/gate';
import { Cancelled } from '../../../server/src/support/errors';
import { Repo } from '../../support/repo';
import {
  brief,
  EVERY_FILE,
  findingsOf,
  judge,
  judgeEach,
  ONLY_FENCES,
  PUBLISHED,
  variants,
  worstOf,
} from '../../support/fences';

// A generated type comes with values of it, from which ordinary calls are written.
const LEAVES = [
  { type: 'string', values: ["'a'", "'other'"] },
  { type: 'number', values: ['1'] },
  { type: 'boolean', values: ['true', 'false'] },
  { type: "'a'", values: ["'a' as const"] },
  { type: 'null', values: ['null'] },
  { type: 'Date', values: ['new Date()'] },
];
const { shape } = fc.letrec((tie) => ({
  shape: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(...LEAVES),
    tie('union'),
    tie('list'),
    tie('object'),
    tie('promise'),
    tie('maker'),
  ),
  union: fc
    .tuple(tie('shape'), tie('shape'))
    .map(([a, b]) => ({ type: `(${a.type} | ${b.type})`, values: [...a.values, ...b.values] })),
  list: fc
    .tuple(fc.constantFrom('Array', 'ReadonlyArray'), tie('shape'))
    .map(([name, { type, values }]) => ({
      type: `${name}<${type}>`,
      values: values.map((value) => `[${value}]`),
    })),
  promise: tie('shape').map(({ type, values }) => ({
    type: `Promise<${type}>`,
    values: values.map((value) => `new Promise<${type}>((give) => give(${value}))`),
  })),
  maker: tie('shape').map(({ type, values }) => ({
    type: `(() => ${type})`,
    values: values.map((value) => `() => (${value})`),
  })),
  object: fc
    .tuple(fc.constantFrom('x', 'y'), fc.boolean(), tie('shape'))
    .map(([key, isOptional, { type, values }]) => ({
      type: `{ id: 1; ${key}${isOptional ? '?' : ''}: ${type} }`,
      values: [
        ...values.map((value) => `{ id: 1, ${key}: ${value} }`),
        ...(isOptional ? ['{ id: 1 }'] : []),
      ],
    })),
}));
const signature = fc.record({
  parameters: fc.array(shape, { maxLength: 3 }),
  least: fc.nat(3),
  result: shape,
});
const edit = fc.oneof(
  fc.tuple(fc.nat(2), shape).map(([at, other]) => (old) => ({
    ...old,
    parameters: old.parameters.toSpliced(at, 1, other),
  })),
  fc.tuple(fc.nat(2), shape).map(([at, other]) => (old) => ({
    ...old,
    parameters: old.parameters.map((each, index) =>
      index === at ? { type: `${each.type} | ${other.type}` } : each,
    ),
  })),
  fc.nat(2).map((at) => (old) => ({ ...old, parameters: old.parameters.toSpliced(at, 1) })),
  fc.nat(3).map((least) => (old) => ({ ...old, least })),
  shape.map((result) => (old) => ({ ...old, result })),
  shape.map((other) => (old) => ({
    ...old,
    result: { type: `${old.result.type} | ${other.type}` },
  })),
);
const declared = (header) => `export declare function f${header};`;
const FORMS = [
  [declared, 'api.f'],
  [(header) => `export declare class C { private own: 1; m${header}; }`, 'new api.C().m'],
  [(header) => `interface I { m${header} } export declare const i: I;`, 'api.i.m'],
  // Generic, as a function and in a class.
  [(header) => declared(`<T = 1>${header.replace('(', '(this: T | unknown, ')}`), 'api.f'],
  [(header) => `export declare class C<T> { held: T; m${header}; }`, 'new api.C<1>().m'],
  [(header) => `type Id<T> = { m: T }; export declare const i: Id<{ ${header} }>;`, 'api.i.m'],
  // Before and after another overload.
  [(header) => `${declared(header)} ${declared('(a: symbol): symbol')}`, 'api.f'],
  [(header) => `${declared('(a: symbol): symbol')} ${declared(header)}`, 'api.f'],
  // Behind a conditional type.
  [
    (header) => `type If<T> = T extends 1 ? { m${header} } : never; export declare const i: If<1>;`,
    'api.i.m',
  ],
];

const moduleOf = ({ parameters, least, result }, [declare], name = 'p') =>
  declare(
    `(${parameters.map(({ type }, at) => `${name}${at}${at < least ? '' : '?'}: ${type}`).join(', ')}): ${result.type}`,
  );

function callsOf({ parameters, least, result }, [, callee]) {
  const firsts = parameters.map(({ values }) => values[0]);
  const lists = [
    firsts.slice(0, least),
    ...parameters.flatMap(({ values }, at) => values.map((value) => firsts.with(at, value))),
  ];
  return lists
    .map((list, index) => `const r${index}: ${result.type} = ${callee}(${list.join(', ')});`)
    .join('\n');
}

/** Whether each `[before, after, user]` compiles against the first module and not the second. */
function breaks(triples) {
  const project = new Project({
    useInMemoryFileSystem: true,
    compilerOptions: {
      strict: true,
      lib: ['lib.es2022.d.ts'],
      target: ts.ScriptTarget.ES2022,
      module: ts.ModuleKind.ESNext,
    },
  });
  const users = triples.map(([before, after, user], index) =>
    [before, after].map((text, side) => {
      project.createSourceFile(`api-${index}-${side}.ts`, text);
      const importing = user.replace(/from '.*'/, `from './api-${index}-${side}'`);
      return project.createSourceFile(`user-${index}-${side}.ts`, importing);
    }),
  );
  const program = project.getProgram().compilerObject;
  const compiles = (file) => program.getSemanticDiagnostics(file.compilerNode).length === 0;
  return users.map(([before, after]) => compiles(before) && !compiles(after));
}

/** Holds the gate to the compiler, for misses and for false blocks. */
async function expectAgreement(triples, leastBroken, accepted = ['breaking']) {
  const found = await judgeEach(triples);
  const isBroken = breaks(triples);
  expect(isBroken.filter(Boolean).length).toBeGreaterThan(leastBroken);
  expect(triples.filter((_, at) => isBroken[at] && !accepted.includes(worstOf(found[at])))).toEqual(
    [],
  );

  // A block that these calls do not bear out needs a witness. A removal needs none.
  const doubted = triples.filter(
    (_, at) =>
      !isBroken[at] &&
      worstOf(found[at]) === 'breaking' &&
      !found[at].some(({ detail }) => /was removed/.test(detail)),
  );
  if (doubted.length === 0) return;
  const witnesses = (await judgeEach(doubted, { witnesses: true })).map(
    (findings) => findings.find(({ witness }) => witness)?.witness ?? '',
  );
  const isShown = breaks(doubted.map(([before, after], at) => [before, after, witnesses[at]]));
  expect(doubted.filter((_, at) => !isShown[at])).toEqual([]);
}

test('the gate says breaking where an ordinary call stops compiling, and nowhere else', async () => {
  const cases = fc.sample(fc.tuple(signature, edit, fc.constantFrom(...FORMS)), 300);
  const triples = cases.map(([old, change, form]) => [
    moduleOf(old, form),
    moduleOf(change(old), form),
    `import * as api from 'api';\n${callsOf(old, form)}`,
  ]);
  await expectAgreement(triples, 100);
});

test('so it does where a constraint or a branch of a generic type changes, unless it cannot decide', async () => {
  const cases = fc.sample(fc.tuple(shape, shape), 40).flatMap(([old, other]) => {
    const calls = (call) =>
      `import * as api from 'api';\n${old.values.map((value, at) => `const r${at}: ${old.type} = ${call(value)};`).join('\n')}`;
    return [other.type, `${old.type} | ${other.type}`].flatMap((type) => {
      const edited = `«${old.type}→${type}»`;
      return [
        [
          ...variants(`export declare function f<T extends ${edited}>(a: T): T;`),
          calls((value) => `api.f<${old.type}>(${value})`),
        ],
        [
          ...variants(`export declare function f<T>(a: T): T extends 1 ? ${edited} : never;`),
          calls(() => 'api.f(1 as const)'),
        ],
      ];
    });
  });
  await expectAgreement(cases, 60, ['breaking', 'risky']);
});

test('a parameter that takes more is never a break', async () => {
  const cases = fc.sample(fc.tuple(shape, shape), 150);
  const pairs = cases.map(([a, b]) =>
    variants(`export declare function f(a: ${a.type}«→ | ${b.type}, b?: ${b.type}»): void;`),
  );
  const found = await judgeEach(pairs);
  expect(pairs.filter((_, index) => worstOf(found[index]) !== 'compatible')).toEqual([]);
});

test('a module against itself, reformatted or moved, gives nothing', async () => {
  const cases = fc.sample(fc.tuple(signature, fc.constantFrom(...FORMS), fc.boolean()), 120);
  const before = { ...EVERY_FILE };
  const after = {};
  cases.forEach(([each, form, isMoved], index) => {
    const reformatted = `// Words.\r\n${moduleOf(each, form, 'renamed').replaceAll("'", '"').replaceAll(', ', ',\r\n  ')}`;
    before[`src/case${index}.ts`] = moduleOf(each, form);
    after[`src/case${index}.ts`] = isMoved ? `export * from '../moved/${index}';` : reformatted;
    if (isMoved) after[`moved/${index}.ts`] = reformatted;
  });
  expect(await judge(before, after)).toEqual([]);
});

test('a gate that has seen every earlier state says what a new process says', async () => {
  const installed = (type) => ({
    'node_modules/shapes/index.d.ts': `export interface A { a: 1 }\nexport interface B { a: ${type} }`,
  });
  const steps = [
    ...['A', 'B'].map(
      (name) => (repo) =>
        repo.stage({
          'src/index.ts': `import type * as s from 'shapes';\nexport * from './a';\nexport declare function g(a: s.${name}): void;`,
        }),
    ),
    ...['', 'a: 1', 'a?: 1'].map(
      (list) => (repo) => repo.stage({ 'src/a.ts': `export function f(${list}): void {}` }),
    ),
    ...['1', '"other"'].map((type) => (repo) => repo.write(installed(type))),
    (repo) => repo.commit(),
  ];
  const repo = new Repo({ ...PUBLISHED, 'src/use.ts': "import { f } from './a';\nf();" });
  for (const step of [steps[0], steps[2], steps[7], steps[1]]) step(repo);
  const gate = await Gate.open(repo.root);
  const warm = async () => (await gate.check({ only: ['fences'] })).report.findings;

  // Installing a dependency changes no blob, and must still change the answer.
  expect(brief(await warm())).toEqual(['risky g']);
  steps[6](repo);
  expect(brief(await warm())).toEqual(['breaking g']);
  steps[5](repo);
  expect(await warm()).toEqual([]);

  for (const [index, step] of fc.sample(fc.constantFrom(...steps), 16).entries()) {
    step(repo);
    const findings = await warm();
    if (index % 4 < 3) continue;
    const cold = JSON.parse(repo.cli(['check', '--format', 'json']).stdout).findings;
    expect(findings).toEqual(cold.filter(({ code }) => code.startsWith('fence.')));
  }
});

test('a newer request stops the work', async () => {
  const repo = new Repo({ ...PUBLISHED, 'src/index.ts': 'export const a = 1;' }).stage({
    'src/index.ts': 'export {};',
  });
  let left = 10;
  const checkpoint = () => {
    if (--left < 0) throw new Cancelled();
  };
  await expect(repo.judge({ ...ONLY_FENCES, checkpoint })).rejects.toThrow(Cancelled);
  expect(brief(await findingsOf(repo))).toEqual(['breaking a']);
});
