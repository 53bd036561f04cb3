import path from 'node:path';
import type { Adapter } from '../adapter';
import { fitsCommandLine, optionNames, readArguments } from '../arguments';
import listener from '../injected/ava-listener.cjs?raw';
import { detectByName, JAVASCRIPT, startNode } from '../node-tools';

const RULES = {
  one: /^(-[cmT]|--(config|concurrency|match|timeout|node-arguments))$/,
  dropped: optionNames('w watch u update-snapshots fail-fast'),
};

export const ava: Adapter = {
  name: 'ava',
  language: JAVASCRIPT,
  usesV8: true,
  isCalled: (program) => program === 'ava',
  detect: detectByName('ava', /^ava\.config\.\w+$/),

  async launch(request) {
    const { suite, root, measure, only, bail } = request;
    const node = await startNode(request, 'ava');
    if ('problem' in node) return node;
    const args = readArguments(suite.args, RULES);
    const start = [...node.words, bail ? '--fail-fast' : '--no-fail-fast'];
    const files = only?.map((file) => path.relative(path.join(root, suite.folder), file));
    const chosen = files && [...start, ...args.options, ...files];
    return {
      command: chosen && fitsCommandLine(chosen) ? chosen : [...start, ...args.all],
      env: node.env,
      helpers: { 'ava.cjs': listener },
      preloads: ['ava.cjs'],
      coverage: measure.length > 0 ? 'v8' : undefined,
      events: [{ measuredRoot: root }],
    };
  },
};
