import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LineMap } from '../../server/src/git/line-map';
import { tempFolder } from '../support/repo';

const text = (lines) => lines.map((line) => `${line}\n`).join('');

function addedByGit(folder, before, after) {
  fs.writeFileSync(path.join(folder, 'a'), text(before));
  fs.writeFileSync(path.join(folder, 'b'), text(after));
  const args = ['diff', '--no-index', '--minimal', '--no-indent-heuristic', '-U0', 'a', 'b'];
  const { stdout } = spawnSync('git', args, { cwd: folder, encoding: 'utf8' });
  return [...stdout.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm)].flatMap(([, start, count = '1']) =>
    Array.from({ length: +count }, (_, offset) => +start + offset),
  );
}

test('adds the very lines that git does, where lines are distinct', () => {
  const folder = tempFolder();
  const edits = fc.array(fc.constantFrom('keep', 'keep', 'drop', 'add', 'edit'), {
    maxLength: 40,
    size: 'max',
  });
  const property = fc.property(edits, (steps) => {
    const before = steps.flatMap((step, at) => (step === 'add' ? [] : [`line ${at}`]));
    const after = steps.flatMap((step, at) =>
      step === 'drop' ? [] : [step === 'keep' ? `line ${at}` : `new ${at}`],
    );
    expect(new LineMap(text(before), text(after)).added()).toEqual(
      addedByGit(folder, before, after),
    );
  });
  fc.assert(property, { numRuns: 60 });
});

test('keeps as many lines as git does where lines repeat, equal and in order', () => {
  const folder = tempFolder();
  const lines = fc.array(fc.constantFrom('', '}', 'a();', 'b();', 'return;'), {
    maxLength: 25,
    size: 'max',
  });
  const property = fc.property(lines, lines, (before, after) => {
    const map = new LineMap(text(before), text(after));
    expect(map.added()).toHaveLength(addedByGit(folder, before, after).length);
    let last = 0;
    before.forEach((line, index) => {
      const to = map.forward(index + 1);
      if (!to) return;
      expect([after[to - 1], map.backward(to), to > last]).toEqual([line, index + 1, true]);
      last = to;
    });
  });
  fc.assert(property, { numRuns: 100 });
});

test('an appended function is one run, not a match of its neighbour’s ending', () => {
  const first = ['function a() {', '  return 1;', '}'];
  const after = [...first, 'function b() {', '  return 1;', '}'];
  expect(new LineMap(text(first), text(after)).added()).toEqual([4, 5, 6]);
});

test('a line with no counterpart is carried to where it stood', () => {
  const map = new LineMap('a\nb\nc\n', 'new\na\nc\n');
  expect([1, 2, 3].map((line) => map.nearest(line))).toEqual([2, 3, 3]);
});

test('a rewrite of a large file is answered', () => {
  const lines = (word) =>
    text(Array.from({ length: 50_000 }, (_, at) => (at % 5 ? `${word} ${at}` : '}')));
  expect(new LineMap(lines('old'), lines('new')).added()).toHaveLength(40_000);
});
