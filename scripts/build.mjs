import { chmod, mkdir, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const readable = process.argv.includes('--debug');

const common = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20',
  // jsonc-parser's `main` is a UMD build whose requires cannot be bundled.
  mainFields: ['module', 'main'],
  // The code cache runs bundles as scripts, where `import()` is not available.
  supported: { 'dynamic-import': false },
  // Some libraries pass this to `createRequire`, which takes a path as well.
  define: { 'import.meta.url': '__filename' },
  minify: !readable,
  sourcemap: readable,
  logLevel: 'warning',
};

/** The compiler is a bundle of its own, so that a change with no JS or TS never reads it. */
const compilerApart = {
  name: 'compiler-apart',
  setup(bundler) {
    bundler.onResolve({ filter: /^ts-morph$/ }, () => ({ path: './compiler.js', external: true }));
  },
};

await Promise.all([
  build({
    ...common,
    entryPoints: ['server/src/launch/bin.ts'],
    outfile: 'dist/gatepost.js',
    banner: { js: '#!/usr/bin/env node' },
  }),
  build({
    ...common,
    entryPoints: ['server/src/cli/main.ts'],
    outfile: 'dist/engine.js',
    plugins: [compilerApart],
  }),
  build({
    ...common,
    entryPoints: ['client/src/extension.ts', 'client/src/terminal.ts'],
    outdir: 'dist',
    external: ['vscode'],
  }),
  build({ ...common, entryPoints: ['ts-morph'], outfile: 'dist/compiler.js', minify: true }),
]);
await chmod(new URL('../dist/gatepost.js', import.meta.url), 0o755);

const { outputFiles } = await build({
  ...common,
  entryPoints: ['server/src/policy/json-schemas.ts'],
  format: 'esm',
  sourcemap: false,
  write: false,
});
const code = Buffer.from(outputFiles[0].contents).toString('base64');
const { jsonSchemas } = await import(`data:text/javascript;base64,${code}`);
await mkdir(new URL('../dist/schemas', import.meta.url), { recursive: true });
for (const [name, schema] of Object.entries(jsonSchemas()))
  await writeFile(new URL(`../dist/schemas/${name}`, import.meta.url), JSON.stringify(schema));
