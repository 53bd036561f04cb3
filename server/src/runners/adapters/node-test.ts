import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Adapter } from '../adapter';
import { fitsCommandLine, optionNames, readArguments } from '../arguments';
import reporter from '../injected/node-reporter.mjs?raw';
import { JAVASCRIPT, startNode } from '../node-tools';
import { NODE_OPTIONS_WITH_VALUE } from '../test-script';

const RULES = {
  one: optionNames(NODE_OPTIONS_WITH_VALUE),
  dropped: optionNames(`watch test-reporter(-destination)? test-update-snapshots
    experimental-test-coverage test-coverage-\\w+`),
};

export const nodeTest: Adapter = {
  name: 'node --test',
  language: JAVASCRIPT,
  usesV8: true,
  isCalled: (program, _, nodeFlags) => program === 'node' && nodeFlags.includes('--test'),

  async launch(request) {
    const { suite, root, work, measure, only } = request;
    const nodeFlags = readArguments(suite.nodeFlags ?? [], RULES).all;
    const node = await startNode({ ...request, suite: { ...suite, nodeFlags } });
    if ('problem' in node) return node;
    const reporters = ['spec', pathToFileURL(path.join(work, 'reporter.mjs')).href].flatMap(
      (name) => [`--test-reporter=${name}`, '--test-reporter-destination=stdout'],
    );
    const start = [...node.words, ...reporters];
    return {
      command: [...start, ...(only && fitsCommandLine([...start, ...only]) ? only : suite.args)],
      env: node.env,
      helpers: { 'reporter.mjs': reporter },
      coverage: measure.length > 0 ? 'v8' : undefined,
      events: [{ measuredRoot: root }],
    };
  },
};
