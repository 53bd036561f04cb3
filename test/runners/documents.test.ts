import { expect, test } from 'vitest';
import { Repo } from '../support/repo';

const testReading = (file) =>
  `const text = require('fs').readFileSync(${file}, 'utf8');\nrequire('assert').equal(text, 'old');\n`;

function project(read) {
  return new Repo({
    'package.json': { private: true, scripts: { test: 'node --test' } },
    'test/a.test.js': testReading(read),
    'README.md': 'old',
    'docs/page.md': 'old',
    'src/templates/README.md': 'old',
  });
}

test.each([
  ['docs/page.md', "'docs/page.md'"],
  ['docs/page.md', "'docs' + '/pa' + 'ge.md'"],
  ['src/templates/README.md', "'src/templates/READ' + 'ME.md'"],
])('a change to %s runs the test that reads %s', async (file, read) => {
  const report = await project(read)
    .stage({ [file]: 'new' })
    .check({ run: true });
  expect(report.tests).toBe('failed');
});

test('a page that no code names runs nothing', async () => {
  const judgement = await project("'docs/page.md'")
    .stage({ 'README.md': 'new' })
    .judge({ run: true });
  expect(judgement).toMatchObject({ state: 'passed', commands: [] });
});

test('a file that does not load says why', async () => {
  const repo = project("'README.md'").stage({ 'test/a.test.js': "require('./nope');\n" });
  const [{ failures }] = (await repo.check({ run: true })).findings;
  expect(failures[0].message).toContain('nope');
});
