import fc from 'fast-check';
import { expect, test } from 'vitest';
import { judgeEach, variants, worstOf } from '../../support/fences';

// In these pieces `$T` is the edited type, `$m` its member, `$v` a value, `$p` a parameter or a field,
// and `§` the place for unchanged members.
const EDITS = [
  'interface $T { §$m: string«→; added: number» }',
  'interface $T { §$m(): void; «→added(): void» }',
  'interface $T { §$m«?→»: string }',
  'interface $T { §$m: string«→ | undefined» }',
  'interface $T { §$m: number«→ | string» }',
  'interface $T { §kept: 1«; $m?: 1→» }',
  'interface $T { §$m(«→a: string»): void }',
  'interface $T { §$m?: (a: 1«→, b: 2») => void }',
  "interface $T { §$m: 'a' | 'b'«→ | 'c'» }",
  'type $T = { §$m: string« | null→» };',
  'declare class $T { §$m(«→a: string»): void }',
  'declare class $T { §$m: string«→ | undefined» }',
  'declare class $T extends Error { §$m(«→a: string»): void }',
  "type $T = 'a' | 'b'¶«→ | 'c'»;",
];
const USES = [
  'export declare function $v0($p: $T): void;',
  'export declare function $v1(): $T;',
  'export declare function $v2(then: ($p: $T) => void): void;',
  'export declare function $v3($p: $T): $T;',
  'export declare function $v4($p: Partial<$T>): void;',
  'export declare function $v5(): { §$p: $T };',
  'export declare const $v6: $T;',
  'export declare class $v7 { §constructor($p: $T); $p: $T }',
];
const MEMBERS = ['(): void', ': string', '?: number', ': { run(): void }', '?: () => void'];

const named = (...names) => fc.constantFrom(...names);
const dress = fc.record({
  T: named(
    'JobContext',
    'InternalState',
    'FormPrivate',
    'ClientApi',
    'AppInstance',
    '_Row',
    'Options',
  ),
  m: named('options', 'config', 'cache_', 'message', 'tagName', 'defaults'),
  v: named('defineConfig', 'defaults', 'appConfig', 'DEFAULT_SETTINGS', '_make', 'internal'),
  p: named('options', 'opts', 'settings', 'ctx'),
  members: fc.oneof(
    fc.array(named(...MEMBERS), { maxLength: 5 }),
    fc.tuple(named(...MEMBERS), fc.nat(15)).map(([member, count]) => Array(count).fill(member)),
  ),
});
const PLAIN = { T: 'Thing', m: 'part', v: 'use', p: 'value', members: [] };

const moduleOf = (text, { members, ...names }) =>
  text
    // A digit after the name would hide a rule that reads its ending.
    .replace(/\$v(\d)/g, (_, at) =>
      text.indexOf('$v') === text.indexOf(`$v${at}`) ? names.v : `other${at}`,
    )
    .replace(/\$([Tmp])/g, (_, key) => names[key])
    .replaceAll('§', members.map((member, at) => `same${at}${member}; `).join(''))
    .replace('¶', members.map((_, at) => ` | 'same${at}'`).join(''));

test('no verdict depends on what something is called, or on how many members it has', async () => {
  const api = fc
    .tuple(named('export ', ''), named(...EDITS), fc.shuffledSubarray(USES, { maxLength: 3 }))
    .map(([exported, edit, uses]) => [exported + edit, ...uses, 'export {};'].join('\n'));
  const cases = fc.sample(fc.tuple(api, dress), 400);
  const verdicts = async (dressOf) =>
    (await judgeEach(cases.map(([text, own]) => variants(moduleOf(text, dressOf(own)))))).map(
      worstOf,
    );
  const [plain, dressed] = [await verdicts(() => PLAIN), await verdicts((own) => own)];
  expect([...new Set(plain)]).toEqual(expect.arrayContaining(['breaking', 'risky', 'compatible']));
  expect(
    cases.flatMap(([text, own], at) =>
      plain[at] === dressed[at] ? [] : `${plain[at]}, but ${dressed[at]}: ${moduleOf(text, own)}`,
    ),
  ).toEqual([]);
});
