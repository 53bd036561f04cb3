import { posix } from 'node:path';
import { isComponent, isDeclaration, isJsonModule, isScript } from '../support/file-kinds';
import { unique } from '../support/maps';
import { once } from '../support/once';
import { bundlerEntries } from './bundlers';
import type { Files } from './files';
import { allDependencies, type Package, type Packages } from './packages';
import { folderOf, isInside, joinPath, matchWildcard, withoutExtension } from './paths';
import type { Tsconfigs } from './tsconfig';

const OUTPUT_FOLDER =
  /^[._]?(dist|distribution|build|built|out|output|lib|bundles?|esm?|esnext|es\d+|f?esm\d+|cjs|mjs|umd|commonjs|module|main|types|typings|dts|declarations|node|browser|modern|legacy|dev|development|prod|production|src)([-_.].+)?$/;
const SURELY_BUILT = /^(dist|build|out)\b/;
const FORMAT_SUFFIX =
  /(\.(min|esm?|cjs|mjs|umd|modern|module|common|bundle|dev|development|prod|production))+$/;
const SOURCE_FOLDERS = ['src', 'source', 'lib', ''];
const TYPED = ['.ts', '.tsx', '.mts', '.cts'];
const SOURCE_EXTENSIONS = [...TYPED, '.d.ts', '.js', '.jsx', '.mjs', '.cjs'];

/** A folder that is built, and those that it may be built from. Both are relative to the package. */
interface Layout {
  output: string;
  roots: string[];
  /** From a tsconfig in the package's own folder, whose roots may hold any entry point's source. */
  isMain: boolean;
}

/** Finds the source of a package's built files, with no build and without running any config. */
export class Tracer {
  private bundled?: Map<string, string>;

  constructor(
    private readonly files: Files,
    private readonly packages: Packages,
    private readonly tsconfigs: Tsconfigs,
    private readonly owner: Package,
  ) {}

  /** `target` is as package.json gives it; the result is a repository path. */
  trace(target: string): string | undefined {
    const built = joinPath(target);
    const written = this.asWritten(built);
    if (written && TYPED.includes(posix.extname(written)) && !isDeclaration(written))
      return written;
    const stem = withoutExtension(built).replace(FORMAT_SUFFIX, '');
    // A file that git holds is its own source, unless it is plainly committed output.
    const extensions = written && !SURELY_BUILT.test(built) ? TYPED : SOURCE_EXTENSIONS;
    const format = /\.([cm])[jt]s$/.exec(built)?.[1];
    const ordered = format ? [`.${format}ts`, ...extensions] : extensions;
    const configured = written ? undefined : this.fromBundler(stem);
    return (
      configured ??
      this.firstFile(this.stemsFor(stem, !written), ordered) ??
      written ??
      this.namedAfterPackage(stem)
    );
  }

  /** The file itself, or the hand-written declarations beside it. */
  asWritten(target: string): string | undefined {
    if (!isScript(target)) return this.firstFile([target], SOURCE_EXTENSIONS);
    const stem = withoutExtension(target);
    const format = /\.([cm])[jt]s$/.exec(target)?.[1] ?? '';
    const choices = /\.[cm]?tsx?$/.test(target) ? [] : [`${stem}.d.${format}ts`];
    return [...choices, target]
      .map((path) => joinPath(this.owner.folder, path))
      .find((path) => this.files.has(path));
  }

  /** What the `*` in a target can stand for. */
  expand(target: string): string[] {
    const built = withoutExtension(joinPath(target));
    const hasExtension = built !== joinPath(target);
    const files = this.files.files().filter((path) => isInside(this.owner.folder, path));
    for (const stem of [...this.stemsFor(built, true), built]) {
      const pattern = joinPath(this.owner.folder, stem);
      const [head = ''] = pattern.split('*');
      const stars = files.flatMap((path) => {
        const star =
          path.startsWith(head) &&
          (isScript(path) || isComponent(path)) &&
          matchWildcard(pattern, withoutExtension(path));
        if (!star || this.packages.owning(path) !== this.owner) return [];
        return hasExtension || !pattern.endsWith('*') || isComponent(path)
          ? [star]
          : [`${star}.js`];
      });
      if (stars.length > 0) return stars;
    }
    return [];
  }

  /** Where the source of a built file may be, most likely first. */
  private stemsFor(stem: string, isAbsent: boolean): string[] {
    const stems: string[] = [];
    for (const { output, roots } of this.layouts())
      if (isInside(output, stem))
        stems.push(...roots.map((root) => joinPath(root, stem.slice(output.length))));
    const mainRoots = this.layouts().flatMap((layout) => (layout.isMain ? layout.roots : []));
    const roots = unique([...mainRoots, ...SOURCE_FOLDERS]);
    const folders = stem.split('/');
    if (isAbsent) stems.push(...roots.map((root) => joinPath(root, stem)));
    for (let at = 1; at < folders.length && OUTPUT_FOLDER.test(folders[at - 1]!); at++) {
      const rest = folders.slice(at).join('/');
      stems.push(...roots.map((root) => joinPath(root, rest)));
    }
    // Each entry point may have a folder of its own: `core/dist/index.js` and `core/src/index.ts`.
    if (isAbsent && stem.includes('/dist/'))
      stems.push(...['/src/', '/'].map((source) => stem.replace('/dist/', source)));
    // A wildcard at the package's root would take in its scripts and configuration.
    return unique(stems).filter((found) => !found.startsWith('*') && (isAbsent || found !== stem));
  }

  readonly layouts = once((): Layout[] => {
    const { files, owner } = this;
    const local = (file: unknown): string | undefined => {
      const path = typeof file === 'string' ? files.relative(file) : undefined;
      const inPackage = path === undefined ? '..' : posix.relative(`/${owner.folder}`, `/${path}`);
      return inPackage.startsWith('..') ? undefined : inPackage;
    };
    const layouts = [...this.tsconfigs.withReferences(this.tsconfigs.in(owner.folder))].flatMap(
      ({ path = '', options }) => {
        const home = local(files.absolute(folderOf(path)));
        if (home === undefined) return [];
        const root = local(options.rootDir);
        const roots = root === undefined ? SOURCE_FOLDERS.map((at) => joinPath(home, at)) : [root];
        const outputs = [options.outDir, options.declarationDir].flatMap((at) => local(at) ?? []);
        return outputs.map((output) => ({ output, roots, isMain: home === '' }));
      },
    );
    // svelte-package builds src/lib into dist, whatever the tsconfig says.
    if (
      allDependencies(owner.manifest).includes('@sveltejs/package') ||
      JSON.stringify(owner.manifest.scripts ?? {}).includes('svelte-package') ||
      files.has(joinPath(owner.folder, 'svelte.config.js'))
    )
      layouts.unshift({ output: 'dist', roots: ['src/lib'], isMain: true });
    return layouts.sort((a, b) => b.output.length - a.output.length);
  });

  private fromBundler(stem: string): string | undefined {
    const entries = (this.bundled ??= bundlerEntries(this.files, this.owner));
    const folders = stem.split('/');
    for (let at = 0; at < folders.length; at++) {
      const found = entries.get(folders.slice(at).join('/'));
      if (found || !OUTPUT_FOLDER.test(folders[at]!)) return found;
    }
    return undefined;
  }

  /** A bundle is often named after its package, or its build has only the one entry. */
  private namedAfterPackage(stem: string): string | undefined {
    const name = posix.basename(stem);
    const own = posix.basename(this.owner.name ?? '');
    if (name !== 'index' && name !== own && !own.endsWith(`-${name}`)) return undefined;
    if (!stem.split('/').every((part) => part === name || OUTPUT_FOLDER.test(part)))
      return undefined;
    const entries = unique(this.bundled?.values() ?? []);
    return entries.length === 1 ? entries[0] : this.firstFile(['src'], SOURCE_EXTENSIONS);
  }

  private firstFile(stems: string[], extensions: string[]): string | undefined {
    for (const stem of stems)
      for (const name of [stem, `${stem}/index`]) {
        const path = joinPath(this.owner.folder, name);
        if ((isComponent(path) || isJsonModule(path)) && this.files.has(path)) return path;
        const extension = extensions.find((ending) => this.files.has(path + ending));
        if (extension) return path + extension;
      }
    return undefined;
  }
}
