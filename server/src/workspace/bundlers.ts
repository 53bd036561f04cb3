import { posix } from 'node:path';
import { isModule } from '../support/file-kinds';
import type { Files } from './files';
import { isRecord, type Package, textOrNothing } from './packages';
import { joinPath, withoutExtension } from './paths';

const CONFIGS = ['tsup', 'tsdown', 'build', 'vite', 'rollup', 'rolldown'].flatMap((tool) =>
  ['ts', 'mts', 'js', 'mjs', 'cjs', 'json'].map((extension) => `${tool}.config.${extension}`),
);
const BUNDLER = /\b(tsup|tsdown|esbuild|bunchee|microbundle|bun build)\b/;
const UNNAMED = /^(entry|entries|entryPoints|input|source)$/;
// `cli: 'src/bin.ts'` or `'src/index.ts'`, in a file that is read and never run.
const QUOTED_FILE =
  /(?:['"]?([\w$./-]+)['"]?\s*:\s*(?:[\w.]+\([\w.]+,\s*)?)?['"]((?:\.\/)?(?:src|source|lib)\/[\w$./-]+)['"]/g;

// `entry: resolve(__dirname, 'packages/index.ts')`: under such a key, any folder will do.
const ENTRY_FILE =
  /\b(entry|input|entryPoints)['"]?\s*:[\s[]*(?:[\w. ]+\((?:[\w.]+,)?\s*)*['"]([\w$./-]+)['"]/g;

/** The source files that a package's build names, by the name of what is built from them. */
export function bundlerEntries(files: Files, owner: Package): Map<string, string> {
  const { manifest, folder } = owner;
  const texts = [
    ...CONFIGS.map((name) => files.snapshot.read(joinPath(folder, name)) ?? ''),
    JSON.stringify([manifest.tsup, manifest.tsdown, manifest.unbuild, { source: manifest.source }]),
  ];
  for (const script of Object.values(isRecord(manifest.scripts) ? manifest.scripts : {})) {
    const command = textOrNothing(script)
      ?.split(/&&|;/)
      .find((part) => BUNDLER.test(part));
    texts.push(JSON.stringify(command?.split(/\s+/) ?? []));
  }

  const named: [string, string][] = [];
  const unnamed: string[] = [];
  for (const [, key, file = ''] of [QUOTED_FILE, ENTRY_FILE].flatMap((pattern) => [
    ...texts.join('\n').matchAll(pattern),
  ])) {
    const source = [file, `${file}.ts`, `${file}/index.ts`]
      .map((path) => joinPath(folder, path))
      .find((path) => files.has(path) && isModule(path));
    if (source === undefined) continue;
    if (key === undefined || UNNAMED.test(key)) unnamed.push(source);
    else named.push([key, source]);
  }
  // Unnamed entries are built to their path below the folder that they share.
  let shared = posix.dirname(unnamed[0] ?? '');
  while (shared !== '.' && !unnamed.every((path) => path.startsWith(`${shared}/`)))
    shared = posix.dirname(shared);
  const outputOf = (path: string): string =>
    withoutExtension(posix.relative(`/${shared}`, `/${path}`));
  return new Map([...unnamed.map((path): [string, string] => [outputOf(path), path]), ...named]);
}
