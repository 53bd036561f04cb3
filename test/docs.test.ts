import fs from 'node:fs';
import path from 'node:path';
import { format } from 'prettier';
import { expect, test } from 'vitest';
import { loadPolicy } from '../server/src/policy/policy';
import { codesPage } from '../server/src/render/explain';
import { workflow } from '../server/src/workbench/templates';
import { PROJECT } from './support/repo';

const read = (file) => fs.readFileSync(path.join(PROJECT, file), 'utf8');
const snapshotOf = (files) => ({
  root: '/repo',
  preload() {},
  read: (file) => files[file],
  blobId: (file) => files[file] && file,
});

test('the codes page is the catalogue', async () => {
  await expect(await format(codesPage(), { parser: 'markdown' })).toMatchFileSnapshot(
    '../docs/codes.md',
  );
});

test('the CI page shows the workflow that init writes', () => {
  expect(read('docs/ci.md')).toContain(workflow(snapshotOf({ 'package-lock.json': '{}' })));
});

test('the examples of the configuration page, and this repository’s own policy, are valid', () => {
  const example = (language) =>
    read('docs/configuration.md').split(`\`\`\`${language}\n`)[1].split('```')[0];
  for (const config of [example('jsonc'), read('.gatepost/config.json')]) {
    const policy = loadPolicy(
      snapshotOf({ '.gatepost/config.json': config, '.gatepost/rules.md': example('markdown') }),
    );
    expect([policy.errors, policy.rules.length]).toEqual([[], 1]);
  }
});

test('every relative link leads to a file, and to a heading in it', () => {
  const pages = [
    'README.md',
    'CHANGELOG.md',
    ...fs.readdirSync(path.join(PROJECT, 'docs')).map((name) => `docs/${name}`),
  ];
  const anchorsIn = (page) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?![a-z]+:)([^)#]*)#?([^)]*)\)/g)].flatMap(
      ([link, file, anchor]) => {
        const target = file ? path.join(path.dirname(page), file) : page;
        const leads =
          fs.existsSync(path.join(PROJECT, target)) &&
          (!anchor || anchorsIn(target).includes(anchor));
        return leads ? [] : [`${page} ${link}`];
      },
    ),
  );
  expect(broken).toEqual([]);
});
