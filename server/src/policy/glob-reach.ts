import { globMatcher, normalizeGlob } from '../support/globs';

const MOST_SAMPLES = 200;

/** Made-up paths that a glob matches, under names that only a wildcard would match too. */
export function samplesOf(glob: string): string[] {
  const pattern = normalizeGlob(glob).replace(/^!(?!\()/, '');
  const expanded = [pattern];
  const choices: [RegExp, (match: RegExpExecArray) => string[]][] = [
    [/\{([^{}]*)\}/, (match) => match[1]!.split(',')],
    [/\*\*\//, () => ['', '%a/%b/']],
    [/\*\*/, () => ['%c', '%a/%b/%c']],
  ];
  for (const [syntax, options] of choices) {
    for (let at = 0; at < expanded.length && expanded.length < MOST_SAMPLES;) {
      const text = expanded[at]!;
      const match = syntax.exec(text);
      if (match)
        expanded.splice(
          at,
          1,
          ...options(match).map((option) => text.replace(syntax, () => option)),
        );
      else at++;
    }
  }
  return expanded.flatMap((text) => {
    const path = text.replaceAll('*', '%x').replaceAll('?', '%');
    const mayBeFolder = !text.endsWith('*') && !/(^|\/)\.?[^/.]+\.[^/]*$|%c$/.test(path);
    return mayBeFolder ? [path, `${path}/%a/%c`] : [path];
  });
}

/** The globs through which `after` matches a path that `before` does not. Spelling does not count. */
export function reachGained(
  before: readonly string[],
  after: readonly string[],
  files: readonly string[],
): string[] {
  const [was, is] = [globMatcher(before), globMatcher(after)];
  const isGained = (path: string): boolean => is(path) && !was(path);
  const onlyIn = (list: readonly string[], other: readonly string[]): string[] =>
    list.filter((glob) => !other.includes(glob));
  const liftedExceptions = onlyIn(before, after).filter((glob) => glob.startsWith('!'));
  return [
    ...onlyIn(after, before).filter((glob) => !glob.startsWith('!')),
    ...liftedExceptions,
  ].filter((glob) => {
    const matches = globMatcher([glob.replace(/^!/, '')]);
    const samples = samplesOf(glob).filter(matches);
    // A glob too intricate to sample is taken to reach further, unless everything was in reach.
    if (samples.length === 0 && !was('%a/%b/%c')) return true;
    return samples.some(isGained) || files.some((file) => matches(file) && isGained(file));
  });
}
