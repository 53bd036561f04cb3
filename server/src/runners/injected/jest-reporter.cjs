const { realpathSync } = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const { emit, isInside, request, valuesOf } = require('./events.cjs');

const fromJest = (name) =>
  createRequire(createRequire(realpathSync(process.argv[1])).resolve('jest-cli'))(name);

/** Whether `collectCoverageFrom` leaves a file out, by Jest's own matcher. */
function isUnlisted(globs, relative) {
  try {
    return globs?.length > 0 && !fromJest('jest-util').globsToMatcher(globs)(relative);
  } catch {
    return false;
  }
}

/** Undefined where this Jest does not tell, and then every test runs. */
function testFilesOf(contexts) {
  try {
    const { SearchSource } = fromJest('@jest/core');
    return [...contexts].flatMap((context) => {
      const search = new SearchSource(context);
      return context.hasteFS.getAllFiles().filter((file) => search.isTestFilePath(file));
    });
  } catch {
    return undefined;
  }
}

module.exports = class Reporter {
  constructor(globalConfig) {
    this.globalConfig = globalConfig;
  }

  onRunStart({ numTotalTestSuites }) {
    emit({ total: numTotalTestSuites });
  }

  onTestResult({ path: file }, { testResults, testExecError, failureMessage }) {
    if (testExecError) {
      const { message, stack } = testExecError;
      emit({ failure: { name: '', file, stack, message: message || failureMessage } });
    }
    for (const test of testResults.filter(({ status }) => status === 'failed')) {
      const [stack = ''] = test.failureMessages;
      const [details] = test.failureDetails ?? [];
      const name = [...test.ancestorTitles, test.title].join(' > ');
      const message = stack.replace(/^Error: /, '');
      const line = test.location?.line;
      emit({ failure: { name, file, line, stack, message, ...valuesOf(details?.matcherResult) } });
    }
    for (const { status, ancestorTitles, title, location, failing } of testResults) {
      const name = [...ancestorTitles, title].join(' > ');
      if (status !== 'failed')
        emit({
          test: { name, file, line: location?.line, isSkipped: status !== 'passed' || failing },
        });
    }
    emit({ finished: file });
  }

  onRunComplete(contexts) {
    if (request.related) emit({ listed: testFilesOf(contexts) });
    const projects = [...contexts].map(({ config }) => config);
    const { collectCoverageFrom, globalSetup } = this.globalConfig;
    for (const { rootDir, setupFiles, setupFilesAfterEnv, testEnvironment } of projects) {
      emit({ measuredRoot: rootDir });
      for (const setup of [...setupFiles, ...setupFilesAfterEnv, testEnvironment, globalSetup])
        if (setup) emit({ setup });
    }
    // Jest follows imports only within the `roots` of one project.
    const sees = ({ rootDir, roots }) =>
      rootDir === this.globalConfig.rootDir &&
      (request.related ?? []).every((file) => roots.some((root) => isInside(root, file)));
    if (!projects.every(sees) || this.globalConfig.projects.length > projects.length)
      emit({ isBlind: true });

    for (const file of request.measure) {
      const isLeftOut = ({ rootDir, coveragePathIgnorePatterns }) =>
        coveragePathIgnorePatterns.some((pattern) => new RegExp(pattern).test(file)) ||
        isUnlisted(collectCoverageFrom, path.relative(rootDir, file).replaceAll(path.sep, '/'));
      const around = projects.filter(({ rootDir }) => isInside(rootDir, file));
      if (around.length > 0 && around.every(isLeftOut)) emit({ excluded: file });
    }
  }
};
