import path from 'node:path';
import { execute, type Execution } from '../sandbox/execute';
import { pathWith } from '../sandbox/node-shim';
import { foldersAbove, readText } from '../support/files';
import { parseLoosely } from '../support/json';
import { remember } from '../support/maps';
import { isRecord } from '../workspace/packages';
import { joinPath } from '../workspace/paths';
import { managerOf } from './node-tools';

const PRINT = "'environment:'+JSON.stringify(process.env)";
const QUESTIONS: Record<string, string[]> = {
  npm: ['exec', '--call', `node -p "${PRINT}"`],
  pnpm: ['exec', 'node', '-p', PRINT],
  yarn: ['node', '-p', PRINT],
};

// Meant for the gate itself, where a script or a test started it.
const INHERITED =
  /^(npm_(package|lifecycle)_.*|npm_config_call|INIT_CWD|NODE_TEST_CONTEXT|NODE_V8_COVERAGE|VITEST.*|JEST_WORKER_ID)$/i;

/** What every command of the gate's own gets. Under CI a runner neither watches nor writes snapshots. */
export const plainEnvironment = (): NodeJS.ProcessEnv => ({
  ...Object.fromEntries(
    Object.keys(process.env)
      .filter((name) => INHERITED.test(name))
      .map((name) => [name, undefined]),
  ),
  npm_config_update_notifier: 'false',
  CI: 'true',
});

/** The environments that the package manager gives scripts. It is asked once for each folder. */
export class ScriptEnvironments {
  private readonly answers = new Map<string, Promise<NodeJS.ProcessEnv>>();

  constructor(private readonly home: string) {}

  async of(
    { folder, script = 'test' }: { folder: string; script?: string },
    { root, env, signal }: { root: string } & Pick<Execution, 'env' | 'signal'>,
  ): Promise<NodeJS.ProcessEnv> {
    const cwd = path.join(root, folder);
    const above = foldersAbove(joinPath(folder, '_')).map((at) => path.join(root, at));
    const programs = above.map((at) => path.join(at, 'node_modules', '.bin'));
    const given = {
      ...plainEnvironment(),
      ...env,
      ...pathWith(programs),
    };
    const text = readText(path.join(cwd, 'package.json'));
    if (text === undefined) return given;
    const settings = above.map((at) => readText(path.join(at, '.npmrc')));
    const asked = await remember(this.answers, JSON.stringify([cwd, text, settings]), () =>
      ask(managerOf(this.home, folder).name, { cwd, signal, env: { ...given, ...pathWith([]) } }),
    );

    // Not every manager sets these for a command that is no script.
    const { value } = parseLoosely(text);
    const { name, version, config, engines, scripts } = isRecord(value) ? value : {};
    const line = isRecord(scripts) ? scripts[script] : undefined;
    return {
      ...given,
      ...flatten('npm_package', { name, version, config, engines }),
      ...asked,
      ...pathWith(programs, { ...given, ...asked }),
      INIT_CWD: cwd,
      npm_package_json: path.join(cwd, 'package.json'),
      npm_command: 'run-script',
      npm_config_call: undefined,
      npm_lifecycle_event: script,
      npm_lifecycle_script: typeof line === 'string' ? line : undefined,
    };
  }
}

/** Nothing, where the manager is not installed or does not answer. */
async function ask(
  manager: string,
  place: Pick<Execution, 'cwd' | 'env' | 'signal'>,
): Promise<NodeJS.ProcessEnv> {
  const chunks: Buffer[] = [];
  const command = QUESTIONS[manager]
    ? [manager, ...QUESTIONS[manager]]
    : ['npm', ...QUESTIONS.npm!];
  await execute({ ...place, command, timeoutSeconds: 60, onStdout: (chunk) => chunks.push(chunk) });
  const [, answer = ''] = /^environment:(.*)/m.exec(Buffer.concat(chunks).toString()) ?? [];
  const { value } = parseLoosely(answer);
  if (isRecord(value)) return value as NodeJS.ProcessEnv;
  return command[0] === 'npm' ? {} : ask('npm', place);
}

function flatten(prefix: string, value: unknown): NodeJS.ProcessEnv {
  if (typeof value !== 'object' || value === null)
    return value === undefined ? {} : { [prefix]: `${value as string}` };
  return Object.assign(
    {},
    ...Object.entries(value).map(([key, one]) => flatten(`${prefix}_${key}`, one)),
  ) as NodeJS.ProcessEnv;
}
