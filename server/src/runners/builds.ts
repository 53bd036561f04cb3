import { isModule } from '../support/file-kinds';
import { foldersAbove } from '../support/files';
import { remember, unique } from '../support/maps';
import { allDependencies, type Package } from '../workspace/packages';
import { folderOf, isInside, isRelative, joinPath } from '../workspace/paths';
import { roleByName, servesTests } from '../workspace/roles';
import type { Workspace } from '../workspace/workspace';
import type { ScriptLine } from './adapter';
import { FANS_OUT, wholeScript } from './test-script';

/** A `build` script, which may serve several packages below it. */
export interface Build extends ScriptLine {
  /** The paths that it writes and git does not hold. */
  outputs: string[];
  /** The folders of the packages that it builds, and of those that they depend on. */
  inputs: string[];
}

const USUAL_OUTPUTS = ['dist', 'build', 'out'];
const ENDINGS = ['', '.js', '.ts', '.json', '.cjs', '.mjs', '.tsx', '.d.ts'];

const known = new WeakMap<Workspace, Builds>();
export const buildsIn = (workspace: Workspace): Builds =>
  remember(known, workspace, () => new Builds(workspace));

/** Which packages are read through ignored output, and what builds that. */
class Builds {
  /** Each after those that it needs. */
  readonly all: Build[] = [];
  private readonly reached = new Map<string, Package[]>();
  private readonly tracked: Set<string>;
  private readonly outputs = new Map<
    Package,
    { entries: string[]; all: string[]; build?: Build }
  >();

  constructor(private readonly workspace: Workspace) {
    const { packages } = workspace;
    this.tracked = new Set(
      unique(workspace.files().map(folderOf)).flatMap((at) => foldersAbove(`${at}/_`)),
    );
    const byFolder = new Map<string, Build>();
    for (const one of this.withDependencies(packages.all())) {
      const entries = this.untrackedEntries(one);
      const usual = USUAL_OUTPUTS.map((name) => joinPath(one.folder, name));
      const all = unique([...entries, ...usual.filter((output) => !this.tracked.has(output))]);
      const folder = foldersAbove(joinPath(one.folder, '_')).find(
        (at) => packages.manifestIn(at).scripts?.build,
      );
      const line =
        folder === undefined ? '' : wholeScript(packages.manifestIn(folder).scripts!, 'build');
      // A script that only calls the packages' own builds nothing for one that has none.
      const isBuilt =
        line !== '' && (folder === one.folder || (entries.length > 0 && !FANS_OUT.test(line)));
      const build = isBuilt
        ? remember(byFolder, folder!, (): Build => ({
            folder: folder!,
            script: 'build',
            line,
            outputs: [],
            inputs: [],
          }))
        : undefined;
      build?.outputs.push(...all);
      build?.inputs.push(...this.withDependencies([one]).map((other) => other.folder));
      this.outputs.set(one, { entries, all, build });
    }
    this.all.push(...byFolder.values());
  }

  /** The packages whose output the code in `folder` may load: by their name, or by a path. */
  reachedFrom(folder: string): Package[] {
    return remember(this.reached, folder, () => this.search(folder));
  }

  private search(folder: string): Package[] {
    const { packages, imports, snapshot } = this.workspace;
    if (this.all.length === 0) return [];
    const own = packages.all().filter((one) => isInside(folder, `${one.folder}/`));
    const named = new Set(own.flatMap(({ manifest }) => allDependencies(manifest)));
    const paths: string[] = [];
    imports.readAll();
    for (const file of imports.modules().filter((file) => isInside(folder, file))) {
      const owner = packages.owning(file);
      const isTest = servesTests(roleByName(file));
      // Examples and benchmarks import their own package as its users do, and no test loads them.
      for (const specifier of imports.specifiersIn(file)) {
        const [name = ''] = /^(@[^/]+\/)?[^/]+/.exec(specifier) ?? [];
        if (!isRelative(specifier) && (isTest || name !== owner?.name)) named.add(name);
        if (
          isRelative(specifier) &&
          (isTest || !/(^|\/)(examples?|bench\w*|scripts?)\//.test(file))
        )
          paths.push(joinPath(folderOf(file), specifier));
      }
      // As a test names a program that it starts.
      const quoted = isTest && isModule(file) ? snapshot.read(file)?.matchAll(NAMES_OUTPUT) : [];
      for (const [, name] of quoted ?? [])
        paths.push(joinPath(owner?.folder ?? '', name ?? 'dist'));
    }
    const isReached = (one: Package): boolean => {
      const { entries, all } = this.outputs.get(one)!;
      const isNamed = named.has(one.name ?? '') && packages.named(one.name!) === one;
      return (
        (isNamed && entries.length > 0) ||
        all.some((output) => paths.some((path) => isInside(output, `${path}/`)))
      );
    };
    const used = this.withDependencies(
      packages.all().filter((one) => named.has(one.name ?? '') || isReached(one)),
    );
    for (const { manifest } of used) for (const name of allDependencies(manifest)) named.add(name);
    return used.filter((one) => this.outputs.get(one)!.build && isReached(one));
  }

  of(packages: Package[]): Build[] {
    const wanted = new Set(packages.map((one) => this.outputs.get(one)?.build));
    return this.all.filter((build) => wanted.has(build));
  }

  outputsOf(one: Package): string[] {
    return this.outputs.get(one)?.all ?? [];
  }

  /** These packages and those of the workspace that they depend on, each after its dependencies. */
  private withDependencies(first: Package[]): Package[] {
    const seen = new Set<Package>();
    const visit = (one?: Package): Package[] => {
      if (!one || seen.has(one)) return [];
      seen.add(one);
      const names = allDependencies(one.manifest);
      return [...names.flatMap((name) => visit(this.workspace.packages.named(name))), one];
    };
    return first.flatMap(visit);
  }

  /** For each entry point that git does not hold, the topmost folder above it that holds nothing of git's. */
  private untrackedEntries({ folder, manifest }: Package): string[] {
    const leaves = (value: unknown): string[] =>
      typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(leaves);
    const isHeld = (path: string): boolean =>
      this.tracked.has(path) || ENDINGS.some((ending) => this.workspace.has(path + ending));
    const { exports, main, module, bin, types } = manifest;
    return unique(
      leaves([exports, main, module, bin, types]).flatMap((target) => {
        const path = joinPath(folder, target.replace(/[^/]*\*.*/, ''));
        if (path.startsWith('..') || path.includes('node_modules') || isHeld(path)) return [];
        return foldersAbove(`${path}/_`).findLast((at) => at !== '' && !this.tracked.has(at)) ?? [];
      }),
    );
  }
}

const NAMES_OUTPUT = /['"`](?:(?:\.{1,2}\/|\$\{[^}]*\}\/|\/)*(dist|build|out)\/|dist['"`])/g;
