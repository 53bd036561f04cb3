import { ts } from 'ts-morph';
import { isComponent, isVendored } from '../../../support/file-kinds';
import { remember, unique } from '../../../support/maps';
import { digest } from '../../../support/text';
import type { Disk } from '../../../workspace/disk';
import { folderOf, isRelative, nameOf } from '../../../workspace/paths';
import type { Workspace } from '../../../workspace/workspace';
import { frameworkOf, isEmbedded } from '../embedded';
import { readLibrary } from '../libraries';
import { sourceFile } from '../parse';
import { typesNeededBy } from './needed-types';

const LIBRARY_FOLDER = '/node_modules/typescript/lib';
const BUNDLED = '/node_modules/gatepost/';

const libraries = new Map<string, string | undefined>();
// The compiler adds the import of the JSX runtime to the file itself, when it first sees it.
const jsxRuntimes = new WeakMap<ts.SourceFile, string>();

/** A repository file, as a program holds it. */
export interface Mount {
  side: Workspace;
  path: string;
  /** Replaces the snapshot's text. */
  text?: string;
  /** The program's file name for one of its imports. */
  link(specifier: string): string | undefined;
}

export interface Plan {
  /** By file name. The order decides ties, so it must not depend on chance. */
  mounts: Map<string, Mount>;
  options: ts.CompilerOptions;
  side: Workspace;
  disk: Disk;
  /** The repository file from whose place `types` are looked up. */
  anchor: string;
  checkpoint: () => void;
}

/** A program of the mounted files, with the bundled libraries and the installed dependencies. */
export function createProgram({
  mounts,
  options,
  side,
  disk,
  anchor,
  checkpoint,
}: Plan): ts.Program {
  const isInstalled = (file: string): boolean => {
    const path = side.relative(file);
    return path === undefined || isVendored(`${path}/`);
  };
  const installed: ts.ModuleResolutionHost = {
    fileExists: (file) => isInstalled(file) && disk.isFile(file),
    readFile: (file) => (isInstalled(file) ? disk.read(file) : undefined),
    directoryExists: (folder) => disk.isFolder(folder),
    realpath: (file) => disk.realPath(file),
  };
  const isAutomatic = options.jsx === ts.JsxEmit.ReactJSX || options.jsx === ts.JsxEmit.ReactJSXDev;
  const jsxRuntime =
    isAutomatic || options.jsxImportSource ? `${options.jsx} ${options.jsxImportSource}` : '';
  const cache = ts.createModuleResolutionCache(side.root, (name) => name, options);
  const placeOnDisk = (fileName: string): string => {
    const mount = mounts.get(fileName);
    if (fileName.startsWith(BUNDLED)) return side.absolute(components[0]!);
    return mount ? side.absolute(mount.path) : fileName;
  };

  // A framework's types come from the project where it is installed, and else from the gate.
  const lacksVue = ({ side: { snapshot }, path }: Mount): boolean =>
    !!snapshot.read(path)?.includes('defineComponent(') &&
    /from ['"]vue['"]/.test(snapshot.read(path)!) &&
    !ts.resolveModuleName('vue', side.absolute(path), options, installed, cache).resolvedModule;
  const components = [...mounts.values()]
    .filter((each) => isComponent(each.path) || lacksVue(each))
    .map(({ path }) => path);
  const frameworks = components.map((path) =>
    frameworkOf(isComponent(path) ? path : `${path}.vue`),
  );
  const bundled = new Map(
    unique(frameworks).flatMap(({ declarations }) => Object.entries(declarations)),
  );
  const bundledFile = (name: string): string | undefined =>
    bundled.has(name) ? `${BUNDLED}${name}.d.ts` : undefined;

  const hasDom =
    options.lib?.some((name) => /^lib\.(dom\.|.*\.full\.|es6\.|)d\.ts$/.test(name)) ?? false;
  const isNeeded = typesNeededBy([...mounts.values()], hasDom);

  const resolve = (specifier: string, importer: string): ts.ResolvedModuleFull | undefined => {
    const mount = mounts.get(importer);
    const linked = mount?.link(specifier);
    if (linked !== undefined)
      return mounts.has(linked)
        ? { resolvedFileName: linked, extension: extensionOf(linked) }
        : undefined;
    if (mount && (isRelative(specifier) || !isNeeded(specifier))) return undefined;
    const from = placeOnDisk(importer);
    const found = ts.resolveModuleName(specifier, from, options, installed, cache).resolvedModule;
    // A link back into the repository leads to the working tree, which is not what is judged.
    if (found && isInstalled(found.resolvedFileName)) return found;
    const resolvedFileName = bundledFile(specifier);
    return resolvedFileName ? { resolvedFileName, extension: ts.Extension.Dts } : undefined;
  };

  const read = (fileName: string): ts.SourceFile | undefined => {
    checkpoint();
    const mount = mounts.get(fileName);
    if (mount) {
      const { side: holder, path, text } = mount;
      const version = text === undefined ? holder.snapshot.blobId(path)! : digest(text);
      const parsed = (variant: string): ts.SourceFile =>
        sourceFile(fileName, version + variant, () => text ?? holder.snapshot.read(path) ?? '');
      const file = parsed('');
      const fits =
        !/x$|js$/.test(path) || remember(jsxRuntimes, file, () => jsxRuntime) === jsxRuntime;
      return fits ? file : parsed(` ${jsxRuntime}`);
    }
    if (folderOf(fileName) === LIBRARY_FOLDER) {
      const text = remember(libraries, fileName, () => readLibrary(nameOf(fileName)));
      return text === undefined ? undefined : sourceFile(fileName, '', () => text);
    }
    if (fileName.startsWith(BUNDLED))
      return sourceFile(fileName, '', () =>
        bundled.get(fileName.slice(BUNDLED.length, -'.d.ts'.length))!,
      );
    if (!installed.fileExists(fileName)) return undefined;
    return sourceFile(fileName, disk.stamp(fileName), () => disk.read(fileName) ?? '');
  };
  const files = new Map<string, ts.SourceFile | undefined>();

  const host: ts.CompilerHost = {
    ...installed,
    getSourceFile: (fileName) => remember(files, fileName, () => read(fileName)),
    getDefaultLibFileName: () => `${LIBRARY_FOLDER}/lib.d.ts`,
    getDefaultLibLocation: () => LIBRARY_FOLDER,
    getCurrentDirectory: () => side.absolute(folderOf(anchor)),
    getCanonicalFileName: (fileName) => fileName,
    useCaseSensitiveFileNames: () => true,
    getNewLine: () => '\n',
    writeFile: () => undefined,
    resolveModuleNameLiterals: (literals, importer) =>
      literals.map(({ text }) => ({ resolvedModule: resolve(text, importer) })),
    resolveTypeReferenceDirectiveReferences: (references, importer) =>
      references.map((reference) => {
        const name = typeof reference === 'string' ? reference : reference.fileName;
        const found = ts.resolveTypeReferenceDirective(name, placeOnDisk(importer), options, {
          ...installed,
          getCurrentDirectory: () => host.getCurrentDirectory(),
        });
        const resolvedFileName = bundledFile(name);
        return found.resolvedTypeReferenceDirective || !resolvedFileName
          ? found
          : { resolvedTypeReferenceDirective: { primary: true, resolvedFileName } };
      }),
  };
  return ts.createProgram(
    [...mounts.keys()],
    { ...options, types: options.types?.filter(isNeeded) },
    host,
  );
}

const extensionOf = (fileName: string): string =>
  isEmbedded(fileName) ? ts.Extension.Ts : (/(\.d)?\.[^.]+$/.exec(fileName)?.[0] ?? '');

export const mount = (
  side: Workspace,
  path: string,
  fileNameOf: (path: string) => string,
): Mount => ({
  side,
  path,
  link(specifier) {
    const file = side.resolve(specifier, path);
    return file === undefined ? undefined : fileNameOf(file);
  },
});
