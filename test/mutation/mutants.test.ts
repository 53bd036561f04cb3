import fs from 'node:fs';
import path from 'node:path';
import vm from 'node:vm';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { mutantsOf } from '../../server/src/languages/typescript/mutants';
import { chooseMutants } from '../../server/src/mutation/choose';
import { instrument } from '../../server/src/mutation/instrument';
import { PROJECT } from '../support/repo';

function allOf(text, file = 'a.ts') {
  const snapshot = { read: () => text, blobId: () => text };
  const lines = new Set(text.split('\n').map((_, index) => index + 1));
  return mutantsOf(snapshot, file, lines).map((mutant, index) => ({ ...mutant, id: index + 1 }));
}

test.each([
  ['if (a >= 65) b();', ['a > 65', 'false', 'true']],
  ['f(a && b);', ['a', 'b', '']],
  ['const c = a+-b;', ['a- -b']],
  ['const c = a?.b.c ?? d;', ['a?.b.c', 'a.b.c']],
  ['const LIMIT = 10;', ['11']],
  ['const f = (s) => s.trim();', ['undefined', 's']],
  ['const most = a > b ? a : b;', ['false', 'true']],
  ['if (verbose) console.log(a + 1);', []],
  ['const e = new RangeError(`${a + 1} is too big`);', []],
  ['/* istanbul ignore next */\nconst c = a + b;', []],
  ['if (import.meta.vitest) { check(a + 1); }', []],
  ['if (import.meta.vitest) check(a + 1); else b = c * d;', ['c / d', '']],
  ['type A = true; declare const b = 1; enum C { D = 1 + 2 }', []],
])('%s has the mutants %j', (code, replacements) => {
  expect(allOf(code).map(({ replacement }) => replacement)).toEqual(replacements);
});

test('instrumented code is the original until a mutant is on, even without semicolons', () => {
  const text = '#!/usr/bin/env node\nvar out = []\nvar a = 2\na > 1 && out.push(a * 3)\n';
  const mutants = allOf(text, 'a.js');
  const outWith = (replacement) => {
    const active = mutants.find((mutant) => mutant.replacement === replacement)?.id;
    const scope = { process: { gatepostMutant: (id) => id === active } };
    vm.runInNewContext(instrument(text, 'a.js', mutants), scope);
    return [...scope.out];
  };
  expect(['none', 'a / 3', '', 'a > 1'].map(outWith)).toEqual([[6], [2 / 3], [], []]);
});

test('real source still parses with every mutant in it', () => {
  const folder = path.join(PROJECT, 'server/src/checks');
  const files = fs.readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.ts'));
  expect(files.length).toBeGreaterThan(10);
  for (const file of files) {
    const text = fs.readFileSync(path.join(folder, file), 'utf8');
    const mutants = allOf(text);
    const code = mutants.length > 0 ? instrument(text, file, mutants) : text;
    const { diagnostics } = ts.transpileModule(code, { reportDiagnostics: true });
    expect([file, diagnostics.map(({ messageText }) => messageText)]).toEqual([file, []]);
  }
});

test('a cap spreads over the lines', () => {
  const mutants = allOf('if (a > 1 && b > 2) c();\nif (d > 1) e();\nconst f = g + h;\n');
  expect(chooseMutants(mutants, 3).map(({ line }) => line)).toEqual([1, 2, 3]);
});

test.each([
  ['function f() { const g = () => { return a + 1; }; }', 'f'],
  ['const f = function g() { a(); };', 'g'],
  ['class A { f() { a(); } }', 'f'],
  ['class A { get f() { return a + 1; } }', ''],
  ['function f(b = a + 1) {}', 'f'],
  ['A.prototype.f = function () { return a + 1; };', ''],
  ['wrap(() => { function f() { a(); } });', ''],
])('the last mutant of %s lies within "%s"', (code, name) => {
  expect(allOf(code).at(-1).within).toBe(name);
});
