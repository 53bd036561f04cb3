import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import type { TestFailure } from '../findings/finding';
import { execute, type Execution, type Outcome } from '../sandbox/execute';
import { pathWith } from '../sandbox/node-shim';
import { attempt, discard, foldersAbove, writeAtomically } from '../support/files';
import { unique } from '../support/maps';
import { isLack, type Lack, type Launch, type LaunchRequest, type Suite } from './adapter';
import { eventReader, pathIn, placeFailures, type RunEvent } from './events';
import eventsHelper from './injected/events.cjs?raw';
import sourcesHelper from './injected/v8-sources.cjs?raw';
import type { TestReach } from './test-reach';

export interface SuiteRequest
  extends
    Pick<LaunchRequest, 'home' | 'root' | 'bail' | 'reporter' | 'isUnaided' | 'findHiddenTests'>,
    Pick<Execution, 'timeoutSeconds' | 'signal' | 'onOutput' | 'onStart' | 'env'> {
  /** As in `LaunchRequest`, but all paths are from the root. */
  relatedTo?: string[];
  only?: string[];
  findReach?: () => Promise<TestReach>;
  /** The files to measure, and the folder that keeps the reports. */
  coverage?: { files: string[]; folder: string };
  onFile?: (done: number, total?: number) => void;
}

export interface SuiteResult {
  outcome: Outcome;
  failures: TestFailure[];
  /** The test files that ran, from the root. */
  testFiles: string[];
  /** Absolute. */
  reports: string[];
  /** Whether only related tests ran. */
  isShortcut: boolean;
  /** What coverage needs and does not have. */
  lack?: Lack;
  events: RunEvent[];
}

const POLL_MS = 200;

/** Runs a suite once in a checkout, after the commands that its script has before it. */
export async function runSuite(suite: Suite, request: SuiteRequest): Promise<SuiteResult | Lack> {
  const { root, coverage } = request;
  const cwd = path.join(root, suite.folder);
  const env = { ...scriptEnvironment(root, suite), ...request.env };
  const build = suite.before?.length
    ? await execute({ ...request, cwd, env, command: suite.before.join(' && ') })
    : undefined;
  const nothing = { failures: [], testFiles: [], reports: [], isShortcut: false, events: [] };
  if (build && build.exitCode !== 0) {
    const note = `${suite.name} did not start: \`${suite.before!.join(' && ')}\` comes first in the script, and failed.`;
    return { ...nothing, outcome: { ...build, stderr: `${build.stderr}\n${note}`.trim() } };
  }

  // Not in the git directory: Vitest and Jest skip every path with `.git` in it.
  const parent = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'gatepost-work-')));
  // Vite may refuse to load a file outside the project, but leaves a dependency to Node.
  const work = path.join(parent, 'node_modules', 'gatepost');
  try {
    fs.mkdirSync(work, { recursive: true });
    const absolute = (files?: string[]): string[] | undefined =>
      files?.map((file) => path.join(root, file));
    const launch = await suite.adapter.launch({
      ...request,
      suite: { ...suite, args: await expandGlobs(suite, cwd) },
      work,
      measure: coverage?.files ?? [],
      // Imports do not tell what the output of a build reaches.
      relatedTo: build ? undefined : absolute(request.relatedTo),
      only: absolute(request.only),
    });
    if (isLack(launch)) return launch;

    const asked = {
      measure: absolute(coverage?.files) ?? [],
      related: absolute(request.relatedTo),
      mayUseSpareCore: suite.mayUseSpareCore,
    };
    const helpers = {
      'events.cjs': eventsHelper,
      'v8-sources.cjs': sourcesHelper,
      'request.json': JSON.stringify({ root, ...asked }),
      ...launch.helpers,
    };
    for (const [name, text] of Object.entries(helpers))
      fs.writeFileSync(path.join(work, name), text);

    const { outcome, events } = await watch(launch, work, request, {
      cwd,
      env: withPreloads({ ...env, ...suite.env, ...launch.env }, launch, work),
    });
    if (!request.isUnaided && launch.refusal?.test(outcome.stderr)) {
      // With no reporter, nothing could confirm a shortcut. Such settings break coverage too.
      const unaided = { ...request, isUnaided: true, relatedTo: undefined, coverage: undefined };
      return await runSuite({ ...suite, before: [] }, unaided);
    }
    const reports = await keepReports(launch, work, request, events);
    const failures = outcome.exitCode === 0 ? [] : events.flatMap(({ failure }) => failure ?? []);
    return {
      outcome,
      failures: placeFailures({ root, folder: suite.folder }, failures),
      testFiles: unique(
        events.flatMap(({ finished }) => pathIn(root, finished ?? '') ?? []),
      ).sort(),
      reports,
      isShortcut: launch.isShortcut === true,
      lack: launch.lack,
      events,
    };
  } finally {
    discard(parent);
  }
}

/** Executes the launch, and gathers its events as they come. */
async function watch(
  launch: Launch,
  work: string,
  request: SuiteRequest,
  place: Pick<Execution, 'cwd' | 'env'>,
): Promise<{ outcome: Outcome; events: RunEvent[] }> {
  const events: RunEvent[] = [];
  const finished = new Set<string>();
  let total: number | undefined;
  const take = (news: RunEvent[]): void => {
    for (const event of news) {
      events.push(event);
      total = event.total ?? total;
      if (event.finished && finished.size < finished.add(event.finished).size)
        request.onFile?.(finished.size, total && Math.max(total, finished.size));
    }
  };
  take(launch.events ?? []);

  const { command, readLine } = launch;
  const decoder = new StringDecoder('utf8');
  let rest = '';
  const onStdout = (chunk: Buffer): void => {
    const lines = (rest + decoder.write(chunk)).split(/\r?\n/);
    rest = lines.pop()!;
    take(lines.flatMap((line) => readLine!(line)));
  };
  const read = eventReader(path.join(work, 'events.jsonl'));
  const timer = setInterval(() => take(read()), POLL_MS);
  try {
    const outcome = await execute({
      ...request,
      ...place,
      command,
      onStdout: readLine && onStdout,
      // Worked out while the runner starts, and before the checks that wait for that start.
      onStart: launch.takesReach
        ? () => void handOverReach(work, request).finally(request.onStart)
        : request.onStart,
    });
    take(read());
    return { outcome, events };
  } finally {
    clearInterval(timer);
  }
}

/** Null where the gate cannot tell, and then every test runs. */
async function handOverReach(work: string, { findReach }: SuiteRequest): Promise<void> {
  const text = JSON.stringify((await findReach?.().catch(() => null)) ?? null);
  attempt(() => writeAtomically(path.join(work, 'reach.json'), text));
}

async function keepReports(
  launch: Launch,
  work: string,
  { root, coverage }: SuiteRequest,
  events: RunEvent[],
): Promise<string[]> {
  if (!launch.coverage || !coverage) return [];
  const place = (name: string): string => path.join(coverage.folder, name);
  if (typeof launch.coverage === 'object') {
    const written = path.join(work, launch.coverage.report);
    if (!fs.existsSync(written)) return [];
    fs.copyFileSync(written, place(path.basename(written)));
    return [place(path.basename(written))];
  }
  const { mapV8Coverage } = await import('./v8-coverage');
  const { reports, unseen } = await mapV8Coverage(path.join(work, 'v8'), root, coverage.files);
  events.push(...unseen.map((file) => ({ unseen: path.join(root, file) })));
  return reports.map((report, index) => {
    fs.writeFileSync(place(`coverage-${index}.json`), JSON.stringify(report));
    return place(`coverage-${index}.json`);
  });
}

/** What a package manager gives a script. */
function scriptEnvironment(root: string, { folder }: Suite): NodeJS.ProcessEnv {
  const programs = foldersAbove(path.posix.join(folder, '_')).map((above) =>
    path.join(root, above, 'node_modules', '.bin'),
  );
  return {
    ...pathWith(programs),
    npm_lifecycle_event: 'test',
    npm_config_update_notifier: 'false',
    // Under CI a runner neither watches nor writes snapshots, so it leaves the user's files alone.
    CI: 'true',
    NO_COLOR: '1',
    // Set when the gate itself runs under node:test, whose children report in a private format.
    NODE_TEST_CONTEXT: undefined,
  };
}

/** Helpers named `*.preload.cjs` are loaded into every Node process of the run. */
function withPreloads(env: NodeJS.ProcessEnv, launch: Launch, work: string): NodeJS.ProcessEnv {
  const isV8 = launch.coverage === 'v8';
  const names = Object.keys(launch.helpers ?? {}).filter((name) => name.endsWith('.preload.cjs'));
  const preloads = [...names, ...(isV8 ? ['v8-sources.cjs'] : [])].map(
    (name) => `--require ${JSON.stringify(path.join(work, name))}`,
  );
  if (preloads.length === 0) return env;
  const options = [...preloads, env.NODE_OPTIONS ?? process.env.NODE_OPTIONS ?? ''];
  return {
    ...env,
    NODE_OPTIONS: options.join(' ').trim(),
    ...(isV8 && { NODE_V8_COVERAGE: path.join(work, 'v8') }),
  };
}

/** As `sh` does: `**` is `*`, and a pattern that matches nothing stays. cmd.exe expands nothing. */
async function expandGlobs({ args, globs = [] }: Suite, cwd: string): Promise<string[]> {
  if (globs.length === 0 || process.platform === 'win32') return args;
  const { globSync } = await import('tinyglobby');
  const options = { cwd, onlyFiles: false, expandDirectories: false, braceExpansion: false };
  return args.flatMap((word) => {
    const found = globs.includes(word) ? globSync(word.replace(/\*+/g, '*'), options) : [];
    return found.length > 0 ? found.sort() : word;
  });
}
