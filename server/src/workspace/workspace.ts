import type { Snapshot } from '../git/snapshot';
import {
  isComponent,
  isDeclaration,
  isJsonModule,
  isManifest,
  isModule,
  isScript,
  isVendored,
} from '../support/file-kinds';
import { remember } from '../support/maps';
import { areCurrent, Disk } from './disk';
import { EntryPoints } from './entry-points';
import { Files } from './files';
import { Imports } from './imports';
import { Packages } from './packages';
import { isInside, isTsconfig } from './paths';
import { Resolver } from './resolver';
import {
  DECLARES_TESTS,
  MAYBE_TEST,
  NAMES_A_RUNNER,
  type Role,
  roleByName,
  servesTests,
} from './roles';
import { Tsconfigs } from './tsconfig';

const FLOW_PRAGMA = /^(?:#!.*)?(?:\s|\/\/.*\n|\/\*(?:[^*]|\*(?!\/))*\*\/|['"]use \w+['"];?)*/;

const workspaces = new WeakMap<Snapshot, Workspace>();

/**
 * The one workspace of a snapshot. It is made anew if an installed tsconfig that it read changed.
 * `like` lends what it knows: see the constructor.
 */
export function workspaceOf(snapshot: Snapshot, like?: Likeness): Workspace {
  const known = workspaces.get(snapshot);
  if (known && !areCurrent(known.disk.answers)) workspaces.delete(snapshot);
  return remember(workspaces, snapshot, () => new Workspace(snapshot, like));
}

/** A workspace with the same files and settings, in which only these modules have another text. */
export interface Likeness {
  workspace: Workspace;
  edited: string[];
}

/**
 * What a snapshot holds. Everything is worked out when it is first asked for, and only a question
 * about a script, a tsconfig or an import loads the compiler.
 */
export class Workspace extends Files {
  readonly disk: Disk;
  readonly packages: Packages;
  readonly tsconfigs: Tsconfigs;
  readonly entryPoints: EntryPoints;
  readonly resolver: Resolver;
  readonly imports: Imports;
  private readonly roles = new Map<string, Role>();

  /** Most changes only edit modules, which moves no package, entry point or import target. */
  constructor(snapshot: Snapshot, like?: Likeness) {
    super(snapshot);
    const other = like?.workspace;
    this.disk = other?.disk ?? new Disk();
    this.packages = other?.packages ?? new Packages(this);
    this.tsconfigs = other?.tsconfigs ?? new Tsconfigs(this, this.packages, this.disk);
    this.entryPoints = other?.entryPoints ?? new EntryPoints(this, this.packages, this.tsconfigs);
    this.resolver =
      other?.resolver ?? new Resolver(this, this.packages, this.tsconfigs, this.entryPoints);
    const imports = new Imports(this, this.packages, this.resolver);
    const importsAlike = (path: string): boolean =>
      imports.specifiersIn(path).join('\n') === other?.imports.specifiersIn(path).join('\n');
    this.imports = like?.edited.every(importsAlike) ? like.workspace.imports : imports;
  }

  /** The file that an import means. Undefined for a dependency, and for nothing. */
  resolve(specifier: string, importer: string): string | undefined {
    return this.resolver.resolve(specifier, importer);
  }

  /** A file that an entry point reaches is source, whatever its name. The file need not exist. */
  roleOf(path: string): Role {
    return remember(this.roles, path, () => {
      const role = this.apparentRole(path);
      if (role === 'source' || role === 'vendored' || !isModule(path)) return role;
      // An entry point that has no source leads to output, which that does not make hand-written.
      if (role === 'built' && (isDeclaration(path) || !/\.[cm]?tsx?$/.test(path))) return role;
      // No entry point loads a file that runs tests as it is loaded, which saves the search.
      const runsTests = DECLARES_TESTS.test(this.snapshot.read(path) ?? '');
      for (const file of runsTests ? [path] : this.imports.dependents([path])) {
        if (this.entryPoints.includes(file)) return 'source';
        if (file === path && !this.entryPoints.areNear(path)) break;
      }
      return role;
    });
  }

  isFixture(path: string): boolean {
    return this.apparentRole(path) === 'fixture' && this.roleOf(path) === 'fixture';
  }

  /** A test, or any other script that imports a test runner. */
  mayHoldTests(path: string): boolean {
    if (!isScript(path) || !this.has(path) || roleByName(path) === 'vendored') return false;
    const role = this.roleOf(path);
    return (
      role === 'test' || (role !== 'fixture' && NAMES_A_RUNNER.test(this.snapshot.read(path) ?? ''))
    );
  }

  /** A module that the compiler can read: tests and components are, vendored and Flow files are not. */
  isCompilable(path: string): boolean {
    if (!(isScript(path) || isComponent(path) || isJsonModule(path)) || isVendored(path))
      return false;
    const text = this.snapshot.read(path);
    if (text === undefined) return false;
    const mayBeFlow = /\.[cm]?jsx?$/.test(path) && text.includes('@flow');
    return !mayBeFlow || !/@flow\b/.test(FLOW_PRAGMA.exec(text.slice(0, 10_000))?.[0] ?? '');
  }

  /** A script or component whose exports have signatures worth comparing. */
  hasSignatures(path: string): boolean {
    if (isJsonModule(path) || !this.isCompilable(path)) return false;
    return !servesTests(this.apparentRole(path)) || !servesTests(this.roleOf(path));
  }

  /** Whether a change to this file can move entry points, with no export changing. */
  shapesPackage(path: string): boolean {
    const isSetting = (isManifest(path) || isTsconfig(path)) && this.roleOf(path) === 'config';
    return isSetting && !this.packages.owning(path)?.isSample;
  }

  private apparentRole(path: string): Role {
    const owner = this.packages.owning(path);
    const inPackage = owner?.folder ? path.slice(owner.folder.length + 1) : path;
    // The folders above a published package, such as packages/test, say nothing about its files.
    const role = roleByName(owner?.isPublished && !isVendored(path) ? inPackage : path);
    if (role !== 'source') return role;
    const maybeTest = MAYBE_TEST.exec(inPackage);
    if (maybeTest && (maybeTest.index === 0 || DECLARES_TESTS.test(this.snapshot.read(path) ?? '')))
      return 'test';
    if (/^(dist|build|out)\//.test(inPackage)) return 'built';
    const outputs = owner && isScript(path) ? this.entryPoints.outputFolders(owner) : [];
    return outputs.some((folder) => folder !== '' && isInside(folder, inPackage)) ? 'built' : role;
  }
}
