import { posix } from 'node:path';

/** The folder of a repository path; `''` is the root. */
export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));

export const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

export function joinPath(...parts: string[]): string {
  const plain = parts.filter(Boolean).join('/');
  // Nearly every path needs no normalizing, and there are tens of thousands of them.
  const isNormal = !/(^|\/)\.{0,2}(\/|$)/.test(plain);
  return isNormal ? plain : posix.join('.', plain).replace(/^\.\/?$|\/$/, '');
}

export const isInside = (folder: string, path: string): boolean =>
  folder === '' || path.startsWith(`${folder}/`);

export const isTsconfig = (path: string): boolean => /(^|\/)[tj]sconfig[^/]*\.json$/.test(path);

export const isRelative = (specifier: string): boolean => /^\.\.?(\/|$)/.test(specifier);

export const withoutExtension = (path: string): string =>
  path.replace(/(\.d)?\.([cm]?[jt]s|[jt]sx)$/, '');

/** What the `*` of a pattern stands for in `text`; `''` for an exact match without one. */
export function matchWildcard(pattern: string, text: string): string | undefined {
  const [head = '', tail] = pattern.split('*');
  if (tail === undefined) return pattern === text ? '' : undefined;
  const fits = text.length >= head.length + tail.length && text.startsWith(head);
  return fits && text.endsWith(tail)
    ? text.slice(head.length, text.length - tail.length)
    : undefined;
}

/** The most specific of the patterns that match, as Node and TypeScript choose it. */
export function bestPattern(patterns: string[], text: string): string | undefined {
  if (patterns.includes(text)) return text;
  const rank = (pattern: string): number => pattern.indexOf('*') * 1000 + pattern.length;
  return patterns
    .filter((pattern) => matchWildcard(pattern, text) !== undefined)
    .sort((a, b) => rank(b) - rank(a))[0];
}
