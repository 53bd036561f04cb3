import type { Tree } from '../sandbox/contents';
import type { Product } from '../sandbox/copy';
import type { Outcome } from '../sandbox/execute';
import { foldersAbove } from '../support/files';
import { append } from '../support/maps';
import { redact } from '../support/redact';
import { digest } from '../support/text';
import { isInside } from '../workspace/paths';
import type { Workspace } from '../workspace/workspace';
import type { Lack, ScriptLine, Suite } from './adapter';
import { type Build, buildsIn } from './builds';
import { where } from './node-tools';
import type { SuiteResult } from './run-suite';
import { isLeafTest } from './test-plan';
import { FANS_OUT } from './test-script';

// What must be done in the copy before a command can run there: builds, and a script's earlier steps.

/** The builds that a folder's code reads, but for those that its script runs anyway. */
export function buildsFor(
  workspace: Workspace,
  { folder, before = [] }: Pick<Suite, 'folder' | 'before'>,
): Build[] {
  const builds = buildsIn(workspace);
  const does = ({ folder, line, isBuild }: ScriptLine, build: Build): boolean =>
    !!isBuild &&
    (folder === build.folder || (FANS_OUT.test(line) && isInside(folder, build.folder)));
  return builds
    .of(builds.reachedFrom(folder))
    .filter((build) => !before.some((step) => does(step, build)));
}

interface Preparation {
  workspace: Workspace;
  tree: Tree;
  builds: Build[];
  before: ScriptLine[];
  /** Of the surroundings. */
  stamp: string;
  runId: string;
}

/** A build's output lasts until a file of its own packages, or of those that it needs or lies in, changes. */
export function productsOf(
  { workspace, tree, builds, before, stamp, runId }: Preparation,
  run: (step: ScriptLine) => Promise<boolean>,
): Product[] {
  const { all } = buildsIn(workspace);
  const digests =
    all.length + before.length > 0 ? digestsOf(tree, workspace.packages.folders()) : [];
  const keyOf = (isInput: (folder: string) => boolean): string =>
    digest(stamp, ...digests.flatMap(([folder, one]) => (isInput(folder) ? one : [])));
  const feeds = (at: string, { folder, inputs }: Build): boolean =>
    isInside(at, `${folder}/`) || isInside(folder, at) || inputs.includes(at);
  return [
    ...all.map((build) => ({
      name: `build ${build.folder}`,
      key: keyOf((at) => feeds(at, build)),
      replaces: build.outputs,
      make: builds.includes(build) ? () => run(build) : undefined,
    })),
    ...before.map((step, at) => ({
      name: `step ${at}`,
      key: digest(
        runId,
        keyOf(() => true),
        [...tree.files].filter(([file]) => isLeafTest(file)).join(),
        JSON.stringify(before.slice(0, at + 1)),
      ),
      make: () => run(step),
    })),
  ];
}

/** For each package's folder, a digest of its own files. No build's output depends on a test. */
function digestsOf({ files, texts = new Map() }: Tree, folders: string[]): [string, string][] {
  const known = new Set(folders);
  const rows = new Map<string, string[]>();
  for (const [file, entry] of [...files, ...texts])
    if (!file.startsWith('.gatepost/') && !isLeafTest(file))
      append(
        rows,
        foldersAbove(file).find((at) => known.has(at))!,
        `${file} ${entry}`,
      );
  return [...rows].map(([folder, own]) => [folder, digest(own.sort().join('\0'))]).sort() as [
    string,
    string,
  ][];
}

export function stoppedBy({ line }: ScriptLine, outcome: Outcome, name: string): SuiteResult {
  const note = `${name} did not start: \`${redact(line)}\` comes first in the script, and failed.`;
  return {
    ...{ failures: [], tests: [], testFiles: [], reports: [], isShortcut: false, events: [] },
    outcome: { ...outcome, stderr: `${outcome.stderr}\n${note}`.trim() },
  };
}

/** How a command failed, to follow its name. */
export function causeOf({ stdout, stderr, error }: Outcome): string {
  const lines = `${stdout}\n${stderr}`
    .split('\n')
    .map((text) => text.trim())
    .filter(Boolean);
  const telling = lines.find((text) => /error/i.test(text)) ?? lines.at(-1);
  return error ?? (telling ? `failed (${telling.slice(0, 300)})` : 'failed without a word');
}

export const notBuilt = ({ folder, line }: ScriptLine, outcome: Outcome): Lack => ({
  problem: `They read the output of \`${redact(line)}\`${where(folder)}, which ${causeOf(outcome)}. Mend the build.`,
});
