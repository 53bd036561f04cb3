import path from 'node:path';
import type { Adapter } from '../adapter';
import { fitsCommandLine, optionNames, readArguments } from '../arguments';
import reporter from '../injected/mocha-reporter.cjs?raw';
import { detectByName, installedAt, JAVASCRIPT, startNode } from '../node-tools';

const RULES = {
  one: optionNames(`r require import loader config package opts u ui t timeouts? s slow g grep f fgrep
    retries j jobs n node-option reporter O reporter-options? extension file ignore exclude globals?`),
  // Mocha's `-r` loads a module and its `-R` names a reporter.
  dropped: /^(-[wbRO]|--(watch|bail|reporter(-options?)?))$/,
};

export const mocha: Adapter = {
  name: 'mocha',
  language: JAVASCRIPT,
  usesV8: true,
  sharesProcess: true,
  isCalled: (program) => program === 'mocha',
  detect: detectByName('mocha', /^\.mocharc\.\w+$/),

  async launch(request) {
    const { suite, home, root, work, measure, only, bail } = request;
    const node = await startNode(request, 'mocha');
    if ('problem' in node) return node;
    const args = readArguments(suite.args, RULES);
    const flags = ['--reporter', path.join(work, 'reporter.cjs'), bail ? '--bail' : '--no-bail'];
    const chosen = only && [...node.words, ...args.options, ...flags, ...only];
    return {
      command: chosen && fitsCommandLine(chosen) ? chosen : [...node.words, ...args.all, ...flags],
      env: node.env,
      helpers: {
        'reporter.cjs': reporter,
        'mocha.json': JSON.stringify(installedAt(home, suite.folder, 'mocha')),
      },
      coverage: measure.length > 0 ? 'v8' : undefined,
      events: [{ measuredRoot: root }],
    };
  },
};
