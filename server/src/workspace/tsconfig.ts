import { posix } from 'node:path';
import picomatch from 'picomatch';
import { ts } from 'ts-morph';
import { isModule, isVendored } from '../support/file-kinds';
import { foldersAbove } from '../support/files';
import { remember } from '../support/maps';
import { once } from '../support/once';
import type { Disk } from './disk';
import type { Files } from './files';
import { isRecord, type Packages } from './packages';
import { folderOf, isTsconfig, joinPath } from './paths';

export interface Tsconfig {
  /** Undefined for the defaults that apply where there is no tsconfig. */
  path?: string;
  /** Paths in here are absolute. */
  options: ts.CompilerOptions;
  includes(path: string): boolean;
  references: string[];
  isReadable: boolean;
}

const DEFAULTS: Tsconfig = { options: {}, includes: () => true, references: [], isReadable: true };

/** The tsconfig files of one snapshot. */
export class Tsconfigs {
  private readonly byPath = new Map<string, Tsconfig | undefined>();
  private readonly byFile = new Map<string, Tsconfig>();
  private readonly extended = new Map<string, ts.ExtendedConfigCacheEntry>();

  constructor(
    private readonly files: Files,
    private readonly packages: Packages,
    private readonly disk: Disk,
  ) {}

  at(path: string): Tsconfig | undefined {
    return remember(this.byPath, path, () => this.read(path));
  }

  /** The paths of the tsconfigs in a folder, under any name. */
  in(folder: string): string[] {
    return this.all().filter((path) => folderOf(path) === folder);
  }

  private readonly all = once(() =>
    this.files
      .files()
      .filter((path) => path.endsWith('.json') && isTsconfig(path))
      .sort(),
  );

  /** As an editor chooses: the nearest that includes the file, itself or through a reference. */
  governing(path: string): Tsconfig {
    return remember(this.byFile, path, () => this.search(path));
  }

  private search(path: string): Tsconfig {
    let nearest: Tsconfig | undefined;
    for (const folder of foldersAbove(path)) {
      const family: Tsconfig[] = [];
      for (const config of this.family(folder)) {
        if (config.includes(path)) return config;
        family.push(config);
      }
      // A solution file has no options of its own to lend.
      nearest ??= family.find((config) => config.references.length === 0) ?? family[0];
    }
    return nearest ?? DEFAULTS;
  }

  private family(folder: string): Generator<Tsconfig> {
    const own =
      this.at(joinPath(folder, 'tsconfig.json')) ?? this.at(joinPath(folder, 'jsconfig.json'));
    return this.withReferences(own?.path === undefined ? [] : [own.path]);
  }

  /** These tsconfigs, then those that they refer to, each read only when it is reached. */
  *withReferences(first: string[]): Generator<Tsconfig> {
    const paths = new Set(first);
    for (const path of paths) {
      const config = this.at(path);
      if (config) yield config;
      for (const reference of config?.references ?? []) paths.add(reference);
    }
  }

  private read(path: string): Tsconfig | undefined {
    const { files } = this;
    const text = files.snapshot.read(path);
    if (text === undefined) return undefined;
    const file = files.absolute(path);
    const json = ts.parseConfigFileTextToJson(file, text);
    let matches: (path: string) => boolean = () => false;
    const host: ts.ParseConfigHost = {
      useCaseSensitiveFileNames: true,
      fileExists: (name) => this.readExtended(name) !== undefined,
      readFile: (name) => this.readExtended(name),
      // Listing would cost time in proportion to the repository, so keep the patterns instead.
      readDirectory: (folder, _extensions, excludes = [], includes) => {
        const included = this.matcher(folder, includes);
        const excluded = this.matcher(folder, excludes);
        matches = (candidate) => included(candidate) && !excluded(candidate);
        return [];
      },
    };
    const parsed = ts.parseJsonConfigFileContent(
      isRecord(json.config) ? json.config : {},
      host,
      folderOf(file),
      undefined,
      file,
      undefined,
      undefined,
      this.extended,
    );
    const listed = new Set(parsed.fileNames.map((name) => files.relative(name)));
    return {
      path,
      options: parsed.options,
      includes: (candidate) => listed.has(candidate) || matches(candidate),
      references: (parsed.projectReferences ?? []).flatMap(
        (reference) => files.relative(ts.resolveProjectReferencePath(reference)) ?? [],
      ),
      isReadable: !json.error,
    };
  }

  /** A file that a tsconfig extends: the snapshot's, a workspace sibling's, or an installed one. */
  private readExtended(file: string): string | undefined {
    const [, name, rest = ''] = /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)\/(.*)/.exec(file) ?? [];
    const sibling = name === undefined ? undefined : this.packages.named(name);
    const path = sibling ? joinPath(sibling.folder, rest) : this.files.relative(file);
    const isInstalled = path === undefined || isVendored(path);
    return isInstalled ? this.disk.read(file) : this.files.snapshot.read(path);
  }

  private matcher(folder: string, patterns: readonly string[]): (path: string) => boolean {
    const globs = patterns.flatMap((pattern) => {
      const isAbsolute = /^(\/|[a-z]:)/i.test(pattern);
      const path = this.files.relative(isAbsolute ? pattern : posix.join(folder, pattern));
      if (path === undefined) return [];
      const glob = joinPath(path).replace(/[()[\]{}!+@|]/g, '\\$&');
      return isModule(glob) || glob.endsWith('*') ? [glob] : [glob ? `${glob}/**` : '**'];
    });
    let matches: ((path: string) => boolean) | undefined;
    return (path) => (matches ??= picomatch(globs, { dot: true, windows: false }))(path);
  }
}
