import type { Change } from '../git/change';
import { isModule } from '../support/file-kinds';
import { isInside } from '../workspace/paths';
import { roleByName } from '../workspace/roles';
import { workspaceOf } from '../workspace/workspace';

/** Test files that cannot run changed code, if imports lead where the gate thinks. From the root. */
export interface OutOfReach {
  tests: string[];
  /** For those files and all that they import: where each specifier leads, or null for outside. */
  imports: Record<string, Record<string, string | null>>;
}

/** Code that may load a module which it does not import by name. */
export const LOADS_UNSEEN =
  /child_process|execa|tinyexec|worker_threads|\b(import|require)\(\s*(?!\s|['"][^'"]*['"]\s*[,)])|import\.meta\.glob/;
const GETS_ORIGINALS = /\bvi\s*\.\s*(mock|doMock|import)/;

export async function outOfReach(
  change: Change,
  folder: string,
  relatedTo: string[],
): Promise<OutOfReach> {
  const { base, target } = change.parents[0]!;
  const workspace = workspaceOf(target);
  const { imports } = workspace;
  const tests = imports
    .modules()
    .filter((path) => isInside(folder, path) && roleByName(path) === 'test');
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
      return (
        LOADS_UNSEEN.test(text) || GETS_ORIGINALS.test(text) || (mayChangeJsx && /x$/.test(path))
      );
    }),
  );
  const leadsOf = (path: string): Record<string, string | null> =>
    Object.fromEntries(
      imports.specifiersIn(path).map((name) => [name, workspace.resolve(name, path) ?? null]),
    );
  return {
    tests: tests.filter((test) => !reach.has(test)),
    imports: Object.fromEntries(rest.map((path) => [path, leadsOf(path)])),
  };
}
