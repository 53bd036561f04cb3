import path from 'node:path';
import { readText } from '../../support/files';
import { unique } from '../../support/maps';
import { isInside, joinPath } from '../../workspace/paths';
import type { Adapter } from '../adapter';
import { fitsCommandLine } from '../arguments';
import type { RawFailure, RunEvent } from '../events';

const FOR_ONE_SYSTEM =
  /_(windows|linux|darwin|\w+bsd|solaris|plan9|aix|android|ios|js|wasm|wasip1|amd64|386|arm(64)?|riscv64|s390x|ppc64(le)?)\.go$/;

export const goTest: Adapter = {
  name: 'go test',
  language: /\.go$/,

  detect: (workspace, folder) =>
    workspace.has(joinPath(folder, 'go.mod')) &&
    workspace.files().some((file) => file.endsWith('_test.go') && isInside(folder, file))
      ? { reason: 'there is a go.mod' }
      : undefined,

  async launch({ suite, root, work, measure, bail }) {
    const { default: which } = await import('which');
    if (!(await which('go', { nothrow: true })))
      return {
        problem:
          '`go` is not on the PATH. Install Go, or start the editor from a shell that has it.',
      };
    const cwd = path.join(root, suite.folder);
    const own = measure.filter((file) => isInside(suite.folder, file));
    const packages = unique(
      own.map(
        (file) => `./${path.posix.relative(`/${suite.folder}`, path.posix.dirname(`/${file}`))}`,
      ),
    );
    // With -coverpkg a line counts whichever package's test ran it.
    const coverage = [
      `-coverprofile=${path.join(work, 'cover.out')}`,
      `-coverpkg=${fitsCommandLine(packages) ? packages.join(',') : './...'}`,
    ];
    const mayNotBuildHere = (file: string): boolean =>
      FOR_ONE_SYSTEM.test(file) || /^\/\/ ?(go:|\+)build /m.test(readText(file) ?? '');
    const module = /^module\s+"?([^\s"]+)/m.exec(readText(path.join(cwd, 'go.mod')) ?? '')?.[1];
    return {
      command: ['go', 'test', ...(own[0] ? coverage : []), ...(bail ? ['-failfast'] : []), './...'],
      coverage: own[0] ? { report: 'cover.out' } : undefined,
      events: [
        { measuredRoot: cwd },
        ...own
          .map((file) => path.join(root, file))
          .filter(mayNotBuildHere)
          .map((unseen) => ({ unseen })),
      ],
      readLine: outputReader(cwd, module ?? ''),
    };
  },
};

/** Go prints a package's failures together, and after them the line that names the package. */
function outputReader(cwd: string, module: string): (line: string) => RunEvent[] {
  let failures: RawFailure[] = [];
  return (line) => {
    const [, name] = /^\s*--- FAIL: (\S+)/.exec(line) ?? [];
    const [, file, number, text] = /^\s+(\S+\.go):(\d+): ?(.*)/.exec(line) ?? [];
    const [, frame, frameLine] = /^\t(.+_test\.go):(\d+)/.exec(line) ?? [];
    const [, finished] = /^(?:ok|FAIL)\s*\t(\S+)/.exec(line) ?? [];
    const last = failures.at(-1);
    if (name) {
      // A test fails with its subtests, which say more.
      failures = failures.filter((other) => other.file ?? !name.startsWith(`${other.name}/`));
      failures.push({ name });
    } else if (last && !last.file && (file ?? frame))
      Object.assign(last, { file: file ?? frame, line: Number(number ?? frameLine) });
    if (last && !name && /^( {4}|panic: )/.test(line))
      last.message = `${last.message ?? ''}\n${text ?? line.trim()}`;
    if (!finished) return [];

    const folder = path.join(cwd, finished.slice(module.length));
    const events = failures.map(({ name, file, line, message = '' }) => ({
      failure: {
        name: name.replaceAll('/', ' > '),
        file: file && path.resolve(folder, file),
        line,
        message,
        ...valuesIn(message),
      },
    }));
    failures = [];
    return [...events, { finished: folder }];
  };
}

/** Go has no assertions, but its messages follow a custom, and testify's a format. */
function valuesIn(message: string): Pick<RawFailure, 'expected' | 'received'> {
  const custom = /(?:\bgot:?| =) (?<received>.+?)[,;]? want(?:ed)?:? (?<expected>.+)/.exec(message);
  const testify = /expected: (?<expected>.+)\n\s*actual *: (?<received>.+)/.exec(message);
  return { ...(custom ?? testify)?.groups };
}
