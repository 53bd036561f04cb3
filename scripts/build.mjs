import { chmod, mkdir, readFile, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { Project, ts } from 'ts-morph';

const root = fileURLToPath(new URL('..', import.meta.url));
const readable = process.argv.includes('--debug');

/** `import text from './file?raw'`, as in Vite: code for the user's test runner, and declarations. */
const asText = {
  name: 'raw',
  setup: (bundler) =>
    bundler.onLoad({ filter: /[\\/]injected[\\/]|\.d\.ts$/ }, async ({ path }) => ({
      contents: await readFile(path),
      loader: 'text',
    })),
};

const common = {
  absWorkingDir: root,
  outdir: 'dist',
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

/** Imports that match load a sibling bundle when they are reached, and cost nothing until then. */
const apart = (filter, bundle) => ({
  name: bundle,
  setup: (bundler) =>
    bundler.onResolve({ filter }, () => ({ path: `./${bundle}.js`, external: true })),
});

/** The compiler loads when `ts` is first used. The rest of ts-morph is not needed at run time. */
const tsMorphOnDemand = {
  name: 'ts-morph',
  setup(bundler) {
    // The first read fills the object in. A getter would slow every later one, and they are millions.
    const contents = `export const ts = Object.create(new Proxy({}, {
      get: (_, key) => Object.assign(Object.setPrototypeOf(ts, null), require('./compiler.js'))[key],
    }));`;
    const namespace = 'on-demand';
    bundler.onResolve({ filter: /^ts-morph$/ }, ({ path }) => ({ path, namespace }));
    bundler.onLoad({ filter: /./, namespace }, () => ({ contents }));
    bundler.onResolve({ filter: /./, namespace }, ({ path }) => ({ path, external: true }));
  },
};

/** The compiler's `lib` files as files of their own: read singly, and a third of the size without comments. */
const librariesOnDisk = {
  name: 'libraries',
  setup(bundler) {
    const contents = `import { readText } from '../../support/files';
    export const readLibrary = (name) => readText(__dirname + '/lib/' + name);`;
    bundler.onLoad({ filter: /typescript[\\/]libraries\.ts$/ }, () => ({ contents }));
  },
};

/** The code cache wraps a bundle, which moves it off its source map, and V8 counts no branch in cached code. */
const withoutCodeCache = {
  name: 'no-code-cache',
  setup: (bundler) =>
    bundler.onLoad({ filter: /code-cache\.ts$/ }, () => ({
      contents: 'export const loadBundle = (file) => require(file);',
    })),
};

async function writeLibraries() {
  const host = new Project({ useInMemoryFileSystem: true }).getModuleResolutionHost();
  const folder = new URL('../dist/lib/', import.meta.url);
  await mkdir(folder, { recursive: true });
  const names = Object.values(ts.ScriptTarget).map((target) =>
    ts.getDefaultLibFileName({ target }),
  );
  for (const name of new Set([...ts.libMap.values(), ...names])) {
    const text = host.readFile(`/node_modules/typescript/lib/${name}`);
    const bare = text?.replace(/^\s*\/\*\*[^]*?\*\/\s*?\n/gm, '').replace(/^ +/gm, '');
    if (bare !== undefined) await writeFile(new URL(name, folder), bare);
  }
}

await Promise.all([
  writeLibraries(),
  build({
    ...common,
    entryPoints: { gatepost: 'server/src/launch/bin.ts' },
    banner: { js: '#!/usr/bin/env node' },
    plugins: readable ? [withoutCodeCache] : [],
  }),
  build({
    ...common,
    entryPoints: {
      engine: 'server/src/cli/main.ts',
      lsp: 'server/src/lsp/server.ts',
      mcp: 'server/src/mcp/server.ts',
      guard: 'server/src/workbench/agents/guard.ts',
    },
    plugins: [
      asText,
      tsMorphOnDemand,
      librariesOnDisk,
      apart(/^\.\.\/lsp\/server$/, 'lsp'),
      apart(/^\.\.\/mcp\/server$/, 'mcp'),
      apart(/^\.\/vue-tools$/, 'vue-tools'),
      apart(/^\.\/svelte-tools$/, 'svelte-tools'),
    ],
  }),
  build({
    ...common,
    entryPoints: ['server/src/languages/typescript/embedded/*-tools.ts'],
    plugins: [asText, tsMorphOnDemand, apart(/^typescript$/, 'compiler')],
  }),
  build({
    ...common,
    entryPoints: { compiler: './node_modules/@ts-morph/common/dist/typescript.js' },
  }),
  build({
    ...common,
    entryPoints: ['client/src/extension.ts', 'client/src/terminal.ts'],
    external: ['vscode'],
  }),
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
