import { pathToFileURL } from 'node:url';
import type { Snapshot } from '../git/snapshot';
import { commandText } from '../support/shell-words';
import { isLack, type Lack, type Launch, type Suite } from './adapter';
import { suitesIn } from './suites';

export interface SuiteDescription {
  name: string;
  folder: string;
  reason: string;
  /** The line that runs all its tests with coverage. Absent where it cannot start. */
  command?: string;
  /** Why it cannot start, or cannot measure. */
  lack?: Lack;
}

/** What would be launched, without running it. `$TMP` stands for the run's temporary folder. */
export const dryLaunch = (suite: Suite, home: string, measure: string[]): Promise<Launch | Lack> =>
  suite.adapter.launch({ suite, home, root: home, work: '$TMP', measure });

/** Which runner each package gets, why, and the exact command. */
export function describeSuites(
  snapshot: Snapshot,
  scripts?: string[],
): Promise<SuiteDescription[]> {
  return Promise.all(
    suitesIn(snapshot, scripts).map(async (suite) => {
      const { name, folder, reason, before = [], env = {} } = suite;
      const sample = snapshot.list().filter((file) => suite.adapter.language.test(file));
      const own = sample.filter((file) => file.startsWith(folder)).slice(0, 1);
      const launch = await dryLaunch(suite, snapshot.root, own);
      if (isLack(launch)) return { name, folder, reason, lack: launch };
      const variables = Object.entries(env).map(
        ([name, value]) => `${name}=${commandText([value])}`,
      );
      const line = [...variables, commandText(launch.command)]
        .join(' ')
        .replace(pathToFileURL('$TMP').href, () => 'file://$TMP');
      return {
        name,
        folder,
        reason,
        command: [...before.map((step) => step.line), line].join(' && '),
        lack: launch.lack,
      };
    }),
  );
}
