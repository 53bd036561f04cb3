import type { Snapshot } from '../git/snapshot';
import { globMatcher, type PathMatcher } from '../support/globs';
import { manifestIn, readLoosely } from '../workspace/manifests';
import { isRecord } from '../workspace/packages';
import { joinPath } from '../workspace/paths';
import type { Suite } from './adapter';

const FILES = ['.c8rc', '.c8rc.json', '.nycrc', '.nycrc.json'];

/** The files that a package's c8 or nyc settings leave out. The gate measures in their place. */
export function leftOutByWrapper(snapshot: Snapshot, suite: Suite): PathMatcher {
  const { adapter, folder, coverageFlags = [] } = suite;
  if (!adapter.usesV8) return () => false;
  const { c8, nyc } = manifestIn(snapshot, folder);
  const settings = [...FILES.map((name) => readLoosely(snapshot, joinPath(folder, name))), c8, nyc];
  const flags = coverageFlags.flatMap((word) => word.split(/=(.*)/s, 2));
  const listed = (key: string, short: string): string[] => {
    const given = flags.filter((_, at) => [`--${key}`, short].includes(flags[at - 1] ?? ''));
    const stored = settings.filter(isRecord).find((values) => key in values)?.[key] ?? [];
    return given.length > 0 ? given : [stored].flat().map(String);
  };
  const include = listed('include', '-n');
  const isIncluded = globMatcher(include.length > 0 ? include : ['**']);
  const isExcluded = globMatcher(listed('exclude', '-x'));
  return (file) => {
    const inPackage = folder ? file.slice(folder.length + 1) : file;
    return !isIncluded(inPackage) || isExcluded(inPackage);
  };
}
