import { Gate } from '../gate/gate';
import { GitCommand } from '../git/command';
import { selectChange } from '../git/select-change';
import { loadPolicy } from '../policy/policy';
import { GateError } from '../support/errors';
import { probeAgents } from './agents/settings';
import { fine, type Outcome, PROBES, type Setting, trouble } from './probes';
import { readInstalled } from './setup';

export type Probe = { name: string } & Outcome;

/** Offline, and runs none of the repository's code. It looks at the files on disk. */
export async function diagnose(folder: string): Promise<Probe[]> {
  const probes: Probe[] = [];
  const probe = async (name: string, look: () => Outcome | Promise<Outcome>): Promise<boolean> => {
    try {
      probes.push({ name, ...(await look()) });
    } catch (error) {
      if (!(error instanceof GateError)) throw error;
      // Such a message ends with its remedy.
      const [, detail = error.message, remedy = 'Correct it.'] =
        /^(.*\.) ([A-Z].*)$/s.exec(error.message) ?? [];
      probes.push({ name, ...trouble('block', detail, remedy) });
    }
    return probes.at(-1)?.status !== 'block';
  };

  await probe('node', () => versionOutcome('Node', process.versions.node, [20, 0]));
  if (
    !(await probe('git', async () =>
      versionOutcome('git', await new GitCommand(folder).ask('version'), [2, 34]),
    ))
  )
    return probes;

  let setting: Setting | undefined;
  await probe('repository', async () => {
    const gate = await Gate.open(folder);
    const change = await selectChange(gate.repository, gate.comparisons, { target: 'worktree' });
    setting = { gate, root: gate.repository.root, change, policy: loadPolicy(change.target) };
    return fine(gate.repository.root);
  });
  for (const [name, look] of Object.entries(setting ? PROBES : {}))
    await probe(name, () => look(setting!));
  if (setting)
    await probe('agents', () => probeAgents(setting!, readInstalled(setting!.root).extended));
  return probes;
}

function versionOutcome(
  tool: string,
  text: string,
  [leastMajor, leastMinor]: [number, number],
): Outcome {
  const [version = '', major = 0, minor = 0] = /(\d+)\.(\d+)(\.\d+)?/.exec(text) ?? [];
  return (+major - leastMajor || +minor - leastMinor) >= 0
    ? fine(`${tool} ${version}`)
    : trouble(
        'block',
        `${tool} ${version} is too old.`,
        `Install ${tool} ${leastMajor}.${leastMinor} or later.`,
      );
}
