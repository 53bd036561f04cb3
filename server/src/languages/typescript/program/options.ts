import { ts } from 'ts-morph';
import { foldersAbove } from '../../../support/files';
import { compilerVersion } from '../../../workspace/compiler-version';
import type { Disk } from '../../../workspace/disk';
import { folderOf } from '../../../workspace/paths';
import type { Tsconfig } from '../../../workspace/tsconfig';
import type { Workspace } from '../../../workspace/workspace';

const STRICTNESS = [
  'strict',
  'noImplicitAny',
  'noImplicitThis',
  'strictNullChecks',
  'strictFunctionTypes',
  'strictBindCallApply',
  'strictBuiltinIteratorReturn',
  'strictPropertyInitialization',
  'useUnknownInCatchVariables',
  'exactOptionalPropertyTypes',
  'noPropertyAccessFromIndexSignature',
  'noImplicitOverride',
  'noImplicitReturns',
  'checkJs',
  'isolatedModules',
  'verbatimModuleSyntax',
];
const MEANING = [
  'jsx',
  'jsxFactory',
  'jsxFragmentFactory',
  'jsxImportSource',
  'experimentalDecorators',
  'noUncheckedIndexedAccess',
  'customConditions',
  'typeRoots',
];

// Imports are resolved by `Workspace`, in the same way for every module system. Nothing here depends
// on the project in a way that the binder sees, since bound files are shared between programs.
const FIXED: ts.CompilerOptions = {
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  allowJs: true,
  // For components, which keep their own file names.
  allowNonTsExtensions: true,
  allowImportingTsExtensions: true,
  resolveJsonModule: true,
  noEmit: true,
  skipLibCheck: true,
  libReplacement: false,
};

const pick = ({ options }: Tsconfig, keys: string[]): ts.CompilerOptions =>
  Object.fromEntries(keys.flatMap((key) => (key in options ? [[key, options[key]]] : [])));

/** How a package's users see it: under `strict`, whatever it is built with. */
export function strictOptions(side: Workspace, config: Tsconfig, disk: Disk): ts.CompilerOptions {
  const { target = ts.ScriptTarget.ESNext, types } = config.options;
  const { lib = [ts.getDefaultLibFileName({ target })] } = config.options;
  return {
    jsx: ts.JsxEmit.Preserve,
    // A project with `"lib": []` gets the language from a package, which may not be installed.
    lib: lib.some((name) => /^lib\.(es|d\.ts)/.test(name)) ? lib : [...lib, 'lib.esnext.d.ts'],
    ...pick(config, MEANING),
    ...FIXED,
    types: types ?? installedTypes(side, config, disk),
    strict: true,
  };
}

/** How the project checks its own code. */
export const ownOptions = (side: Workspace, config: Tsconfig, disk: Disk): ts.CompilerOptions => ({
  ...strictOptions(side, config, disk),
  // TypeScript 6 turned `strict` on. A project with an older one, or none, expects it off.
  strict: config.path === undefined || (compilerVersion(side, config.path, disk)?.major ?? 0) >= 6,
  ...pick(config, STRICTNESS),
});

/** The installed `@types` packages that declare globals. TypeScript 6 no longer loads them by itself. */
function installedTypes(side: Workspace, { path = '', options }: Tsconfig, disk: Disk): string[] {
  const roots =
    options.typeRoots ??
    [...foldersAbove(path)].map((folder) =>
      folderOf(side.absolute(`${folder}/`)).replace(/\/?$/, '/node_modules/@types'),
    );
  // A plain module is loaded where it is imported.
  const isPlainModule = (text = ''): boolean =>
    /^(import|export)\b/m.test(text) &&
    !/\bdeclare (global|module)\b|<reference path|^export as namespace/m.test(text);
  return roots.flatMap((root) =>
    disk
      .list(root)
      .filter(
        (name) => !name.startsWith('.') && !isPlainModule(disk.read(`${root}/${name}/index.d.ts`)),
      ),
  );
}
