import { posix } from 'node:path';
import picomatch from 'picomatch';
import { ts } from 'ts-morph';
import { foldersAbove } from '../support/files';
import { isScript } from '../support/file-kinds';
import { remember } from '../support/maps';
import { isRecord } from './packages';
import { folderOf, joinPath } from './paths';
import type { Project } from './project';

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

  constructor(private readonly project: Project) {}

  at(path: string): Tsconfig | undefined {
    return remember(this.byPath, path, () => this.read(path));
  }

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

  /** A folder's own tsconfig, then those that it refers to, each read only when it is reached. */
  *family(folder: string): Generator<Tsconfig> {
    const own =
      this.at(joinPath(folder, 'tsconfig.json')) ?? this.at(joinPath(folder, 'jsconfig.json'));
    const paths = new Set(own?.path === undefined ? [] : [own.path]);
    for (const path of paths) {
      const config = this.at(path);
      if (config) yield config;
      for (const reference of config?.references ?? []) paths.add(reference);
    }
  }

  private read(path: string): Tsconfig | undefined {
    const { project } = this;
    const text = project.snapshot.read(path);
    if (text === undefined) return undefined;
    const file = project.absolute(path);
    const json = ts.parseConfigFileTextToJson(file, text);
    let matches: (path: string) => boolean = () => false;
    const host: ts.ParseConfigHost = {
      useCaseSensitiveFileNames: true,
      fileExists: (name) => project.readConfig(name) !== undefined,
      readFile: (name) => project.readConfig(name),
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
    const listed = new Set(parsed.fileNames.map((name) => project.relative(name)));
    return {
      path,
      options: parsed.options,
      includes: (candidate) => listed.has(candidate) || matches(candidate),
      references: (parsed.projectReferences ?? []).flatMap(
        (reference) => project.relative(ts.resolveProjectReferencePath(reference)) ?? [],
      ),
      isReadable: !json.error,
    };
  }

  private matcher(folder: string, patterns: readonly string[]): (path: string) => boolean {
    const globs = patterns.flatMap((pattern) => {
      const isAbsolute = /^(\/|[a-z]:)/i.test(pattern);
      const path = this.project.relative(isAbsolute ? pattern : posix.join(folder, pattern));
      if (path === undefined) return [];
      const glob = joinPath(path).replace(/[()[\]{}!+@|]/g, '\\$&');
      return isScript(glob) || glob.endsWith('*') ? [glob] : [glob ? `${glob}/**` : '**'];
    });
    let matches: ((path: string) => boolean) | undefined;
    return (path) => (matches ??= picomatch(globs, { dot: true, windows: false }))(path);
  }
}
