import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { execaSync } from 'execa';

const project = fileURLToPath(new URL('..', import.meta.url));
const sample = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'gatepost-demo-')));
const bin = path.join(project, 'dist', 'gatepost.js');
const vsix = path.join(project, 'gatepost.vsix');
const TEST_TOOLS = ['vitest', '@vitest/coverage-v8'];

const BEFORE = `export interface Item {
  price: number;
  quantity: number;
}

export function total(items: Item[]): number {
  const sum = items.reduce((all, item) => all + item.price * item.quantity, 0);
  return sum;
}
`;

const AFTER = BEFORE.replace('items: Item[]', 'items: Item[], discount: number').replace(
  '  return sum;',
  `  if (discount > 0) {
    const saving = (sum * discount) / 100;
    return sum - saving;
  }
  return sum;`,
);

const spec = (rest) => `import { expect, test } from 'vitest';
import { total } from '../src/index';

test('adds up', () => {
  expect(total([{ price: 2, quantity: 3 }]${rest})).toBe(6);
});
`;

function write(files) {
  for (const [file, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(sample, file)), { recursive: true });
    fs.writeFileSync(
      path.join(sample, file),
      typeof content === 'string' ? content : `${JSON.stringify(content, null, 2)}\n`,
    );
  }
}

const step = (text) => console.log(`\n▶ ${text}\n`);
const git = (...args) => execaSync('git', args, { cwd: sample });

// Exit code 1, blocked, is what the demo is to show.
function expectBlock(...args) {
  console.log(`$ gatepost ${args.join(' ')}`);
  const options = { cwd: sample, stdio: 'inherit', reject: false };
  if (execaSync(process.execPath, [bin, ...args], options).exitCode !== 1) process.exit(1);
}

step('Building the bin and the extension');
execaSync('npm', ['run', '--silent', 'package'], { cwd: project, stderr: 'inherit' });

step(`Creating a small library in ${sample}`);
const { devDependencies } = JSON.parse(fs.readFileSync(path.join(project, 'package.json'), 'utf8'));
write({
  '.gitignore': 'node_modules\ncoverage\ndist\n',
  'package.json': {
    name: 'shop',
    version: '1.0.0',
    type: 'module',
    exports: './dist/index.js',
    scripts: { test: 'vitest run' },
    devDependencies: Object.fromEntries(TEST_TOOLS.map((name) => [name, devDependencies[name]])),
  },
  'tsconfig.json': {
    compilerOptions: {
      strict: true,
      target: 'ES2022',
      module: 'ESNext',
      moduleResolution: 'Bundler',
      rootDir: 'src',
      outDir: 'dist',
    },
    include: ['src'],
  },
  'src/index.ts': BEFORE,
  'test/total.test.ts': spec(''),
});
// The sample borrows this checkout's packages, so that the demo needs no second install.
fs.symlinkSync(path.join(project, 'node_modules'), path.join(sample, 'node_modules'), 'junction');
git('init', '--quiet');
// A fresh machine has no identity, and the commit button needs one too.
for (const [key, value] of [
  ['user.name', 'Gatepost demo'],
  ['user.email', 'demo@example.com'],
  ['commit.gpgsign', 'false'],
])
  git('config', key, value);
git('add', '--all');
git('commit', '--quiet', '--no-verify', '--message', 'Add up a basket');

step('Staging a bug, and skipping the test that notices it');
write({
  'src/index.ts': BEFORE.replace('item.price * item', 'item.price + item'),
  'test/total.test.ts': spec('').replace('test(', 'test.skip('),
});
git('add', '--all');
expectBlock('check', '--run');

step('Staging a new required parameter and an untested branch');
write({ 'src/index.ts': AFTER, 'test/total.test.ts': spec(', 0') });
git('add', '--all');
expectBlock('check', '--run');

step('To see the same in VS Code');
console.log(`  code --install-extension "${vsix}"\n  code "${sample}"\n`);
console.log('Trust the folder, open src/index.ts, and run "Gatepost: Run Gate" from the palette.');
