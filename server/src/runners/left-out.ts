import type { Snapshot } from '../git/snapshot';
import { workspaceOf } from '../workspace/workspace';
import type { Suite } from './adapter';
import { script } from './adapters/script';
import { fromScript, suitesIn } from './suites';

// Options that say where the tests are. Any other only filters them, or changes how they are shown.
const PLACES_TESTS =
  /^(-c|--(config|root|dir|workspace|projects?|root-?dir|roots|test-?(match|regex)))$/i;
const IS_NO_SUITE = /^test:(watch|cov|debug|ui|update|types?|typecheck|lint|format)\w*$/;

/** Equal for calls that find the same tests. Vitest and Jest take operands as filters, the others as files. */
function testsOf({ adapter, args }: Omit<Suite, 'name'>): string {
  const words = args.flatMap((word) => word.split(/=(.*)/s, 2));
  const isPlace = (word: string, at: number): boolean =>
    PLACES_TESTS.test(words[at - 1] ?? '') || (!adapter.findsRelated && /^[^-].*[/.*]/.test(word));
  return [adapter.name, ...words.filter(isPlace)].join(' ');
}

/** The further `test:*` scripts of a package that run other tests than `scripts` do. */
export function scriptsLeftOut(
  snapshot: Snapshot,
  folder: string,
  scripts: readonly string[],
): string[] {
  const workspace = workspaceOf(snapshot);
  const run = suitesIn(snapshot, scripts).filter((suite) => suite.folder === folder);
  const isFiltered = ({ adapter, args }: Suite): boolean =>
    !!adapter.findsRelated &&
    args.some((word, at) => /^(?!run$)\w/.test(word) && !args[at - 1]?.startsWith('-'));
  const isRun = (other: Omit<Suite, 'name'>): boolean =>
    run.some((suite) =>
      other.adapter === script
        ? suite.args[0]?.includes(other.args[0]!) ||
          suite.before?.some(({ line }) => line === other.args[0])
        : suite.line === other.line || (testsOf(suite) === testsOf(other) && !isFiltered(suite)),
    );
  return Object.keys(workspace.packages.manifestIn(folder).scripts ?? {}).filter(
    (name) =>
      name.startsWith('test:') &&
      !scripts.includes(name) &&
      !IS_NO_SUITE.test(name) &&
      fromScript(workspace, folder, name)?.suites.some((suite) => !isRun(suite)),
  );
}
