import fs from 'node:fs';
import path from 'node:path';
import { execute } from '../../sandbox/execute';
import { pathWith } from '../../sandbox/node-shim';
import { foldersAbove } from '../../support/files';
import { commandText } from '../../support/shell-words';
import { isInside, joinPath } from '../../workspace/paths';
import { roleByName } from '../../workspace/roles';
import type { Adapter, Lack } from '../adapter';
import plugin from '../injected/gatepost_pytest.py?raw';
import { where } from '../node-tools';

const SETTINGS = [
  'pytest.ini',
  'conftest.py',
  'pyproject.toml',
  'setup.cfg',
  'tox.ini',
  'setup.py',
  'requirements.txt',
  'requirements-dev.txt',
];
const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;
const PROGRAM = process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python';
// The current folder is taken off the path first, so that none of the repository's code is imported.
const PROBE =
  `import sys; sys.path[:] = filter(None, sys.path); from importlib.util import find_spec
print(*filter(find_spec, ["pytest", "pytest_cov"]))`.replace('\n', '; ');

export const pytest: Adapter = {
  name: 'pytest',
  language: /\.py$/,
  sharesProcess: true,

  detect(workspace, folder) {
    const read = (name: string): string => workspace.snapshot.read(joinPath(folder, name)) ?? '';
    const present = SETTINGS.filter((name) => workspace.has(joinPath(folder, name)));
    const naming = present.find((name) => /pytest|conftest/.test(name + read(name)));
    // Django's tests need its own runner, unless the project has set pytest up.
    if (present.length === 0 || (!naming && workspace.has(joinPath(folder, 'manage.py'))))
      return undefined;
    const isOwnTest = (file: string): boolean =>
      (TEST_FILE.test(file) || (file.endsWith('.py') && naming !== undefined)) &&
      roleByName(file) === 'test' &&
      isInside(folder, file) &&
      (workspace.packages.owning(file)?.folder ?? '') === folder;
    if (!workspace.files().some(isOwnTest)) return undefined;
    return { reason: naming ? `${naming} names it` : `there are Python tests and a ${present[0]}` };
  },

  async launch({ suite: { folder, args }, home, root, work, env, measure, only, bail }) {
    const { python, modules } = await findPython(home, folder);
    const lacking = (what: string, packages: string): Lack => {
      const isUv = foldersUp(home, folder).some((at) => fs.existsSync(path.join(at, 'uv.lock')));
      const command = isUv
        ? `uv add --dev ${packages}`
        : `${commandText([python])} -m pip install ${packages}`;
      const problem = `${what} is not installed${where(folder)}. Run \`${command}\`.`;
      return { problem, install: { command, folder } };
    };
    if (!modules.includes('pytest')) return lacking('pytest', 'pytest pytest-cov');
    const canMeasure = modules.includes('pytest_cov');
    const isMeasured = canMeasure && measure.length > 0;
    const report = `--cov-report=lcov:${path.join(work, 'lcov.info')}`;
    return {
      command: [
        ...[python, '-m', 'pytest', ...args, '-p', 'gatepost_pytest'],
        ...['-o', `cache_dir=${path.join(work, 'cache')}`],
        ...(isMeasured ? [report] : []),
        `--maxfail=${Number(!!bail)}`,
        '--continue-on-collection-errors',
        ...(only ?? []).map((file) => path.relative(path.join(root, folder), file)),
      ],
      env: {
        // As in an activated environment: tests start its programs by name.
        ...pathWith(path.isAbsolute(python) ? [path.dirname(python)] : []),
        PYTHONPATH: [env?.PYTHONPATH ?? process.env.PYTHONPATH, work]
          .filter(Boolean)
          .join(path.delimiter),
        PYTHONDONTWRITEBYTECODE: '1',
        COVERAGE_FILE: path.join(work, '.coverage'),
      },
      helpers: { 'gatepost_pytest.py': plugin },
      coverage: isMeasured ? { report: 'lcov.info' } : undefined,
      lack: canMeasure || measure.length === 0 ? undefined : lacking('pytest-cov', 'pytest-cov'),
    };
  },
};

const foldersUp = (home: string, folder: string): string[] =>
  foldersAbove(joinPath(folder, '_')).map((above) => path.join(home, above));

/** The project's own virtual environment; else the active one; else a Python that has pytest. */
async function findPython(
  home: string,
  folder: string,
): Promise<{ python: string; modules: string[] }> {
  const { default: which } = await import('which');
  const cwd = path.join(home, folder);
  const ask = async (command: string[]): Promise<string> =>
    (await execute({ command, cwd, timeoutSeconds: 30 })).stdout.trim();
  const inEnvironment = (places: (string | undefined)[]): string | undefined =>
    places.flatMap((place) => (place ? path.join(place, PROGRAM) : [])).find(fs.existsSync);

  const local = foldersUp(home, folder).flatMap((at) =>
    ['.venv', 'venv', 'env'].map((name) => path.join(at, name)),
  );
  let own = inEnvironment([...local, process.env.VIRTUAL_ENV]);
  // These keep their environments outside the project.
  if (!own && fs.existsSync(path.join(cwd, 'poetry.lock')))
    own = inEnvironment([await ask(['poetry', 'env', 'info', '--path'])]);
  if (!own && fs.existsSync(path.join(cwd, 'Pipfile')))
    own = inEnvironment([await ask(['pipenv', '--venv'])]);

  const onPath = await which('pytest', { nothrow: true });
  const beside = onPath && inEnvironment([path.join(fs.realpathSync(onPath), '../..')]);
  const candidates = own ? [own] : [...(beside ? [beside] : []), 'python3', 'python'];
  for (const python of candidates) {
    const modules = (await ask([python, '-c', PROBE])).split(' ');
    if (modules.includes('pytest')) return { python, modules };
  }
  return { python: own ?? (process.platform === 'win32' ? 'python' : 'python3'), modules: [] };
}
