import { isComponent, isDeclaration, isJsonModule, isScript } from '../support/file-kinds';
import { remember, unique } from '../support/maps';
import { exportsMap, publishedManifest } from './conditions';
import type { Files } from './files';
import { isRecord, type Package, type Packages, textOrNothing } from './packages';
import { bestPattern, isInside, matchWildcard, withoutExtension } from './paths';
import { roleByName, servesTests } from './roles';
import { Tracer } from './trace';
import type { Tsconfigs } from './tsconfig';

export interface Entries {
  /** By subpath (`.`, `./testing`), with wildcards spelled out. Conditions may give several. */
  sources: Map<string, string[]>;
  /** By subpath, the built file that could not be traced. */
  unmapped: Map<string, string>;
}

const isTyped = (target: string): boolean => /\.[cm]?tsx?$/.test(target);
const mayBeCode = (target: string): boolean =>
  isScript(target) ||
  isComponent(target) ||
  isJsonModule(target) ||
  !/\.[a-z][a-z0-9]*$/i.test(target.replace(/\.(esm|cjs|umd|min)$/, ''));

/** What each package exposes, traced back to source. */
export class EntryPoints {
  private readonly entries = new Map<Package, Entries>();
  private readonly tracers = new Map<Package, Tracer>();
  private readonly sources = new Map<Package, Set<string>>();

  constructor(
    private readonly files: Files,
    private readonly packages: Packages,
    private readonly tsconfigs: Tsconfigs,
  ) {}

  of(owner: Package): Entries {
    return remember(this.entries, owner, () => this.read(owner));
  }

  /** Whether a file is an entry point of its package. */
  includes(path: string): boolean {
    return this.near(path).has(path);
  }

  /** Whether the package of a file has any entry point. */
  areNear(path: string): boolean {
    return this.near(path).size > 0;
  }

  /** The folders that a package's tsconfigs build into, relative to the package. */
  outputFolders(owner: Package): string[] {
    const layouts = this.tracer(owner).layouts();
    // `"outDir": "src"` writes beside the source.
    const holdsSource = (output: string): boolean =>
      layouts.some(({ roots }) => roots.length === 1 && isInside(output, `${roots[0]}/`));
    return layouts.map(({ output }) => output).filter((output) => !holdsSource(output));
  }

  private near(path: string): Set<string> {
    const owner = this.packages.owning(path);
    if (!owner || owner.isSample) return new Set();
    return remember(
      this.sources,
      owner,
      () => new Set([...this.of(owner).sources.values()].flat()),
    );
  }

  private tracer(owner: Package): Tracer {
    return remember(
      this.tracers,
      owner,
      () => new Tracer(this.files, this.packages, this.tsconfigs, owner),
    );
  }

  private read(owner: Package): Entries {
    const entries: Entries = { sources: new Map(), unmapped: new Map() };
    const subpaths = subpathsOf(owner);
    const patterns = Object.keys(subpaths);
    for (const [subpath, value] of Object.entries(subpaths)) {
      // `"./*": "./*"` and `"./dist/*"` open a published folder; they make no file an entry point.
      const targets = targetsIn(value).filter((target) => !/^(\.\/)?\*$/.test(target));
      if (targets.length === 0 || /^\.\/(dist|build|out|src)\/(.*\/)?\*/.test(subpath)) continue;
      const stars = subpath.includes('*')
        ? unique(targets.flatMap((target) => this.tracer(owner).expand(target))).sort()
        : [undefined];
      let isTraced = false;
      for (const star of stars) {
        const name = subpath.replace('*', () => star ?? '');
        const sources = this.sourcesOf(owner, value, star).filter(
          (source) => star === undefined || !isSweptIn(source, star),
        );
        isTraced ||= sources.length > 0;
        if (sources.length > 0 && bestPattern(patterns, name) === subpath)
          entries.sources.set(name, sources);
      }
      const built = targets.find(isScript) ?? (subpath === '.' ? targets[0] : undefined);
      if (!isTraced && built !== undefined) entries.unmapped.set(subpath, built);
    }
    if (patterns.length === 0 && owner.name !== undefined) {
      const implied = this.tracer(owner).asWritten('index');
      if (implied) entries.sources.set('.', [implied]);
    }
    return entries;
  }

  /** The source files behind one value of `exports` or `imports`. */
  sourcesOf(owner: Package, value: unknown, star = ''): string[] {
    if (typeof value === 'string') {
      const target = value.replaceAll('*', () => star);
      const source = mayBeCode(target) ? this.tracer(owner).trace(target) : undefined;
      return source === undefined ? [] : [source];
    }
    const traced = (choices: unknown[]): string[] =>
      unique(choices.flatMap((choice) => this.sourcesOf(owner, choice, star)));
    if (Array.isArray(value)) return traced(value).slice(0, 1);
    if (!isRecord(value)) return [];
    // Users compile against the types, so the JavaScript beside them is no second API.
    const choices = Object.values(value);
    const typed = traced(choices.filter((choice) => typeof choice === 'string' && isTyped(choice)));
    const written = typed.filter((source) => !isDeclaration(source));
    if (typed.length === 0) return traced(choices);
    return written.length > 0 ? written : typed;
  }
}

/** `./*` does not mean src/test/a.ts, but `./test/*` does: only what the star stands for counts. */
const isSweptIn = (source: string, star: string): boolean =>
  servesTests(roleByName(source.slice(Math.max(0, source.lastIndexOf(withoutExtension(star))))));

function subpathsOf(owner: Package): Record<string, unknown> {
  const manifest = publishedManifest(owner);
  const { types, typings, main, module, svelte } = manifest;
  const subpaths = { ...exportsMap(manifest) };
  const fields = { types: types ?? typings, svelte, module, main };
  if (subpaths['.'] === undefined && Object.values(fields).some(textOrNothing))
    subpaths['.'] = fields;
  // `"exports": "./index.js"` beside `"types"`: older resolvers, and the author, mean those types.
  else if (typeof subpaths['.'] === 'string' && textOrNothing(fields.types))
    subpaths['.'] = { types: fields.types, default: subpaths['.'] };
  for (const [subpath, value] of Object.entries(subpaths))
    if (matchWildcard('*/', subpath) !== undefined && typeof value === 'string') {
      delete subpaths[subpath];
      subpaths[`${subpath}*`] = `${value}*`;
    }
  return subpaths;
}

function targetsIn(value: unknown): string[] {
  if (typeof value === 'string') return mayBeCode(value) ? [value] : [];
  return typeof value === 'object' && value ? Object.values(value).flatMap(targetsIn) : [];
}
