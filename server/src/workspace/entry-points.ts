import { isDeclaration, isFixture, isScript, isTest } from '../support/file-kinds';
import { unique } from '../support/maps';
import { isRecord, type Package, textOrNothing } from './packages';
import { bestPattern, matchWildcard } from './paths';
import type { Project } from './project';
import { tracerOf } from './trace';

export interface Entries {
  /** By subpath (`.`, `./testing`), with wildcards spelled out. Conditions may give several. */
  sources: Map<string, string[]>;
  /** By subpath, the built file that could not be traced. */
  unmapped: Map<string, string>;
}

const isTyped = (target: string): boolean => /\.[cm]?tsx?$/.test(target);
const mayBeCode = (target: string): boolean =>
  isScript(target) || !/\.[a-z][a-z0-9]*$/i.test(target.replace(/\.(esm|cjs|umd|min)$/, ''));

/** What a package exposes, traced back to source. */
export function entriesOf(project: Project, owner: Package): Entries {
  const entries: Entries = { sources: new Map(), unmapped: new Map() };
  const subpaths = subpathsOf(owner);
  const patterns = Object.keys(subpaths);
  for (const [subpath, value] of Object.entries(subpaths)) {
    // `"./*": "./*"` opens the published folder; it does not make every file an entry point.
    const targets = targetsIn(value).filter((target) => !/^(\.\/)?\*$/.test(target));
    if (targets.length === 0) continue;
    const stars = subpath.includes('*')
      ? unique(targets.flatMap((target) => tracerOf(project, owner).expand(target))).sort()
      : [undefined];
    let isTraced = false;
    for (const star of stars) {
      const name = subpath.replace('*', () => star ?? '');
      const sources = sourcesOf(project, owner, value, star).filter(
        (source) => star === undefined || (!isTest(source) && !isFixture(source)),
      );
      isTraced ||= sources.length > 0;
      if (sources.length > 0 && bestPattern(patterns, name) === subpath)
        entries.sources.set(name, sources);
    }
    const built = targets.find(isScript) ?? (subpath === '.' ? targets[0] : undefined);
    if (!isTraced && built !== undefined) entries.unmapped.set(subpath, built);
  }
  if (patterns.length === 0 && owner.name !== undefined) {
    const implied = tracerOf(project, owner).asWritten('index');
    if (implied) entries.sources.set('.', [implied]);
  }
  return entries;
}

/** The source files behind one value of `exports` or `imports`. */
export function sourcesOf(project: Project, owner: Package, value: unknown, star = ''): string[] {
  if (typeof value === 'string') {
    const target = value.replaceAll('*', () => star);
    const source = mayBeCode(target) ? tracerOf(project, owner).trace(target) : undefined;
    return source === undefined ? [] : [source];
  }
  const traced = (choices: unknown[]): string[] =>
    unique(choices.flatMap((choice) => sourcesOf(project, owner, choice, star)));
  if (Array.isArray(value)) return traced(value).slice(0, 1);
  if (!isRecord(value)) return [];
  // Users compile against the types, so the JavaScript beside them is no second API.
  const choices = Object.values(value);
  const typed = traced(choices.filter((choice) => typeof choice === 'string' && isTyped(choice)));
  const written = typed.filter((source) => !isDeclaration(source));
  if (typed.length === 0) return traced(choices);
  return written.length > 0 ? written : typed;
}

function subpathsOf({ manifest }: Package): Record<string, unknown> {
  const published = isRecord(manifest.publishConfig) ? manifest.publishConfig : {};
  const { exports, types, typings, main, module } = { ...manifest, ...published };
  const bySubpath = isRecord(exports) && Object.keys(exports).some((key) => key.startsWith('.'));
  const subpaths: Record<string, unknown> = bySubpath ? { ...exports } : {};
  if (!bySubpath && exports !== undefined) subpaths['.'] = exports;
  const fields = { types: types ?? typings, module, main };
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
