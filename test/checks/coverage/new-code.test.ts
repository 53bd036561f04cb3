import fs from 'node:fs';
import path from 'node:path';
import { format } from 'prettier';
import { expect, test } from 'vitest';
import { findNewCode } from '../../../server/src/checks/coverage/new-code';
import { changedFile } from '../../../server/src/git/change';
import { executableLines } from '../../../server/src/languages/executable';
import { PROJECT } from '../../support/repo';
import { snapshotOf } from '../../support/snapshot';

/** "kind: text" for each executable line that holds new code. */
async function newCode(before, after) {
  const [base, target] = [snapshotOf(before), snapshotOf(after)];
  const files = Object.keys({ ...before, ...after }).map((path) => {
    const status = !(path in before) ? 'added' : path in after ? 'modified' : 'deleted';
    return changedFile({ status, path, oldPath: path, fingerprint: '' }, base, target);
  });
  const change = { base, target, files, parents: [{ base, target, files }] };
  const found = await findNewCode({ change, files, exclude: [], earlierTexts: () => new Map() });
  const rows = [];
  for (const [file, lines] of found) {
    const executable = await executableLines(target, file);
    for (const [line, { kind }] of lines)
      if (executable.has(line)) rows.push(`${kind}: ${after[file].split('\n')[line - 1].trim()}`);
  }
  return rows;
}

const inFunction = (code) => `function f(a, b) {\n${code.replaceAll('; ', ';\n')}\n}\n`;
const edit = (before, after) =>
  newCode({ 'a.tsx': inFunction(before) }, { 'a.tsx': inFunction(after) });

test.each([
  ['g("x",0XFF,{"k":1.0})', "g(\n'x',\n0xff,\n{ k: 1 },\n);"],
  ['if (a) g()', 'if (a) {\ng();\n}'],
  ['a.map(x => x + 1)', 'a.map((x: number) => {\nreturn (x as number) + 1;\n})'],
  ['return <p>one two {a} <b/></p>', "return (\n<p>\none\ntwo {a}{' '}\n<b />\n</p>\n)"],
  ['g(a && (b && c))', 'g(a && b && c)'],
  ['const x = g(); h({ x }, x)', 'const y = g(); h({ x: y }, y)'],
  ['const { x } = a; h(x)', 'const { x: y } = a; h(y)'],
  ['a.map((a) => a + b)', 'a.map((item) => item + b)'],
  ['g(); h()', 'h(); g()'],
])('%j is no new code as %j', async (before, after) => {
  expect(await edit(before, after)).toEqual([]);
});

test.each([
  ['return a', 'return b'],
  ['return a - b', 'return b - a'],
  ['return (a + b) * 2', 'return a + b * 2'],
  ['return -a', 'return +a'],
  ['g(a, null)', 'g(a)'],
  ['g(a?.x)', 'g(a.x)'],
  ['return Math.min(a, b)', 'return Math.max(a, b)'],
  ['g({ method: a })', 'g({ body: a })'],
  ['const { x } = a', 'const { y } = a'],
  ['a.map((x) => b)', 'a.map((x) => x)'],
  ['g(a)', 'return g(a)'],
])('%j is edited in %j', async (before, after) => {
  expect(await edit(before, after)).toEqual([`edited: ${after}`]);
});

test.each([
  ["g('one', a)", "g('two', a)"],
  ['g(`one ${a}`)', 'g(`two ${a}!`)'],
  ['return <p>one</p>', 'return <p>two</p>'],
])('%j is only reworded in %j', async (before, after) => {
  expect(await edit(before, after)).toEqual([`reworded: ${after}`]);
});

test('wrapping adds only the wrapper, and a repeated statement is new under its new guard', async () => {
  expect(
    await edit(
      'if (a) {\nreturn null; }',
      'if (b) {\n return null; }\n if (a) {\n  return null; }',
    ),
  ).toEqual(['added: if (b) {', 'added: return null;']);
});

const TOTAL = 'function total(items) {\n  const sum = add(items);\n  return round(sum);\n}\n';

test('a move is not new, but a copy is, and so is a statement added on the way', async () => {
  const before = { 'a.ts': TOTAL };
  expect(await newCode(before, { 'b.ts': `export ${TOTAL}` })).toEqual([]);
  expect(await newCode(before, { 'b.ts': TOTAL, 'c.ts': TOTAL })).toHaveLength(2);
  expect(await newCode(before, { 'a.ts': TOTAL.replace('total', 'copy') + TOTAL })).toHaveLength(2);
  const grown = TOTAL.replace('total', 'price')
    .replaceAll('sum', 'net')
    .replace('  return', '  check(net);\n  return');
  expect(await newCode(before, { 'b.ts': grown })).toEqual(['added: check(net);']);
});

test('a small statement that is deleted here and written there did not move', async () => {
  expect(
    await newCode(
      { 'a.ts': 'function f() {\n  g();\n  return null;\n}\n', 'b.ts': 'function h() {\n}\n' },
      { 'a.ts': 'function f() {\n  g();\n}\n', 'b.ts': 'function h() {\n  return null;\n}\n' },
    ),
  ).toEqual(['added: return null;']);
});

test('a use follows a renamed export or member, but calling another export is an edit', async () => {
  const user = (name) => `import { ${name} } from './a';\nfunction f(x) {\n  ${name}(x);\n}\n`;
  const before = { 'a.ts': `export ${TOTAL}export function other() {}\n`, 'b.ts': user('total') };
  const renamed = before['a.ts'].replace('total', 'price');
  expect(await newCode(before, { 'a.ts': renamed, 'b.ts': user('price') })).toEqual([]);
  expect(await newCode(before, { ...before, 'b.ts': user('other') })).toEqual([
    'edited: other(x);',
  ]);
  const member = 'class A {\n  size = 1;\n  grow() {\n    this.size++;\n  }\n}\n';
  expect(await newCode({ 'a.ts': member }, { 'a.ts': member.replaceAll('size', 'n') })).toEqual([]);
});

test('in another language, a line that moved or changed its layout is not new', async () => {
  const tax = "def tax(amount):\n  rate = lookup('vat', amount)\n  return amount*rate\n";
  const tidy = 'def tax(amount):\n    rate = lookup(\n        "vat",\n        amount,\n    )\n';
  expect(await newCode({ 'a.py': tax }, { 'a.py': `${tidy}    return amount * rate\n` })).toEqual(
    [],
  );
  expect(await newCode({ 'a.py': tax }, { 'b.py': tax })).toEqual([]);
  expect(
    await newCode({ 'a.py': tax }, { 'a.py': `${tidy}    log(1)\n    return amount / rate\n` }),
  ).toEqual(['added: log(1)', 'edited: return amount / rate']);
});

test('in another language, what a string interpolates is no mere text', async () => {
  const [before, text, name] = ['Hi {a}', 'Bye {a}', 'Hi {b}'].map((words) => ({
    'a.py': `say(f"${words}")\n`,
  }));
  expect(await newCode(before, text)).toEqual(['reworded: say(f"Bye {a}")']);
  expect(await newCode(before, name)).toEqual(['edited: say(f"Hi {b}")']);
});

test('a formatter run over real source writes nothing new', async () => {
  const folder = path.join(PROJECT, 'server/src/checks');
  const style = { parser: 'typescript', printWidth: 50, semi: false, arrowParens: 'avoid' };
  const [before, after] = [{}, {}];
  for (const file of fs.readdirSync(folder).filter((name) => name.endsWith('.ts'))) {
    before[file] = fs.readFileSync(path.join(folder, file), 'utf8');
    after[file] = await format(before[file], style);
  }
  expect(Object.keys(before).length).toBeGreaterThan(3);
  expect(await newCode(before, after)).toEqual([]);
});
