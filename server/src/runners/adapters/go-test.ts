import path from 'node:path';
import { foldersAbove, listFolder, readText } from '../../support/files';
import { remember, unique } from '../../support/maps';
import { folderOf, isInside, joinPath } from '../../workspace/paths';
import type { Adapter } from '../adapter';
import { fitsCommandLine } from '../arguments';
import type { RawFailure, RunEvent } from '../events';

const FOR_ONE_SYSTEM =
  /_(windows|linux|darwin|\w+bsd|solaris|plan9|aix|android|ios|js|wasm|wasip1|amd64|386|arm(64)?|riscv64|s390x|ppc64(le)?)\.go$/;

const AFTER_PANIC = 'It panicked, so the later tests of its package did not run.';

export const goTest: Adapter = {
  name: 'go test',
  language: /\.go$/,

  detect: (workspace, folder) =>
    workspace.has(joinPath(folder, 'go.mod')) &&
    workspace.files().some((file) => file.endsWith('_test.go') && isInside(folder, file))
      ? { reason: 'there is a go.mod' }
      : undefined,

  async launch({ suite, root, work, measure, only, bail }) {
    const { default: which } = await import('which');
    if (!(await which('go', { nothrow: true })))
      return {
        problem:
          '`go` is not on the PATH. Install Go, or start the editor from a shell that has it.',
      };
    const cwd = path.join(root, suite.folder);
    const packages = unique(measure.flatMap((file) => importPathOf(root, file) ?? []));
    // With -coverpkg a line counts whichever package's test ran it, in another module too.
    const coverage = [
      `-coverprofile=${path.join(work, 'cover.out')}`,
      `-coverpkg=${fitsCommandLine(packages) ? packages.join(',') : './...'}`,
    ];
    const mayNotBuildHere = (file: string): boolean =>
      FOR_ONE_SYSTEM.test(file) || /^\/\/ ?(go:|\+)build /m.test(readText(file) ?? '');
    const chosen = unique((only ?? []).map((file) => path.dirname(file)));
    return {
      command: [
        ...['go', 'test', '-v', ...(packages[0] ? coverage : []), ...(bail ? ['-failfast'] : [])],
        // A test that is repeated must really run again.
        ...(only && fitsCommandLine(chosen) ? ['-count=1', ...chosen] : ['./...']),
      ],
      coverage: packages[0] ? { report: 'cover.out' } : undefined,
      events: [
        { measuredRoot: cwd },
        ...measure
          .map((file) => path.join(root, file))
          .filter(mayNotBuildHere)
          .map((unseen) => ({ unseen })),
      ],
      readLine: outputReader(cwd, moduleIn(cwd) ?? ''),
    };
  },
};

const moduleIn = (folder: string): string | undefined =>
  /^module\s+"?([^\s"]+)/m.exec(readText(path.join(folder, 'go.mod')) ?? '')?.[1];

function importPathOf(root: string, file: string): string | undefined {
  const folder = foldersAbove(file).find((above) => moduleIn(path.join(root, above)));
  if (folder === undefined) return undefined;
  return joinPath(moduleIn(path.join(root, folder))!, folderOf(file).slice(folder.length));
}

interface GoTest {
  status?: string;
  message: string;
  /** The first line of a test file that it names. */
  place?: { file: string; line: number };
}

/** Go prints a package's tests together, and after them the line that names the package. */
function outputReader(cwd: string, module: string): (line: string) => RunEvent[] {
  const tests = new Map<string, GoTest>();
  let current: GoTest | undefined;
  return (line) => {
    const [, status, name] = /^\s*(?:=== \w+|--- (\w+):) +(\S+)/.exec(line) ?? [];
    const [, file, number, text] = /^\s+(.+?_test\.go):(\d+):? ?(.*)/.exec(line) ?? [];
    const [, finished, remark] = /^(?:ok|FAIL)\s*\t(\S+)(.*)/.exec(line) ?? [];
    if (name)
      current = Object.assign(
        remember(tests, name, (): GoTest => ({ message: '' })),
        { status },
      );
    else if (current) {
      if (file) current.place ??= { file, line: Number(number) };
      if (/^( {4}|panic: )/.test(line)) current.message += `\n${text ?? line.trim()}`;
    }
    if (!finished) return [];

    const folder = path.join(cwd, finished.slice(module.length));
    const sources = listFolder(folder)
      .filter(({ name }) => name.endsWith('_test.go'))
      .map(({ name }) => ({
        file: path.join(folder, name),
        text: readText(path.join(folder, name)),
      }));
    // A test fails with its subtests, which say more.
    const isOnlyParent = (name: string, { place }: GoTest): boolean =>
      !place &&
      [...tests].some(([other, { status }]) => other.startsWith(`${name}/`) && status === 'FAIL');
    const events = [...tests].flatMap(([name, test]): RunEvent[] => {
      const { status, message, place } = test;
      const { file } =
        sources.find(({ text }) => text?.includes(`func ${name.split('/')[0]}(`)) ?? {};
      const about = { name: name.replaceAll('/', ' > '), file };
      if (/^(PASS|SKIP)$/.test(status ?? ''))
        return [{ test: { ...about, isSkipped: status === 'SKIP' } }];
      const line = place && path.resolve(folder, place.file) === file ? place.line : undefined;
      const said = message.includes('\npanic: ') ? `${AFTER_PANIC}${message}` : message;
      return isOnlyParent(name, test)
        ? []
        : [{ failure: { ...about, line, message: said, ...valuesIn(message) } }];
    });
    const unbuilt = /\[(build|setup) failed\]/.test(remark!) ? sources : [];
    tests.clear();
    current = undefined;
    return [
      ...events,
      ...unbuilt.map(({ file }) => ({
        failure: { name: '', file, message: 'It does not compile. `go vet` says why.' },
      })),
      ...(unbuilt[0]
        ? listFolder(folder).map(({ name }) => ({ unseen: path.join(folder, name) }))
        : []),
      ...sources.map(({ file }) => ({ finished: file })),
    ];
  };
}

/** Go has no assertions, but its messages follow a custom, and testify's a format. */
function valuesIn(message: string): Pick<RawFailure, 'expected' | 'received'> {
  const custom = /(?:\bgot:?| =) (?<received>.+?)[,;]? want(?:ed)?:? (?<expected>.+)/.exec(message);
  const testify = /expected: (?<expected>.+)\n\s*actual *: (?<received>.+)/.exec(message);
  return { ...(custom ?? testify)?.groups };
}
