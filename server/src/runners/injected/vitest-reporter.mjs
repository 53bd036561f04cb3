import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import events from './events.cjs';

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

function emitResults(task, file, names) {
  const [error] = task.result?.state === 'fail' ? (task.result.errors ?? []) : [];
  if (error) emitError(names.join(' > '), file, task.location?.line, error);
  else if (!task.tasks)
    emit({
      test: {
        name: names.join(' > '),
        file,
        isSkipped: task.result?.state !== 'pass' || task.fails,
      },
    });
  for (const child of task.tasks ?? []) emitResults(child, file, [...names, child.name]);
}

/** What a provider would measure, for a project that has none. */
function isListed({ root, coverage: { include, exclude }, setupFiles }, file) {
  try {
    const { isMatch } = createRequire(realpathSync(process.argv[1]))('picomatch');
    const relative = path.relative(root, file).replaceAll(path.sep, '/');
    const isIn = (globs) =>
      // Vitest 3 has a glob for virtual modules that picomatch takes to match everything.
      globs
        .filter((glob) => !/\0|\\x00/.test(glob))
        .some((glob) => isMatch(relative, [glob, `${glob.replace(/\/$/, '')}/**`], { dot: true }));
    const isSetup = setupFiles.some((setup) => path.resolve(setup) === file);
    return !isSetup && !isIn(exclude ?? []) && (!include?.length || isIn(include));
  } catch {
    return true;
  }
}

/** Undefined where this Vitest does not tell, and then every test runs. */
async function testFilesOf(vitest) {
  try {
    const list = vitest.globTestSpecifications ?? vitest.globTestSpecs ?? vitest.globTestFiles;
    return (await list.call(vitest)).map((one) => one.moduleId ?? one[1]);
  } catch {
    return undefined;
  }
}

/** Vitest 3 renamed the hooks, and calls both kinds. */
export default class Reporter {
  onInit(vitest) {
    this.vitest = vitest;
  }

  onTestRunStart(specifications) {
    emit({ total: new Set(specifications.map(({ moduleId }) => moduleId)).size });
  }

  onTestModuleEnd({ moduleId }) {
    emit({ finished: moduleId });
  }

  onTestRunEnd(modules, errors) {
    return this.onFinished(
      modules.map(({ task }) => task),
      errors,
    );
  }

  async onFinished(files = [], errors = []) {
    if (this.hasFinished) return;
    this.hasFinished = true;
    if (request.related) emit({ listed: await testFilesOf(this.vitest) });
    for (const file of files) {
      emit({ finished: file.filepath });
      emitResults(file, file.filepath, []);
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
