import fs from 'node:fs';
import path from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { stripVTControlCharacters } from 'node:util';
import type { TestResult } from '../evidence/test-runs';
import type { TestFailure } from '../findings/finding';
import { execute, type Execution, type Outcome } from '../sandbox/execute';
import { isScript } from '../support/file-kinds';
import { discard } from '../support/files';
import { unique } from '../support/maps';
import { assertRoom, temporaryFolder } from '../support/temporary';
import { isLack, type Lack, type Launch, type LaunchRequest, type Suite } from './adapter';
import { eventReader, NO_TESTS, pathIn, placeFailures, placeTests, type RunEvent } from './events';
import eventsHelper from './injected/events.cjs?raw';
import observer from './injected/observer.cjs?raw';
import v8Counts from './injected/v8-counts.cjs?raw';
import type { watchReports } from './written-reports';

/** Further code for the run to load, as mutation needs. */
interface Addition {
  helpers: Record<string, string>;
  preloads: string[];
  /** Of the helpers, a further reporter for Vitest. */
  reporter: string;
  /** For the helpers to read. */
  request: object;
  env: NodeJS.ProcessEnv;
  /** The command that stands in for the runner's. It must be able to write to `folders`. */
  wrap(command: Launch['command'], folders: string[]): Launch['command'];
  /** Called often, with all events so far. True ends the run. */
  isEnough(events: RunEvent[]): boolean;
}

/** What to run of a suite, and how to observe it. Paths are from the root. */
export interface Selection extends Pick<
  LaunchRequest,
  'relatedTo' | 'only' | 'bail' | 'isUnaided'
> {
  /** The files to measure, and the folder that keeps the reports. */
  coverage?: { files: string[]; folder: string };
  addition?: Addition;
}

export interface SuiteRequest
  extends
    Selection,
    Pick<LaunchRequest, 'home' | 'root'>,
    Pick<Execution, 'timeoutSeconds' | 'signal' | 'onOutput' | 'onStart' | 'env'> {
  onFile?: (done: number, total?: number) => void;
  /** For a script that may write reports of its own. */
  watchReports?: () => ReturnType<typeof watchReports>;
}

export interface SuiteResult {
  outcome: Outcome;
  failures: TestFailure[];
  tests: TestResult[];
  /** The test files that ran, from the root. */
  testFiles: string[];
  /** Absolute. */
  reports: string[];
  /** The files that ran with no source map. Undefined where the runner's own coverage does not tell. */
  unmapped?: string[];
  /** Whether only related tests ran. */
  isShortcut: boolean;
  /** What coverage needs and does not have. */
  lack?: Lack;
  events: RunEvent[];
}

/** Whether it ran to its end, and passed or named what failed. */
export const isNamed = ({ outcome: { exitCode }, failures }: SuiteResult): boolean =>
  exitCode === 0 || (exitCode !== null && failures.length > 0);

const POLL_MS = 25;

/** Starts a suite's runner once in a checkout, and observes it. */
export async function runSuite(suite: Suite, request: SuiteRequest): Promise<SuiteResult | Lack> {
  const { root, home, coverage, addition } = request;
  const cwd = path.join(root, suite.folder);
  const parent = temporaryFolder();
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
      relatedTo: absolute(request.relatedTo),
      only: absolute(request.only),
      reporter: addition && path.join(work, addition.reporter),
    });
    if (isLack(launch)) return launch;

    const helpers = {
      'events.cjs': eventsHelper,
      'observer.cjs': observer,
      'v8-counts.cjs': v8Counts,
      'request.json': JSON.stringify({
        ...{ root, home, runner: suite.adapter.name, measure: absolute(coverage?.files) ?? [] },
        related: launch.isShortcut ? absolute(request.relatedTo) : undefined,
        preloads: [...(launch.preloads ?? []), ...(addition?.preloads ?? [])],
        ...addition?.request,
      }),
      ...launch.helpers,
      ...addition?.helpers,
    };
    for (const [name, text] of Object.entries(helpers))
      fs.writeFileSync(path.join(work, name), text);

    const env = { ...request.env, ...suite.env, ...launch.env, ...addition?.env };
    const isCounted =
      typeof launch.coverage === 'object' ? launch.coverage.isPartial : launch.coverage === 'v8';
    const preloads = ['observer.cjs', ...(isCounted ? ['v8-counts.cjs'] : [])];
    env.NODE_OPTIONS = [
      ...preloads.map((name) => `--require ${JSON.stringify(path.join(work, name))}`),
      env.NODE_OPTIONS ?? process.env.NODE_OPTIONS ?? '',
    ].join(' ');
    const collect = await request.watchReports?.();
    const { outcome, events } = await watch(launch, work, { ...request, cwd, env });
    assertRoom(parent);
    if (!request.isUnaided && launch.refusal?.test(outcome.stderr))
      // With no reporter, nothing could confirm a shortcut. Such settings break coverage too.
      return await runSuite(suite, {
        ...request,
        isUnaided: true,
        relatedTo: undefined,
        coverage: undefined,
      });

    if (/^No test files found, exiting with code 1/m.test(outcome.stderr)) events.push(NO_TESTS);
    const failures = outcome.exitCode === 0 ? [] : events.flatMap(({ failure }) => failure ?? []);
    const finished = events.flatMap((event) => pathIn(root, event.finished ?? '') ?? []);
    const { reports, unmapped } = await keepReports(launch, work, request, events);
    const written = (coverage && (await collect?.(coverage.folder))) ?? [];
    return {
      outcome,
      failures: placeFailures({ root, folder: suite.folder }, failures),
      tests: placeTests(root, events),
      testFiles: unique(finished).sort(),
      reports: [...reports, ...written.map(({ file }) => file)],
      unmapped,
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
  request: SuiteRequest & { cwd: string },
): Promise<{ outcome: Outcome; events: RunEvent[] }> {
  const { addition } = request;
  const events: RunEvent[] = [];
  const finished = new Set<string>();
  const enough = new AbortController();
  let total: number | undefined;
  const take = (news: RunEvent[]): void => {
    for (const event of news) {
      events.push(event);
      // The run is void from here on.
      if (event.stray) enough.abort();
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
    take(lines.flatMap((line) => readLine!(stripVTControlCharacters(line))));
  };
  const read = eventReader(path.join(work, 'events.jsonl'));
  const timer = setInterval(() => {
    take(read());
    if (addition?.isEnough(events)) enough.abort();
  }, POLL_MS);
  try {
    const outcome = await execute({
      ...request,
      command: addition?.wrap(command, [request.root, work]) ?? command,
      signal: AbortSignal.any([enough.signal, ...(request.signal ? [request.signal] : [])]),
      onStdout: readLine && onStdout,
    });
    take(read());
    return { outcome, events };
  } finally {
    clearInterval(timer);
  }
}

/** The runner's own report, and those of the processes that V8 counted. */
async function keepReports(
  launch: Launch,
  work: string,
  { root, coverage }: SuiteRequest,
  events: RunEvent[],
): Promise<Pick<SuiteResult, 'reports' | 'unmapped'>> {
  if (!launch.coverage || !coverage) return { reports: [] };
  const reports: string[] = [];
  const keep = (name: string, write: (place: string) => void): void => {
    reports.push(path.join(fs.mkdtempSync(path.join(coverage.folder, 'run-')), name));
    write(reports.at(-1)!);
  };
  const own = typeof launch.coverage === 'object' && path.join(work, launch.coverage.report);
  if (own && fs.existsSync(own)) keep(path.basename(own), (place) => fs.copyFileSync(own, place));
  if (own && !fs.existsSync(path.join(work, 'v8'))) return { reports };

  const { mapV8Coverage } = await import('./v8-coverage');
  const counted = await mapV8Coverage(path.join(work, 'v8'), root, coverage.files);
  for (const report of counted.reports)
    keep('coverage.json', (place) => fs.writeFileSync(place, JSON.stringify(report)));
  if (typeof launch.coverage === 'object') {
    // Beside a whole report, only child processes were counted, and that report calls their lines unrun.
    const untraced = launch.coverage.isPartial ? [] : counted.unseen.filter(isScript);
    events.push(...untraced.map((file) => ({ untraced: path.join(root, file) })));
    return { reports };
  }
  events.push(...counted.unseen.map((file) => ({ unseen: path.join(root, file) })));
  return { reports, unmapped: counted.unmapped };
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
