import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import events from './events.cjs';
import { refineSearch, sharesModules } from './vitest-reach.mjs';

const { emit, isInside, request } = events;

function emitError(name, file, line, error) {
  // These frames are mapped to the source. Those of `error.stack` may not be.
  const frames = (error.stacks ?? []).map((at) => `at ${at.file}:${at.line}:${at.column}`);
  const { message = String(error), expected, actual } = error;
  const hasValues = typeof expected === 'string' && expected !== actual;
  const stack = frames.join('\n') || error.stack;
  emit({
    failure: { name, file, line, stack, message, ...(hasValues && { expected, received: actual }) },
  });
}

function emitFailures(task, file, names) {
  const [error] = task.result?.state === 'fail' ? (task.result.errors ?? []) : [];
  if (error) emitError(names.join(' > '), file, task.location?.line, error);
  for (const child of task.tasks ?? []) emitFailures(child, file, [...names, child.name]);
}

/** What a provider would measure, for a project that has none. */
function isListed({ root, coverage: { include, exclude }, setupFiles }, file) {
  try {
    const { isMatch } = createRequire(realpathSync(process.argv[1]))('picomatch');
    const relative = path.relative(root, file).replaceAll(path.sep, '/');
    const isIn = (globs) =>
      globs.some((glob) =>
        isMatch(relative, [glob, `${glob.replace(/\/$/, '')}/**`], { dot: true }),
      );
    const isSetup = setupFiles.some((setup) => path.resolve(setup) === file);
    return !isSetup && !isIn(exclude ?? []) && (!include?.length || isIn(include));
  } catch {
    return true;
  }
}

/** Vitest keeps a core free, which of two is half the machine. A project's own limit stands. */
function useSpareCore({ config, projects = [] }) {
  const isLimited = config.maxWorkers || projects.some((project) => project.config.maxWorkers);
  if (isLimited || availableParallelism() !== 2) return;
  config.maxWorkers = 2;
  emit({ usesSpareCore: true });
}

/** Tells which functions of the measured files a test file called, where V8 counted them. */
function emitCalls({ projects }, { coverage, testFiles, projectName }) {
  const { config } = projects.find(
    (project) => (project.config.name || '') === (projectName || ''),
  );
  if (sharesModules(config) || testFiles.length !== 1) return;
  const functions = coverage.result.flatMap(({ url, functions }) => {
    const file = fileURLToPath(url);
    return request.measure.includes(file)
      ? functions.filter(({ ranges }) => ranges[0].count).map((one) => [file, one.functionName])
      : [];
  });
  emit({ calls: { test: path.resolve(config.root, testFiles[0]), functions } });
}

/** Vitest 3 renamed the hooks, and calls both kinds. The gate drops what it hears twice. */
export default class Reporter {
  onInit(vitest) {
    this.vitest = vitest;
    if (request.mayUseSpareCore) useSpareCore(vitest);
    refineSearch(vitest);
    const provider = vitest.coverageProvider;
    const keep = provider?.onAfterSuiteRun?.bind(provider);
    if (!keep) return;
    provider.onAfterSuiteRun = (run) => {
      try {
        emitCalls(vitest, run);
      } catch {
        // Istanbul and older Vitests tell less. Such a test file counts as calling everything.
      }
      return keep(run);
    };
  }

  onTestRunStart(specifications) {
    emit({ total: new Set(specifications.map(({ moduleId }) => moduleId)).size });
  }

  onTestModuleEnd({ moduleId }) {
    emit({ finished: moduleId });
  }

  onTestRunEnd(modules, errors) {
    this.onFinished(
      modules.map(({ task }) => task),
      errors,
    );
  }

  onFinished(files = [], errors = []) {
    for (const file of files) {
      emit({ finished: file.filepath });
      emitFailures(file, file.filepath, []);
    }
    for (const error of errors) emitError('', error.VITEST_TEST_PATH, undefined, error);

    const { config, projects = [], coverageProvider: provider } = this.vitest;
    for (const project of [this.vitest, ...projects])
      for (const setup of [project.config.setupFiles, project.config.globalSetup].flat())
        emit({ setup });
    emit({ measuredRoot: config.root });
    for (const file of request.measure.filter((file) => isInside(config.root, file))) {
      const isIncluded =
        provider?.isIncluded?.(file) ??
        provider?.testExclude?.shouldInstrument(file) ??
        isListed(config, file);
      if (isIncluded === false) emit({ excluded: file });
    }
  }
}
