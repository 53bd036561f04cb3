import { isInside, nameOf } from '../workspace/paths';
import { roleByName, servesTests } from '../workspace/roles';
import type { Workspace } from '../workspace/workspace';

export const STARTS_PROGRAMS = /child_process|execa|tinyexec|worker_threads|new Worker\b/;
// Source mostly starts the programs of others. These calls start JavaScript.
const STARTS_SCRIPTS = /\b(new Worker|fork)\(/;
const HANDLES_FILES = /['"](node:)?(fs|path)\b|glob['"]/;
// A quoted path, with what shows it to be an import, if anything does.
const QUOTED = /(\b(?:from|import|require|mock|doMock|\w+Actual)[\s(]*)?(['"`])([^'"`\s]+)\2/g;

export const testsAmong = (paths: Iterable<string>, folder: string): string[] =>
  [...paths].filter((path) => isInside(folder, path) && roleByName(path) === 'test');

/**
 * The tests that may get at changed files by a way that a runner's search does not follow: they start
 * a program, or name such a file or its top folder, as they would to read or bundle it.
 */
export function testsOnHiddenRoutes(
  workspace: Workspace,
  folder: string,
  relatedTo: string[],
): string[] {
  const { imports, snapshot } = workspace;
  const sources = relatedTo.filter((path) => roleByName(path) !== 'test');
  if (sources.length === 0) return [];
  const topOf = (path: string): string | undefined => /[^/]+/.exec(path.slice(folder.length))?.[0];
  const names = new Set(sources.flatMap((path) => [topOf(path), nameOf(path)]));
  const namesSource = (text: string): boolean =>
    [...text.matchAll(QUOTED)].some(
      ([, keyword, , path = '']) =>
        (!keyword || path.includes('?')) &&
        path.split(/[/?]/).some((part) => names.has(part)) &&
        (/[./]/.test(path) || HANDLES_FILES.test(text)),
    );
  const modules = imports.modules().filter((path) => isInside(folder, path));
  snapshot.preload(modules);
  const starts = modules.filter((path) => {
    const text = snapshot.read(path) ?? '';
    return servesTests(roleByName(path))
      ? STARTS_PROGRAMS.test(text) || namesSource(text)
      : STARTS_SCRIPTS.test(text);
  });
  return testsAmong(imports.dependents(starts), folder);
}
