import { isBuiltin } from 'node:module';
import { isModule } from '../support/file-kinds';
import { foldersAbove } from '../support/files';
import { remember } from '../support/maps';
import { allDependencies } from '../workspace/packages';
import { folderOf, isInside, nameOf } from '../workspace/paths';
import { roleByName } from '../workspace/roles';
import type { Workspace } from '../workspace/workspace';
import { pathIn } from './events';
import type { SuiteResult } from './run-suite';
import { isLeafTest } from './test-plan';

// A test file is left out only if both the runner's own search and the gate find that it cannot reach
// the change: nothing that it imports is changed, or could load code in a way that imports do not show.

export const RUNNER_CONFIG =
  /^((vite|vitest|jest|babel|ava)\b.*\.(config|workspace)\b.*\.([cm]?[jt]s|json)|\.mocharc\.\w+|jest-\w+\.json|pytest\.ini)$/;

const HIDDEN_ROUTES = [
  // A computed import.
  /\b(import|require)\(\s*(?!\s|(\/\*.*?\*\/\s*)?['"][^'"]*['"]\s*[,)])|\brequire\.(context|resolve)\b/,
  // A process, a thread, or a file that is read.
  /['"](node:)?(child_process|worker_threads|cluster|fs|fs\/promises|module|vm)['"]|\bnew (Shared)?Worker\(/,
  /['"](execa|tinyexec|zx|cross-spawn|shelljs|nano-spawn|fs-extra|[\w-]*glob+y?)['"]/,
  // A place or a pattern, which a dependency may load from.
  /\b__(dir|file)name\b|\bimport\.meta\.(url|dirname|filename|resolve|glob)|\bprocess\.cwd\b|\*\.[\w.{,]*[jt]s/,
];

/** Whether code may load a module that it does not import by name. */
export const loadsUnseen = (text: string): boolean =>
  HIDDEN_ROUTES.some((route) => route.test(text));

export interface Shortcut {
  /** The changed files, and the tests that may reach them. */
  relatedTo: string[];
  /** Whether a run of those was enough, going by what the runner told. */
  held(root: string, result: SuiteResult): boolean;
}

/** Undefined where no test can be left out. */
export function shortcutFor(
  workspace: Workspace,
  folder: string,
  changed: string[],
): Shortcut | undefined {
  const { imports } = workspace;
  const own = imports.modules().filter((path) => isInside(folder, path));
  const tests = own.filter((path) => roleByName(path) === 'test');
  if (tests.length < 2) return undefined;
  const sources = changed.filter((path) => !isLeafTest(path));
  const loaded = imports.closureOf(tests);
  // If any test reaches it, then by a way that neither search follows.
  if (sources.some((path) => !loaded.has(path))) return undefined;

  const verdicts = new Map<string, boolean>();
  const mayReach = (path: string): boolean =>
    remember(
      verdicts,
      path,
      () => changed.includes(path) || (sources.length > 0 && isOpaque(workspace, path, sources)),
    );
  const reaching = (files: Iterable<string>): string[] => {
    const modules = [...files].filter(isModule);
    workspace.snapshot.preload(modules);
    return modules.filter(mayReach);
  };
  // What a set-up file imports is loaded for every test.
  const isEverywhere = (setups: string[]): boolean =>
    reaching(imports.closureOf(setups)).length > 0;
  const configs = own.filter(
    (path) => folderOf(path) === folder && RUNNER_CONFIG.test(nameOf(path)),
  );
  const configured = imports.closureOf(configs);
  const helpers = own.filter(
    (path) => roleByName(path) === 'test-support' && !path.includes('.stories.'),
  );
  if (changed.some((path) => configured.has(path)) || isEverywhere(helpers)) return undefined;

  const reached = new Set(imports.dependents(reaching(loaded)));
  const spared = new Set(tests.filter((test) => !reached.has(test)));
  if (spared.size === 0) return undefined;
  return {
    relatedTo: [
      ...changed.filter((path) => isInside(folder, path)),
      ...tests.filter((test) => reached.has(test)),
    ],
    held(root, { events, testFiles }) {
      const inRoot = (files: (string | undefined)[]): string[] =>
        files.flatMap((file) => pathIn(root, file ?? '') ?? []);
      const listed = events.find((event) => event.listed)?.listed;
      return (
        !!listed &&
        testFiles.length > 0 &&
        inRoot(listed).every((file) => testFiles.includes(file) || spared.has(file)) &&
        !events.some(({ isBlind }) => isBlind) &&
        !isEverywhere(inRoot(events.map(({ setup }) => setup)))
      );
    },
  };
}

/** Whether a module has a hidden route, names a changed file, or has an import that the gate cannot follow. */
function isOpaque(workspace: Workspace, path: string, sources: string[]): boolean {
  const text = workspace.snapshot.read(path) ?? '';
  const specifiers = workspace.imports.specifiersIn(path);
  const rest = specifiers.reduce(
    (left, one) => (one.includes('?') ? left : left.replaceAll(one, '')),
    text,
  );
  const namesSource = sources.some((source) =>
    [...`'"\`?`].some((end) => rest.includes(nameOf(source) + end)),
  );
  const isDependency = (specifier: string): boolean => {
    const [name = ''] = /^(@[^/]+\/)?[^/]+/.exec(specifier) ?? [];
    const declared = (folder: string): string[] =>
      allDependencies(workspace.packages.manifestIn(folder));
    return (
      !workspace.packages.named(name) &&
      (isBuiltin(specifier) ||
        /^(vitest|@jest\/globals)$/.test(name) ||
        foldersAbove(path).flatMap(declared).includes(name))
    );
  };
  const isLost = (specifier: string): boolean =>
    !/\s|\.(s?css|less|svg|png|jpe?g)$/.test(specifier) &&
    !isDependency(specifier) &&
    workspace.resolve(specifier, path) === undefined;
  return namesSource || loadsUnseen(text) || specifiers.some(isLost);
}
