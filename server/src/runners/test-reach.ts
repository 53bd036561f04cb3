import type { Change } from '../git/change';
import { isModule } from '../support/file-kinds';
import { roleByName } from '../workspace/roles';
import { workspaceOf } from '../workspace/workspace';
import { STARTS_PROGRAMS, testsAmong, testsOnHiddenRoutes } from './hidden-routes';

/** What the gate adds to Vitest's own search for related tests. Paths are from the root. */
export interface TestReach {
  /** These run, though that search may miss them. */
  hidden: string[];
  /** These import a changed file, if only for its types. */
  importers: string[];
  /** These cannot run changed code, if imports lead where the gate thinks. */
  outOfReach: string[];
  /** For those and all that they import: where each specifier leads, or null for outside. */
  imports: Record<string, Record<string, string | null>>;
}

const COMPUTES_IMPORTS = /\b(import|require)\(\s*(?!\s|['"][^'"]*['"]\s*[,)])|import\.meta\.glob/;
const READS_OR_MOCKS = /['"](node:)?fs\b|\bvi\s*\.\s*(mock|doMock|import)/;

/** Whether code may load a module that it does not import by name. */
export const loadsUnseen = (text: string): boolean =>
  STARTS_PROGRAMS.test(text) || COMPUTES_IMPORTS.test(text);

export async function testReach(
  change: Change,
  folder: string,
  relatedTo: string[],
): Promise<TestReach> {
  const { base, target } = change.parents[0]!;
  const workspace = workspaceOf(target);
  const { imports } = workspace;
  const tests = testsAmong(imports.modules(), folder);
  const { Reach } = await import('../languages/typescript/reach/reach');
  const reach = new Reach(workspace);
  for (const path of relatedTo) reach.addEdit(base, path);

  // Some test must load each changed file, to show that it still loads, and what in it did not run.
  const loaded = imports.closureOf(tests.filter((test) => reach.has(test)));
  reach.addWhole(relatedTo.filter((path) => !loaded.has(path)));

  // JSX imports its runtime without saying so, and that may be the project's own.
  const mayChangeJsx = imports
    .modules()
    .some((path) => /jsx[-/]/.test(path) && roleByName(path) !== 'test' && reach.has(path));
  const rest = [...imports.closureOf(tests.filter((test) => !reach.has(test)))].filter(isModule);
  target.preload(rest);
  reach.addWhole(
    rest.filter((path) => {
      const text = target.read(path) ?? '';
      return loadsUnseen(text) || READS_OR_MOCKS.test(text) || (mayChangeJsx && /x$/.test(path));
    }),
  );
  const leadsOf = (path: string): Record<string, string | null> =>
    Object.fromEntries(
      imports.specifiersIn(path).map((name) => [name, workspace.resolve(name, path) ?? null]),
    );
  const importers = [...imports.dependents(relatedTo)];
  // Vite leaves `require` to Node.
  const requiring = importers.filter((path) => /\brequire\(/.test(target.read(path) ?? ''));
  return {
    hidden: [
      ...testsOnHiddenRoutes(workspace, folder, relatedTo),
      ...testsAmong(imports.dependents(requiring), folder),
    ],
    importers: testsAmong(importers, folder),
    outOfReach: tests.filter((test) => !reach.has(test)),
    imports: Object.fromEntries(rest.map((path) => [path, leadsOf(path)])),
  };
}
