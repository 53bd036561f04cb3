import path from 'node:path';
import { readOwnJson } from '../../support/files';
import type { Manifest } from '../../workspace/packages';
import type { Adapter } from '../adapter';
import { installedAt, JAVASCRIPT, notInstalled } from '../node-tools';

/** A `test` script that the gate cannot read, run as it is. Its one argument is the shell line. */
export const script: Adapter = {
  name: 'test script',
  language: JAVASCRIPT,
  usesV8: true,

  launch({ suite: { folder, args }, home, measure }) {
    const manifest = readOwnJson<Manifest>(path.join(home, folder, 'package.json'), Boolean);
    const needed = Object.keys({ ...manifest?.dependencies, ...manifest?.devDependencies });
    const isBare = needed.length > 0 && !needed.some((name) => installedAt(home, folder, name));
    return Promise.resolve(
      isBare
        ? notInstalled('The dependencies are', home, folder)
        : { command: args[0]!, coverage: measure.length > 0 ? 'v8' : undefined },
    );
  },
};
