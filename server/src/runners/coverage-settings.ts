import type { Snapshot } from '../git/snapshot';
import { globMatcher, type PathMatcher } from '../support/globs';
import { manifestIn, readLoosely } from '../workspace/manifests';
import { isRecord } from '../workspace/packages';
import { joinPath } from '../workspace/paths';
import { workspaceOf } from '../workspace/workspace';
import type { Call, Suite } from './adapter';

const FILES = ['.c8rc', '.c8rc.json', '.nycrc', '.nycrc.json'];

/** A list among c8's or nyc's settings: from the command line, or else from their files. */
function listIn(
  snapshot: Snapshot,
  folder: string,
  call: Call,
  key: string,
  short: string,
): string[] {
  const { c8, nyc } = manifestIn(snapshot, folder);
  const settings = [...FILES.map((name) => readLoosely(snapshot, joinPath(folder, name))), c8, nyc];
  const flags = (call.coverageFlags ?? []).flatMap((word) => word.split(/=(.*)/s, 2));
  const given = flags.filter((_, at) => [`--${key}`, short].includes(flags[at - 1] ?? ''));
  const stored = settings.filter(isRecord).find((values) => key in values)?.[key] ?? [];
  return given.length > 0 ? given : [stored].flat().map(String);
}

/** The gate leaves nyc out, but the tests still need what it loads, such as a compiler. */
export function withNycModules(snapshot: Snapshot, folder: string, call: Call): Call {
  const modules = call.coverageFlags ? listIn(snapshot, folder, call, 'require', '-i') : [];
  if (modules.length === 0) return call;
  const options = [
    call.env?.NODE_OPTIONS,
    ...modules.map((name) => `--require ${JSON.stringify(name)}`),
  ];
  return { ...call, env: { ...call.env, NODE_OPTIONS: options.join(' ').trim() } };
}

/** The files that a package's c8 or nyc settings leave out. The gate measures in their place. */
export function leftOutByWrapper(snapshot: Snapshot, suite: Suite): PathMatcher {
  const { adapter, folder } = suite;
  if (!adapter.usesV8) return () => false;
  const listed = (key: string, short: string): string[] =>
    listIn(snapshot, folder, suite, key, short);
  const include = listed('include', '-n');
  const isIncluded = globMatcher(include.length > 0 ? include : ['**']);
  const isExcluded = globMatcher(listed('exclude', '-x'));
  return (file) => {
    const inPackage = folder ? file.slice(folder.length + 1) : file;
    return !isIncluded(inPackage) || isExcluded(inPackage);
  };
}

const SETTINGS = /^((vite|vitest|jest)\b.*\.config\..*|\.(c8|nyc)rc.*|(c8|nyc)\.config\..*)$/;
const SETS_A_FLOOR = /threshold|check-?coverage|--100\b/i;
const MEASURES =
  /--(collect-?)?coverage\b(?!\S*=false)|(collectCoverage|enabled)['"]?\s*:\s*(?!false)\S/i;

/** Whether the project's own line may fail for too little coverage. It errs towards yes, which only runs more. */
export function judgesCoverage(
  snapshot: Snapshot,
  { folder, line, coverageFlags }: Suite,
): boolean {
  if (line === undefined) return false;
  const { jest, c8, nyc } = manifestIn(snapshot, folder);
  const files = workspaceOf(snapshot)
    .namesIn(folder)
    .filter((name) => SETTINGS.test(name));
  const texts = files.map((name) => snapshot.read(joinPath(folder, name)));
  const text = [line, coverageFlags, JSON.stringify([jest, c8, nyc]), ...texts].join('\n');
  return SETS_A_FLOOR.test(text) && (coverageFlags !== undefined || MEASURES.test(text));
}
