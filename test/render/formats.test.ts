import { expect, test } from 'vitest';
import { markdownText } from '../../server/src/render/escape';
import { renderGithub } from '../../server/src/render/github';
import { renderMarkdown } from '../../server/src/render/markdown';
import { renderSarif } from '../../server/src/render/sarif';
import { renderText } from '../../server/src/render/text';

const PATH = 'a,b\n::stop-commands::x `[x](y)`.ts';
const finding = {
  id: '0123456789ab',
  code: 'rule.failed',
  severity: 'block',
  overridden: false,
  path: PATH,
  line: 1,
  end_line: 1,
  column: 5,
  end_column: 8,
};
const judgement = {
  state: 'blocked',
  report: {
    passed: false,
    coverage: null,
    bumps: [],
    findings: [
      {
        ...finding,
        detail: '<img src=x> @team 100%\n::error::\x1b[2J ##[group]',
        witness: '```\n# out',
      },
    ],
  },
  commands: [
    {
      name: 'test',
      result: { exitCode: 1, durationMs: 1, output: '::add-mask::x\n````\n\x1b]0;title\x07' },
    },
  ],
  change: {
    kind: 'staged',
    files: [{ path: PATH }],
    target: { read: () => 'let bad = "\x1b[31m\u202e";\n' },
  },
};
const controls = (text) => text.replaceAll('\n', '').match(/[\p{Cc}\u202e]/gu);

test('text shows a code frame, and nothing that a terminal or a CI runner would obey', () => {
  const text = renderText(judgement, false);
  expect(text).toMatch(/1 │ let bad.*\n +│ {5}\^\^\^\n/);
  expect([controls(text), text.match(/^\s*::|##\[/m)]).toEqual([null, null]);
  expect(renderText(judgement, true)).toContain('\x1b[31mblock\x1b[0m');
});

test('a GitHub annotation is one line, and the report follows as text', () => {
  const lines = renderGithub(judgement).trimEnd().split('\n');
  expect(lines.filter((line) => /^\s*::/.test(line))).toHaveLength(1);
  expect(lines).toContainEqual(expect.stringContaining('add-mask'));
  expect(lines[0]).toMatch(
    /^::error file=a%2Cb%0A%3A%3Astop-commands.*,line=1,endLine=1,col=5,endColumn=8,title=rule\.failed.*100%25%0A/,
  );
  expect(controls(lines.join(''))).toBeNull();
});

test('Markdown keeps names, details and output as text', () => {
  const markdown = renderMarkdown(judgement);
  expect(markdown).toContain('\\<img src=x\\> @\u200bteam');
  expect(markdown).toContain('`` a,b\\n::stop-commands::x `[x](y)`.ts:1 ``');
  expect(markdown).toContain('````ts\n```\n# out\n````');
  expect(markdown).toContain('`````text\n');
  expect(markdownText('`a<b>` and ``<i>`')).toBe('`a<b>` and \\`\\`\\<i\\>\\`');
});

test('SARIF points each result at its rule and place', () => {
  const { version, runs } = JSON.parse(renderSarif(judgement));
  const [{ ruleIndex, level, locations }] = runs[0].results;
  expect([version, runs[0].tool.driver.rules[ruleIndex].id, level]).toEqual([
    '2.1.0',
    'rule.failed',
    'error',
  ]);
  expect(decodeURIComponent(locations[0].physicalLocation.artifactLocation.uri)).toBe(PATH);
  expect(locations[0].physicalLocation.region).toEqual({
    startLine: 1,
    endLine: 1,
    startColumn: 5,
    endColumn: 8,
  });
});

test('an overridden finding is no SARIF result', () => {
  const findings = [{ ...finding, detail: 'd', overridden: true }];
  const [run] = JSON.parse(renderSarif({ ...judgement, report: { findings } })).runs;
  expect(run).toMatchObject({
    results: [],
    properties: { overridden: [{ ruleId: 'rule.failed' }] },
  });
});
