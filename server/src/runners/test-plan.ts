import { type Change, type ChangedFile, pathsOf } from '../git/change';
import { isCode, isModule } from '../support/file-kinds';
import { foldersAbove } from '../support/files';
import { append, remember, unique } from '../support/maps';
import { allDependencies } from '../workspace/packages';
import { isInside, nameOf } from '../workspace/paths';
import { roleByName } from '../workspace/roles';
import { type Workspace, workspaceOf } from '../workspace/workspace';
import type { Suite } from './adapter';
import { JAVASCRIPT } from './node-tools';
import { suitesIn } from './suites';

/** A suite that the change can affect. Paths are from the repository root. */
export interface PlannedRun {
  suite: Suite;
  /** The tests that reach these files are enough. Undefined where every test must run. */
  relatedTo?: string[];
  /** The changed files that this run is to measure. */
  measures: string[];
  /** Changed files of other packages, which its tests may be the ones to run. */
  alsoMeasures: string[];
}

const NO_TEST_READS =
  /^\.(gatepost|github|vscode|idea|changeset|husky|devcontainer|circleci)\/|^(\.(git|npm|prettier|vscode|docker)ignore|\.editorconfig|\.mailmap|CODEOWNERS|(README|CHANGELOG|CHANGES|HISTORY|CONTRIBUTING|LICEN[CS]E|NOTICE|AUTHORS|SECURITY)([-.]\w+)?(\.(md|rst|txt))?)$/i;
const DOCUMENT = /^[^/]+\.(md|rst|adoc)$|^docs?\/.+\.(mdx?|rst|adoc|txt|png|jpe?g|gif|svg|webp)$/;
const READS_FILES = /read(File|dir|Dir|_text)|\bglob|\bopen\(|\?raw|go:embed/i;
// A path that climbs, on a line that is no import.
const OUTWARD = /(?<!(from|import|require\(|mock\()\s*)['"`](\.\/)?\.\.[/'"`].*/g;
const SHARED_SETTINGS = /lock|^pnpm-workspace\.|^go\.work/;
// Such packages are seldom installed, so only a change of their own runs their tests.
export const SHOWCASE =
  /(^|\/)(examples?|demos?|playgrounds?|templates?|bench(marks?)?|docs|website)(\/|$)/;

/** One run for each suite that the change can affect. */
export function planTests(
  change: Pick<Change, 'target' | 'parents'>,
  measurable: readonly string[],
  scripts?: readonly string[],
): PlannedRun[] {
  const workspace = workspaceOf(change.target);
  const suites = suitesIn(change.target, scripts);
  const related = new Map<Suite, string[]>();
  const whole = new Set<Suite>();

  // A merge must pass the tests of all that it brings in, even with no line of its own.
  for (const file of change.parents[0]!.files) {
    for (const path of pathsOf(file).filter((path) => !isDocument(workspace, path))) {
      const tracedAs = traceable(workspace, file, path);
      for (const suite of mayReach(workspace, suites, path))
        if (tracedAs !== undefined) append(related, suite, tracedAs);
        else whole.add(suite);
    }
  }

  // An import may cross packages that no manifest connects.
  const importable = change.parents[0]!.files.map(({ path }) => path).filter(isImportable);
  for (const suite of suites) {
    if (suite.adapter.language !== JAVASCRIPT || SHOWCASE.test(suite.folder)) continue;
    const foreign = importable.filter((path) => !isInside(suite.folder, path));
    const importers = foreign.length > 0 ? [...workspace.imports.dependents(foreign)] : [];
    if (importers.some((path) => isInside(suite.folder, path)))
      for (const path of foreign) append(related, suite, path);
  }

  return suites
    .filter((suite) => whole.has(suite) || related.has(suite))
    .map((suite) => {
      const isSpared =
        optsOut(suite) && suites.some((other) => other.folder === suite.folder && !optsOut(other));
      const inLanguage = measurable.filter(
        (path) => !isSpared && suite.adapter.language.test(path),
      );
      const measures = inLanguage.filter((path) => ownersOf(suites, path).includes(suite));
      return {
        suite,
        relatedTo: whole.has(suite) ? undefined : unique(related.get(suite)!).sort(),
        measures,
        alsoMeasures: inLanguage.filter((path) => !measures.includes(path)),
      };
    });
}

/** A script turns coverage off where it breaks the tests, as in a runtime that forbids `eval`. */
const optsOut = ({ args }: Suite): boolean =>
  args.some((word) => /^--(no-coverage|coverage(\.enabled)?=false)$/.test(word));

/** A test that no other loads. */
export const isLeafTest = (path: string): boolean => /\.(test|spec)\.[^/]+$/.test(path);

const isImportable = (path: string): boolean => isModule(path) || path.endsWith('.json');

/** A file that tests do not read: the project's own papers, unless code names them. */
export function isDocument(workspace: Workspace, path: string): boolean {
  if (path.startsWith('.gatepost/')) return true;
  if (roleByName(path) === 'fixture' || isModule(path)) return false;
  const folder = workspace.packages.owning(path)?.folder;
  const inPackage = folder ? path.slice(folder.length + 1) : path;
  return (
    (NO_TEST_READS.test(inPackage) || DOCUMENT.test(inPackage)) &&
    !isNamedInCode(workspace, inPackage)
  );
}

const quotedTexts = new WeakMap<Workspace, Set<string>>();

/** As `read('../docs/a.md')` names it, or `list('docs')` its folder. */
function isNamedInCode(workspace: Workspace, path: string): boolean {
  const names = remember(quotedTexts, workspace, () => {
    const { snapshot } = workspace;
    const code = workspace.files().filter((file) => isCode(file) && roleByName(file) !== 'config');
    snapshot.preload(code);
    const textOf = (file: string): string => {
      try {
        return snapshot.read(file) ?? '';
      } catch {
        return '';
      }
    };
    return new Set(
      code
        .map(textOf)
        .filter((text) => READS_FILES.test(text))
        .flatMap((text) => [...text.matchAll(/['"`](?:[\w.-]*\/)*([\w.-]+)(?:\/?['"`?]|\/[*$])/g)])
        .map(([, name]) => name!),
    );
  });
  return path.split('/').some((name) => names.has(name));
}

/** The suites of the nearest folder that has any. A file in a runner's language goes to that runner. */
export function ownersOf(suites: Suite[], path: string): Suite[] {
  const above = suites.filter(({ folder }) => isInside(folder, path));
  const speaking = above.filter(({ adapter }) => adapter.language.test(path));
  const candidates = speaking.length > 0 ? speaking : above;
  const nearest = foldersAbove(path).find((at) => candidates.some(({ folder }) => folder === at));
  return candidates.filter(({ folder }) => folder === nearest);
}

/** The file whose importers are all that a change can reach; undefined where imports do not tell. */
function traceable(workspace: Workspace, file: ChangedFile, path: string): string | undefined {
  const test = path.replace(/__snapshots__\/(.+)\.snap$/, '$1');
  if (!isModule(test)) return undefined;
  const role = roleByName(test);
  // No import leads to a file that is gone. A test that only moved is found where it is now.
  if (!workspace.has(test) || (file.status === 'renamed' && path === file.oldPath))
    return isLeafTest(test) && isLeafTest(file.path) && file.status === 'renamed'
      ? file.path
      : undefined;
  return role === 'source' || role === 'test' ? test : undefined;
}

/** Its owners, the suites above them, and those that inherit a shared setting or use its package. */
function mayReach(workspace: Workspace, suites: Suite[], path: string): Suite[] {
  const owners = ownersOf(suites, path);
  const { language = JAVASCRIPT } = owners[0]?.adapter ?? {};
  const home = workspace.packages.owning(path)?.folder ?? '';
  const isShared =
    (owners.length === 0 && !isModule(path)) ||
    roleByName(path) === 'config' ||
    SHARED_SETTINGS.test(nameOf(path));
  const users = isLeafTest(path) ? [] : usersOf(workspace, home);
  const isAffected = ({ folder, adapter }: Suite): boolean =>
    // The gate follows no imports in Python or Go, so any package of that language may use the file.
    (adapter.language !== JAVASCRIPT && adapter.language.test(path)) ||
    (adapter.language === language && isInside(folder, path)) ||
    users.includes(folder) ||
    (isShared && isInside(home, `${folder}/`)) ||
    (!isLeafTest(path) && !isInside(folder, path) && leadsOutTo(workspace, folder, path));
  return suites.filter(
    (suite) => owners.includes(suite) || (!SHOWCASE.test(suite.folder) && isAffected(suite)),
  );
}

/** The folders of the packages that depend on the one in `folder`, however indirectly. */
export function usersOf({ packages }: Workspace, folder: string): string[] {
  const users = new Set([packages.at(folder)]);
  // A Set visits what is added while it is iterated.
  for (const user of users)
    for (const other of packages.all())
      if (user?.name && allDependencies(other.manifest).includes(user.name)) users.add(other);
  return [...users].slice(1).map((user) => user!.folder);
}

const outwardWords = new WeakMap<Workspace, Map<string, Set<string>>>();

/** Whether a package's tests name a folder of `path` after `..`, as they would to read or start it. */
function leadsOutTo(workspace: Workspace, folder: string, path: string): boolean {
  const byFolder = remember(outwardWords, workspace, () => new Map<string, Set<string>>());
  const words = remember(byFolder, folder, () => {
    const { snapshot } = workspace;
    const tests = workspace
      .files()
      .filter(
        (file) => isInside(folder, file) && isCode(file) && /^(test|config)/.test(roleByName(file)),
      );
    snapshot.preload(tests);
    const lines = tests.flatMap((file) => snapshot.read(file)?.match(OUTWARD) ?? []);
    return new Set(lines.flatMap((line) => line.match(/[\w.-]+/g) ?? []));
  });
  // Where the two part ways: `api`, from packages/web to packages/api/src/a.ts.
  const own = folder.split('/');
  return words.has(path.split('/').find((name, at) => name !== own[at]) ?? '');
}
