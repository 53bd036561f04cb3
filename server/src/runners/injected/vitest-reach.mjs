// `vitest related` compiles every test and all that it imports, to learn which load a changed file.
// This spares it those that are out of reach, and adds those that it would miss; see test-reach.ts.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import events from './events.cjs';

const { isInside, request } = events;
const BUILT_IN = /^(vite:|vitest(:|$)|builtin:|alias$)/;
const MODULE = /\.([cm]?[jt]sx?|vue|svelte|astro)$/;

const nameOf = (file) =>
  path.relative(request.root, file).replaceAll(path.sep, '/').normalize('NFC');

/** Test files that share their modules may use what another one computed. */
export const sharesModules = (config) =>
  [config, ...Object.values(config.poolOptions ?? {})].some(
    ({ isolate, singleFork, singleThread }) => isolate === false || singleFork || singleThread,
  );

/** A plugin may add imports that the source does not show. */
const addsImports = ({ plugins, oxc, esbuild }) =>
  oxc?.jsxInject ||
  esbuild?.jsxInject ||
  plugins.some(({ name, load, transform }) => (load || transform) && !BUILT_IN.test(name));

/** The gate works it out while Vitest starts. */
async function hearFromGate() {
  const file = new URL('reach.json', import.meta.url);
  const deadline = Date.now() + 60_000;
  while (!fs.existsSync(file) && Date.now() < deadline) await setTimeout(10);
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : null;
}

/** Where Vitest has no such method, or one of another shape, it goes on as usual. */
export function refineSearch({ config, specifications }) {
  const search = specifications?.getTestDependencies?.bind(specifications);
  if (!search) return;
  let known;
  const agreements = new Map();

  /** Whether Vite leads an import where the gate does, as an alias may not. */
  function agrees({ name, vite }, file, specifier, expected) {
    const key = [name, path.dirname(file), specifier].join('\n');
    const importer = path.join(request.root, file).replaceAll(path.sep, '/');
    const ask = async () => {
      const found = await vite.pluginContainer.resolveId(specifier, importer, { ssr: true });
      const id = found?.id.replace(/\?.*/, '') ?? '';
      const isOwn = path.isAbsolute(id) && isInside(request.root, id) && !/node_modules/.test(id);
      return !isOwn || !MODULE.test(id) || nameOf(id) === expected;
    };
    if (!agreements.has(key)) agreements.set(key, ask());
    return agreements.get(key);
  }

  async function isOutOfReach({ project, moduleId }, { outOfReach, imports }) {
    if (!outOfReach.includes(nameOf(moduleId))) return false;
    if (sharesModules(project.config) || addsImports(project.vite.config)) return false;
    const files = new Set([nameOf(moduleId)]);
    for (const file of files)
      for (const [specifier, expected] of Object.entries(imports[file] ?? {})) {
        if (!(await agrees(project, file, specifier, expected))) return false;
        if (expected) files.add(expected);
      }
    return true;
  }

  specifications.getTestDependencies = async (spec, ...rest) => {
    const reach = await (known ??= hearFromGate());
    const isTypeTest = spec.pool === 'typescript';
    const mustRun = isTypeTest ? reach?.importers : reach?.hidden;
    if (!reach || mustRun.includes(nameOf(spec.moduleId))) return new Set(config.related);
    const isSpared = !isTypeTest && (await isOutOfReach(spec, reach).catch(() => false));
    return isSpared ? new Set() : search(spec, ...rest);
  };
}
