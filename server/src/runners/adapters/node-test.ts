import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Adapter } from '../adapter';
import { fitsCommandLine, optionNames, readArguments } from '../arguments';
import reporter from '../injected/node-reporter.mjs?raw';
import { JAVASCRIPT, startNode } from '../node-tools';
import { NODE_VALUE } from '../unwrap';

const RULES = {
  one: NODE_VALUE,
  dropped: optionNames(`watch test-reporter(-destination)? test-update-snapshots
    experimental-test-coverage test-coverage-\\w+`),
};

// A file that uses node:test also runs by itself. The reporters do no harm to one that does not.
const ONE_TEST_FILE = /^(\.\/)?(test|tests?\/index|.*\.test)\.[cm]?[jt]s$/;

export const nodeTest: Adapter = {
  name: 'node:test',
  language: JAVASCRIPT,
  usesV8: true,
  isCalled: (program, [file = ''], nodeFlags) =>
    program === 'node' && (nodeFlags.includes('--test') || ONE_TEST_FILE.test(file)),

  async launch(request) {
    const { suite, root, work, measure, only } = request;
    const nodeFlags = readArguments(suite.nodeFlags ?? [], RULES).all;
    const node = await startNode({ ...request, suite: { ...suite, nodeFlags } });
    if ('problem' in node) return node;
    const reporters = ['spec', pathToFileURL(path.join(work, 'reporter.mjs')).href].flatMap(
      (name) => [`--test-reporter=${name}`, '--test-reporter-destination=stdout'],
    );
    const start = [...node.words, ...reporters];
    const canChoose = only && nodeFlags.includes('--test') && fitsCommandLine([...start, ...only]);
    return {
      command: [...start, ...(canChoose ? only : suite.args)],
      env: node.env,
      helpers: { 'reporter.mjs': reporter },
      coverage: measure.length > 0 ? 'v8' : undefined,
      events: [{ measuredRoot: root }],
    };
  },
};
