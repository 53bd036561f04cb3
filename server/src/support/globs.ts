import picomatch from 'picomatch';

export type PathMatcher = (path: string) => boolean;

/** `./src\api/` and `/src/api` both mean `src/api`. */
export function normalizeGlob(glob: string): string {
  const [, negation = '', body = ''] = /^(!(?!\())?(.*)$/s.exec(glob.trim()) ?? [];
  const cleaned = body
    .replaceAll('\\', '/')
    .replace(/\/{2,}/g, '/')
    .replace(/^(\.?\/)+|\/$/g, '');
  return negation + (cleaned === '' || cleaned === '.' ? '**' : cleaned.normalize('NFC'));
}

/** Matches paths from the repository root. A folder stands for all below it; `!glob` takes out. */
export function globMatcher(globs: readonly string[]): PathMatcher {
  const all = globs.map(normalizeGlob);
  const isNegated = (glob: string): boolean => /^!(?!\()/.test(glob);
  const included = anyOf(all.filter((glob) => !isNegated(glob)));
  const excluded = anyOf(all.filter(isNegated).map((glob) => glob.slice(1)));
  return (path) => included(path.normalize('NFC')) && !excluded(path.normalize('NFC'));
}

function anyOf(globs: string[]): PathMatcher {
  // `src/*` names files one level down, but `src` and `packages/*/dist` name folders.
  const folders = globs.filter((glob) => !glob.endsWith('*')).map((glob) => `${glob}/**`);
  // Route folders such as `app/(shop)` and `pages/[id]` are names, not patterns.
  const patterns = [...globs, ...folders].map((glob) =>
    glob.replace(/(^|\/)\(([^()|/]*)\)/g, '$1\\($2\\)'),
  );
  // The `s` flag lets a wildcard match a line break, which a file's name may hold.
  return picomatch(patterns, { dot: true, windows: false, nonegate: true, flags: 's' });
}
