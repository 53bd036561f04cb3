import type { Fact } from '../../findings/finding';
import type { ChangedFile, Comparison } from '../../git/change';
import type { Snapshot } from '../../git/snapshot';
import { runnerSettingsIn } from '../../languages/test-files';
import { ADAPTERS } from '../../runners/adapters';
import { readScript } from '../../runners/test-script';
import { isManifest, isScript } from '../../support/file-kinds';
import { parseLoosely } from '../../support/json';
import { listSome, splitLines } from '../../support/text';
import { folderOf, isInside } from '../../workspace/paths';
import { roleByName } from '../../workspace/roles';
import { workspaceOf } from '../../workspace/workspace';

const RUNNER_CONFIG = /(^|\/)((vitest|vite|jest|ava)\.config|\.mocharc)\.([cm]?[jt]s|json)$/;
const ALWAYS_PASSES =
  /(\|\||;)\s*(true|:|exit 0|echo\b.*)\s*$|^\s*(exit 0\b|(echo\b[^&;|]*(&&\s*exit 0)?|true|:)?\s*$)/;
const NARROWS =
  /^(-[tgk]|--(test-?(name-?pattern|path-?(ignore-?)?patterns?|skip-pattern|only)|f?grep|match|exclude|ignore|deselect|shard|list-?tests|dry-run|collect-only|only-?changed|changed))(=|$)/i;

const TESTS_NOTHING = /^(npx )?(tsc|vitest (list|bench|typecheck)|vite build|tsup|rollup)\b/;

interface TestScript {
  line: string;
  /** Of each runner that it calls. */
  args: string[][];
  mayTest: boolean;
}

const isTestFile = (path: string): boolean => isScript(path) && roleByName(path) === 'test';

/** Edits of a `test` script or of a runner's settings after which tests no longer run. */
export async function checkSwitchedOff(comparison: Comparison): Promise<Fact[]> {
  const facts: Fact[] = [];
  for (const file of comparison.files) {
    const { path, status } = file;
    if (status === 'deleted' || !(isManifest(path) || RUNNER_CONFIG.test(path))) continue;
    const script = isManifest(path) && status !== 'added' && scriptProblem(comparison, file);
    for (const detail of [script || [], await settingsProblems(comparison, file)].flat()) {
      const text = splitLines(comparison.target.read(path) ?? '');
      const changed = file.changedLines();
      const line = changed.find((line) => /test|spec|clude|ignore/i.test(text[line - 1]!));
      facts.push({
        code: 'tests.skipped',
        detail,
        identity: detail,
        path,
        line: line ?? changed[0],
      });
    }
  }
  return facts;
}

function scriptProblem({ base, target }: Comparison, file: ChangedFile): string | undefined {
  // A manifest with a syntax error would seem to have lost its scripts.
  if (!parseLoosely(target.read(file.path) ?? '').isWhole) return undefined;
  const read = (snapshot: Snapshot, path: string): TestScript => {
    const scripts = workspaceOf(snapshot).packages.manifestIn(folderOf(path)).scripts ?? {};
    const line = typeof scripts.test === 'string' ? scripts.test : '';
    const steps = line ? readScript({ scripts, adapters: ADAPTERS }, 'test') : [];
    return {
      line,
      args: steps?.flatMap((step) => (step.kind === 'runner' ? [step.call.args] : [])) ?? [],
      mayTest:
        steps?.some((step) =>
          step.kind === 'other' ? !TESTS_NOTHING.test(step.line) : step.kind !== 'types',
        ) ?? true,
    };
  };
  const [was, is] = [read(base, file.oldPath), read(target, file.path)];
  if (!ALWAYS_PASSES.test(was.line) && ALWAYS_PASSES.test(is.line))
    return is.line
      ? 'The `test` script now passes whatever the tests do.'
      : 'The `test` script is gone.';
  if (was.args.length > 0 && !is.mayTest) return 'The `test` script no longer runs any tests.';
  if (was.args.length === 0 || is.args.length !== was.args.length) return undefined;
  const [before, after] = [was.args.flat(), is.args.flat()];
  const namesFiles = (word: string): boolean => isTestFile(word) && !word.includes('*');
  const filter = after.find(
    (word, index) =>
      !before.includes(word) &&
      (NARROWS.test(word) ||
        (namesFiles(word) &&
          !/^(-r|--(require|import|file|setup\S*))$/.test(after[index - 1] ?? '') &&
          !before.some(namesFiles))),
  );
  return filter && `The \`test\` script now leaves tests out, with \`${filter}\`.`;
}

async function settingsProblems(
  { base, target }: Comparison,
  { path, oldPath }: ChangedFile,
): Promise<string[]> {
  // A manifest is parsed only if a runner's settings in it changed.
  const settingsIn = (snapshot: Snapshot, file: string): string => {
    const { jest, ava, mocha } = workspaceOf(snapshot).packages.manifestIn(folderOf(file));
    return JSON.stringify([jest, ava, mocha]);
  };
  if (isManifest(path) && settingsIn(base, oldPath) === settingsIn(target, path)) return [];
  const was = await runnerSettingsIn(base, oldPath);
  const is = await runnerSettingsIn(target, path);
  const { packages } = workspaceOf(target);
  const folder = folderOf(path);
  const tests = target
    .list()
    .filter((file) => isTestFile(file) && base.blobId(file) && isInside(folder, file))
    .filter((file) => packages.owning(file) === packages.owning(path))
    .map((file) => file.slice(folder.length + (folder ? 1 : 0)));
  const declaresTests = (file: string): boolean =>
    /\b(it|test)(\.\w+)*\(/.test(target.read(path.replace(/[^/]*$/, () => file)) ?? '');
  const lost = tests
    .filter((file) => (was?.runs(file) ?? true) && is?.runs(file) === false)
    .filter(declaresTests)
    .sort();
  return [
    ...(lost.length > 0 ? [`These settings no longer run ${listSome(lost)}.`] : []),
    ...(is?.nameFilters ?? [])
      .filter((filter) => !was?.nameFilters.includes(filter))
      .map((filter) => `These settings now leave tests out, with \`${filter}\`.`),
  ];
}
