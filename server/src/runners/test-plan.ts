import type { Change, ChangedFile } from '../git/change';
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
const SHARED_SETTINGS = /lock|^pnpm-workspace\.|^go\.work/;
// Such packages are seldom installed, so only a change of their own runs their tests.
const SHOWCASE =
  /(^|\/)(examples?|demos?|playgrounds?|templates?|bench(marks?)?|docs|website)(\/|$)/;

/** One run for each suite that the change can affect. */
export function planTests(change: Change, measurable: readonly string[]): PlannedRun[] {
  const workspace = workspaceOf(change.target);
  const suites = suitesIn(change.target);
  const related = new Map<Suite, string[]>();
  const whole = new Set<Suite>();

  // A merge must pass the tests of all that it brings in, even with no line of its own.
  const { files } = change.parents[0]!;
  for (const file of files) {
    for (const path of unique([file.path, file.oldPath])) {
      if (isDocument(workspace, path)) continue;
      const owners = ownersOf(suites, path);
      const tracedAs = traceable(workspace, file, path);
      if (tracedAs === undefined)
        for (const suite of [...owners, ...mayReach(workspace, suites, path, owners)])
          whole.add(suite);
      else if (workspace.has(tracedAs))
        for (const suite of owners) append(related, suite, tracedAs);
    }
  }

  // A runner's own search stops at its package, so imports that cross packages are followed here.
  const importable = files.map(({ path }) => path).filter(isImportable);
  const reachesOthers = new Set<Suite>();
  for (const suite of suites) {
    if (suite.adapter.language !== JAVASCRIPT || SHOWCASE.test(suite.folder)) continue;
    const isOwn = (path: string): boolean => ownersOf(suites, path).includes(suite);
    const foreign = importable.filter((path) => !isOwn(path));
    if (foreign.length === 0) continue;
    for (const importer of [...workspace.imports.dependents(foreign)].filter(isOwn)) {
      append(related, suite, importer);
      reachesOthers.add(suite);
    }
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
        alsoMeasures:
          reachesOthers.has(suite) || whole.has(suite)
            ? inLanguage.filter((path) => !measures.includes(path))
            : [],
      };
    });
}

/** A script turns coverage off where it breaks the tests, as in a runtime that forbids `eval`. */
const optsOut = ({ args }: Suite): boolean =>
  args.some((word) => /^--(no-coverage|coverage(\.enabled)?=false)$/.test(word));

const isImportable = (path: string): boolean => isModule(path) || path.endsWith('.json');

/** A file that tests do not read: the project's own papers, unless code names them. */
function isDocument(workspace: Workspace, path: string): boolean {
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
  // No import leads to a file that is gone. A test that is gone reaches nothing; a helper does.
  if (!workspace.has(test) || (file.status === 'renamed' && path === file.oldPath))
    return /\.(test|spec)\.[^/]+$/.test(test) ? test : undefined;
  return role === 'source' || role === 'test' ? test : undefined;
}

/** Beside its owners: the suites that inherit a shared setting, or that use the file's package. */
function mayReach(workspace: Workspace, suites: Suite[], path: string, owners: Suite[]): Suite[] {
  // The gate follows no imports in Python or Go, so any package of that language may use the file.
  const adapter = owners[0]?.adapter;
  if (adapter && adapter.language !== JAVASCRIPT && adapter.language.test(path))
    return suites.filter((suite) => suite.adapter === adapter && !SHOWCASE.test(suite.folder));
  const { packages } = workspace;
  const home = packages.owning(path);
  const isShared =
    owners.length === 0 || roleByName(path) === 'config' || SHARED_SETTINGS.test(nameOf(path));
  const users = new Set(home?.name ? [home] : []);
  // A Set visits what is added while it is iterated.
  for (const { name } of users)
    for (const other of packages.all())
      if (name && allDependencies(other.manifest).includes(name)) users.add(other);
  const folders = [...users].map(({ folder }) => folder);
  return suites.filter(
    ({ folder }) =>
      !SHOWCASE.test(folder) &&
      (folders.includes(folder) || (isShared && isInside(home?.folder ?? '', `${folder}/`))),
  );
}
