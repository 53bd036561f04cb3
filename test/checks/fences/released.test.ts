import { expect, test } from 'vitest';
import { Repo, tempFolder } from '../../support/repo';
import {
  brief,
  findingsOf,
  manifest,
  ONLY_FENCES,
  PUBLISHED,
  tsconfig,
} from '../../support/fences';

const index = (...lines) => ({ 'src/index.ts': lines.join('\n') });
const fn = (name, list = '') => `export declare function ${name}(${list}): void;`;

/** A repository whose release and base hold these files. */
function since(released, base, tag = 'v1.2.3') {
  const repo = new Repo({ ...PUBLISHED, ...released });
  repo.git('tag', '-a', '-m', 'Release', tag);
  return repo.commit(base);
}

test('a break stands only where it breaks the release too, and the bump follows', async () => {
  const repo = since(index(fn('area')), index(fn('area'), fn('draft')));
  const judged = async (files, options = {}) => {
    const { findings, bumps } = await repo.stage(files).check({ only: ['fences'], ...options });
    return [...brief(findings), bumps[0].bump];
  };
  const changed = index(fn('area'), fn('draft', 'a: 1'));
  expect(await judged(changed)).toEqual(['unreleased draft', 'minor']);
  expect(await judged(changed, { target: 'worktree' })).toEqual(['unreleased draft', 'minor']);
  expect(await judged(index(fn('area')))).toEqual(['unreleased draft', 'none']);
  expect(await judged(index(fn('area', 'a: 1')))).toEqual([
    'breaking area',
    'unreleased draft',
    'major',
  ]);

  repo.stage(changed).commit();
  const { findings, bumps } = await repo.check({ ...ONLY_FENCES, base: 'v1.2.3' });
  expect([...brief(findings), bumps[0].bump]).toEqual(['compatible draft', 'minor']);
});

test('a second rename does not claim that the release is unbroken', async () => {
  const repo = since(index(fn('f')), index(fn('g'))).stage(index(fn('h')));
  expect((await findingsOf(repo))[0].detail).toMatch(/What that breaks was not in v1.2.3/);
});

test('a kept result gives way to a tag that comes or goes', async () => {
  const repo = since(index(fn('area')), index(fn('area'), fn('draft'))).stage(index(fn('area')));
  expect((await findingsOf(repo))[0].detail).toMatch(/was not in v1.2.3/);
  repo.git('tag', '-d', 'v1.2.3');
  expect(await findingsOf(repo)).toMatchObject([
    {
      code: 'fence.breaking',
      detail: expect.stringMatching(/No tag names version 1.2.3, so the base/),
    },
  ]);
  repo.git('tag', '1.2.3', 'HEAD~');
  expect(brief(await findingsOf(repo))).toEqual(['unreleased draft']);
});

test('a tag that is no ancestor, or that a shallow clone lacks, is no release', async () => {
  const repo = since(index(fn('area')), index(fn('area'), fn('draft')));
  const clone = tempFolder();
  repo.git('clone', '-q', '--no-local', '--depth=1', '.', clone);
  repo.git('tag', '-f', 'v1.2.3', repo.git('commit-tree', '-m', 'Aside', 'HEAD~^{tree}'));
  expect(brief(await findingsOf(repo.stage(index(fn('area')))))).toEqual(['breaking draft']);
  repo.root = clone;
  expect(brief(await findingsOf(repo.stage(index(fn('area')))))).toEqual(['breaking draft']);
});

const options = (members) => `export interface Options { ${members} }`;
const takes = fn('send', 'options: Options');

test.each([
  [
    'a member that was added since',
    [options('a?: 1'), options('a?: 1; b?: 2'), options('a?: 1')].map((text) => index(text, takes)),
    ['unreleased Options.b'],
  ],
  [
    'a new member, beside an earlier break of the same type',
    [options('a?: 1'), options('b?: 2'), options('')].map((text) => index(text, takes)),
    ['unreleased Options.b'],
  ],
  [
    'a change that is taken back',
    [index(fn('f', 'a: 1')), index(fn('f', 'a: 1 | 2')), index(fn('f', 'a: 1'))],
    ['unreleased f'],
  ],
  [
    'a type that was written in place at the release',
    [
      index(fn('send', 'options: { a?: 1; b?: 2 }')),
      index(options('a?: 1; b?: 2'), takes),
      index(options('a?: 1'), takes),
    ],
    ['breaking Options.b'],
  ],
  [
    'a type that the release only handed out',
    [
      ['a: 1', ''],
      ['a: 1', takes],
      ['a: 1; b: 2', takes],
    ].map(([members, more]) =>
      index(options(members), 'export declare function make(): Options;', more),
    ),
    ['risky Options.b'],
  ],
  [
    'a file that moved since',
    [
      { ...index("export * from './a';"), 'src/a.ts': `${fn('f')}\n${fn('g')}` },
      {
        ...index("export * from './b';"),
        'src/a.ts': null,
        'src/b.ts': `${fn('f')}\n${fn('g')}\n${fn('h')}`,
      },
      { 'src/b.ts': fn('f', 'a: 1') },
    ],
    ['breaking f', 'breaking g', 'unreleased h'],
  ],
  [
    'a function that has gained a second name since',
    [
      index(fn('f').replace('export ', ''), 'export { f as old };'),
      index(fn('f'), 'export { f as old };'),
      index(fn('f', 'a: 1'), 'export { f as old };'),
    ],
    ['breaking f'],
  ],
  [
    'a released member, behind a type that has been reshaped since',
    [
      'export interface Result { ok: boolean; size: 1 }',
      'interface Done { ok: true; size: 1; at: 1 } export type Result = Done | { ok: false; why: 1 };',
      'interface Done { ok: true; at: 1 } export type Result = Done | { ok: false; why: 1 };',
    ].map((text) => index(text, 'export declare function run(): Result;')),
    ['breaking Done.size'],
  ],
  [
    'a new type, beside one that has been reshaped since',
    [
      'export interface Result { ok: boolean } export class Task { result?: Result }',
      ...['', '; b: 2'].map(
        (more) => `export type Result = { a: 1 } | { b: 1 }; export interface Host { a: 1${more} }
        export declare class Task { result?: Result; constructor(host?: Host) }`,
      ),
    ].map((text) => index(text)),
    ['unreleased Host.b'],
  ],
  [
    'a frozen symbol',
    [
      index(fn('area')),
      index(fn('area'), `/** @frozen */ ${fn('f')}`),
      index(fn('area'), `/** @frozen */ ${fn('f', 'a: 1')}`),
    ],
    ['frozen f'],
  ],
  [
    'a command that was added since, and one that was released',
    [{ old: './a.js' }, { old: './a.js', fresh: './a.js' }, {}].map((bin) => ({
      ...index(fn('f')),
      'package.json': manifest({ bin }),
    })),
    ['breaking', 'unreleased'],
  ],
])('%s', async (_, [released, base, target], expected) => {
  expect(brief(await findingsOf(since(released, base).stage(target)))).toEqual(expected);
});

test.each([
  ['@shop/a@1.2.3', 'unreleased', 'breaking'],
  ['a-v1.2.3', 'unreleased', 'breaking'],
  ['v1.2.3', 'unreleased', 'breaking'],
  ['@shop/b@1.2.3', 'breaking', 'unreleased'],
])('in a workspace, %s is the release of one package', async (tag, inA, inB) => {
  const member = (name, version, ...lines) => ({
    [`packages/${name}/package.json`]: manifest({ name: `@shop/${name}`, version }),
    [`packages/${name}/tsconfig.json`]: tsconfig(),
    [`packages/${name}/src/index.ts`]: [fn('kept'), ...lines].join('\n'),
  });
  const root = { 'package.json': { private: true, workspaces: ['packages/*'] } };
  const repo = since(
    { ...root, ...member('a', '1.2.3'), ...member('b', '0.1.0') },
    { ...member('a', '1.2.3', fn('a')), ...member('b', '1.2.3', fn('b')) },
    tag,
  ).stage({ ...member('a', '1.2.3'), ...member('b', '1.2.3') });
  expect(brief(await findingsOf(repo))).toEqual([`${inA} a`, `${inB} b`].sort());
});

test('a package with a new name is risky', async () => {
  const repo = new Repo({ ...PUBLISHED, ...index(fn('f')) });
  repo.stage({ 'package.json': manifest({ name: 'example' }) });
  expect(await findingsOf(repo)).toMatchObject([
    { code: 'fence.risky', path: 'package.json', line: 2 },
  ]);
});
