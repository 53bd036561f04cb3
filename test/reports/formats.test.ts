import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Malformed } from '../../server/src/reports/formats/model';
import { formatOf, parseReport } from '../../server/src/reports/read-report';
import { APP, Repo, tempFolder } from '../support/repo';

const range = (line) => ({ start: { line, column: 2 }, end: { line, column: null } });

// Each says: line 2 ran, line 3 ran with a branch untaken, line 4 did not run.
const REPORTS = {
  istanbul: JSON.stringify({
    '/ci/src/a.js': {
      path: '/ci/src/a.js',
      statementMap: { 0: range(2), 1: range(3), 5: range(4) },
      s: { 0: 1, 1: 1, 5: 0 },
      branchMap: {
        0: { type: 'if', loc: range(3), locations: [range(3), { start: {}, end: {} }] },
      },
      b: { 0: [0, 1] },
    },
  }),
  lcov: 'TN:\nSF:src\\a.js\nBRDA:3,0,jump to 4,-\nBRDA:3,0,1,1\nDA:2,1,abc\nDA:3,1\nDA:4,0\nend_of_record\n',
  cobertura: `<?xml version="1.0" ?><!DOCTYPE coverage SYSTEM "coverage-04.dtd">
    <coverage><sources><source>/ci/src</source></sources><packages><package><classes><class filename="a.js">
    <methods><method><lines><line number="4" hits="1"/></lines></method></methods>
    <lines><line number="2" hits="1"/><line number="3" hits="1" condition-coverage="50% (1/2)"/><line number="4" hits="0"/></lines>
    </class></classes></package></packages></coverage>`,
  clover: `<coverage clover="3.2.0"><project><file name="a.js" path="C:\\ci\\src\\a.js">
    <line num="2" count="1" type="cond" truecount="2" falsecount="0"/>
    <line num="3" count="1" type="cond" truecount="1" falsecount="1"/><line num="4" count="0" type="stmt"/>
    </file></project></coverage>`,
  jacoco: `<report name="r"><group><package name="src"><sourcefile name="a.js">
    <line nr="2" ci="1"/><line nr="3" ci="1" cb="1" mb="1"/><line nr="4" mi="2"/></sourcefile></package></group></report>`,
  go: 'mode: set\nx.org/m/src/a.js:1.16,3.9 2 0\nx.org/m/src/a.js:1.16,3.9 2 1\nx.org/m/src/a.js:3.10,5.4 1 0\n',
};
const SOURCE = 'function a(x) {\n  x++;\n  if (x) { x--;\n  return 1;\n  }\n}\n';

describe.each(Object.entries(REPORTS))('%s', (format, report) => {
  test('is told by content, in UTF-8 and UTF-16, with any line ends', async () => {
    const repo = new Repo(APP).stage({ 'src/a.js': SOURCE });
    const marked = `\ufeff${report.replaceAll('\n', '\r\n')}`;
    for (const bytes of [
      report,
      marked,
      Buffer.from(marked, 'utf16le'),
      Buffer.from(marked, 'utf16le').swap16(),
    ]) {
      repo.write({ 'coverage/any.txt': bytes });
      const { coverage } = await repo.check({ only: ['coverage'] });
      expect(coverage.files).toEqual([
        {
          path: 'src/a.js',
          covered: [2],
          partial: [3],
          uncovered: [4],
          unknown: [],
          inherited: [],
        },
      ]);
    }
  });

  test('gives a result or a clear error, however it is damaged', () => {
    const file = path.join(tempFolder(), 'report');
    const at = fc.nat(report.length);
    const junk = fc.oneof(
      fc.string(),
      fc.constantFrom('null', '-1', '1e999', '[]', '{}', '"', '<', '&x;', '\n', '\0'),
    );
    const property = fc.property(
      at,
      fc.nat(12),
      junk,
      fc.boolean(),
      (start, length, insert, isCut) => {
        const text = report.slice(0, start) + (isCut ? '' : insert + report.slice(start + length));
        fs.writeFileSync(file, text);
        try {
          for (const entry of parseReport(text, formatOf(file)))
            expect(entry.measure().lines).toBeInstanceOf(Map);
        } catch (error) {
          expect(error).toBeInstanceOf(Malformed);
        }
      },
    );
    fc.assert(property, { numRuns: 400 });
  });

  test('is unreadable when cut short', () => {
    expect(() => parseReport(report.slice(0, -6), format)).toThrow(Malformed);
  });
});

test('XML entities are not expanded, and nesting is bounded', () => {
  const bomb =
    '<!DOCTYPE c [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><coverage><source>&b;</source></coverage>';
  expect(() => parseReport(bomb, 'cobertura')).toThrow(/undefined entity/);
  expect(() => parseReport(`<coverage>${'<a>'.repeat(200)}`, 'cobertura')).toThrow(/nested/);
});
