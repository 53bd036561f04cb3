import path from 'node:path';
import { folderOf, isInside, joinPath } from '../../workspace/paths';
import type { Adapter } from '../adapter';
import { fitsCommandLine, optionNames, readArguments } from '../arguments';
import { NO_TESTS } from '../events';
import reporter from '../injected/jest-reporter.cjs?raw';
import { detectByName, JAVASCRIPT, startNode } from '../node-tools';

const RULES = {
  one: optionNames(`c config env test-environment preset root-dir w max-workers test-timeout t
    test-name-pattern shard coverage-directory coverage-provider coverage-threshold output-file
    changed-since collect-coverage-from b bail`),
  many: optionNames(`projects select-projects ignore-projects roots test-match test-regex
    (test|coverage|module|transform)(-path)?-ignore-patterns test-path-patterns? setup-files(-after-env)?
    reporters coverage-reporters`),
  dropped:
    optionNames(`watch watch-all (no-)?watchman u update-snapshot ci json output-file reporters
    o only-changed changed-since last-commit b bail (no-|collect-)?coverage
    coverage-(directory|threshold|reporters)`),
};

export const jest: Adapter = {
  name: 'jest',
  language: JAVASCRIPT,
  findsRelated: true,
  isCalled: (program) => program === 'jest',
  detect: detectByName('jest', /^jest\.config\.\w+$/),

  async launch(request) {
    const { suite, work, measure, relatedTo, only, bail } = request;
    const node = await startNode(request, 'jest');
    if ('problem' in node) return node;
    const args = readArguments(suite.args, RULES);
    const coverage = [
      '--coverage',
      '--coverageReporters=json',
      `--coverageDirectory=${path.join(work, 'coverage')}`,
      '--coverageThreshold={}',
    ];
    const whole = [
      ...node.words,
      ...args.all,
      '--reporters=default',
      `--reporters=${path.join(work, 'reporter.cjs')}`,
      ...(measure.length > 0 ? coverage : ['--coverage=false']),
      `--bail=${Number(!!bail)}`,
      '--ci',
      '--testLocationInResults',
      ...(suite.script ? [] : ['--passWithNoTests']),
      '--watchman=false',
    ];
    const chosen = only
      ? [...whole, '--passWithNoTests', '--runTestsByPath', ...only]
      : relatedTo && [...whole, '--passWithNoTests', '--findRelatedTests', ...relatedTo];
    // Choosing files overrules the script's own filters.
    const hasFilters = args.operands.length > 0 || args.names.some((name) => /PathPat/i.test(name));
    const isChosen = chosen && !hasFilters && fitsCommandLine(chosen);
    // Jest measures nothing outside its root, which is by default the folder of its config.
    const words = suite.args.flatMap((word) => word.split(/=(.*)/s, 2));
    const valueOf = (name: RegExp): string | undefined =>
      words.find((_, at) => name.test(words[at - 1] ?? ''));
    const rootDir = joinPath(
      suite.folder,
      valueOf(/^--root-?dir$/i) ?? folderOf(valueOf(/^(-c|--config)$/) ?? ''),
    );
    const isPartial = measure.some((file) => !isInside(rootDir, file));
    return {
      command: isChosen ? chosen : whole,
      env: node.env,
      helpers: { 'reporter.cjs': reporter },
      isShortcut: isChosen && !only,
      readLine: (line) => (/^No tests found, exiting with code 1/.test(line) ? [NO_TESTS] : []),
      coverage:
        measure.length > 0 ? { report: 'coverage/coverage-final.json', isPartial } : undefined,
    };
  },
};
