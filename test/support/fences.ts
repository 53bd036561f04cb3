import { LIBRARY, Repo } from './repo';

/** The DOM's declarations are most of what a check costs, and these tests need none of them. */
export const tsconfig = (options = {}, more = {}) => ({
  compilerOptions: { ...LIBRARY['tsconfig.json'].compilerOptions, lib: ['ES2022'], ...options },
  include: ['src'],
  ...more,
});

export const manifest = (fields = {}) => ({ ...LIBRARY['package.json'], ...fields });

/** A published package whose entry point is src/index.ts. */
export const PUBLISHED = { ...LIBRARY, 'tsconfig.json': tsconfig() };
export const PRIVATE = { ...PUBLISHED, 'package.json': { name: 'sample', private: true } };
/** Every file under src is an entry point, so that one check can judge a whole table of cases. */
export const EVERY_FILE = {
  ...PUBLISHED,
  'package.json': manifest({ exports: { './*': './dist/*.js' } }),
};

export const ONLY_FENCES = { only: ['fences'], witnesses: false };

export const findingsOf = async (repo, options = {}) =>
  (await repo.check({ ...ONLY_FENCES, ...options })).findings;

/** The findings of staging `after` on top of `before`, which is released. */
export function judge(before, after, options = {}) {
  const repo = new Repo(before);
  repo.git('tag', 'v1.2.3');
  return findingsOf(repo.stage(after), options);
}

/** `breaking parse` for each finding, sorted. */
export const brief = (findings) =>
  findings.map(({ code, symbol }) => `${code.replace(/^\w+\./, '')} ${symbol ?? ''}`.trim()).sort();

/** Judges `[before, after]` pairs of modules in one check, and returns the findings of each. */
export async function judgeEach(pairs, { extension = 'ts', files = {}, ...options } = {}) {
  const pathOf = (index) => `src/case${index}.${extension}`;
  const side = (which) =>
    Object.fromEntries(pairs.map((pair, index) => [pathOf(index), `${pair[which]}\n`]));
  const findings = await judge({ ...EVERY_FILE, ...files, ...side(0) }, side(1), options);
  return pairs.map((_, index) => findings.filter(({ path }) => path === pathOf(index)));
}

const LEVELS = ['frozen', 'breaking', 'risky', 'compatible', 'internal'];

export const worstOf = (findings) =>
  LEVELS.find((level) => findings.some(({ code }) => code === `fence.${level}`)) ?? 'nothing';

/** `text` with each `«old→new»` resolved: the module before, and the module after. */
export const variants = (text) =>
  ['$1', '$2'].map((which) => text.replace(/«([^→]*)→([^»]*)»/g, which));

/** The cases whose worst finding is not the level that they are listed under. */
export async function misjudged(table, options = {}) {
  const cases = Object.entries(table).flatMap(([level, texts]) =>
    texts.map((text) => ({ level, text })),
  );
  const results = await judgeEach(
    cases.map(({ text }) => variants(text)),
    options,
  );
  return cases.flatMap(({ level, text }, index) => {
    const found = results[index];
    return worstOf(found) === level
      ? []
      : [
          `${text}\n  should be ${level}: ${found.map(({ code, detail }) => `${code} ${detail}`).join(' | ')}`,
        ];
  });
}

/** Takes a quick fix. An edit is written and not staged. */
export function apply(repo, fix) {
  if (fix.kind === 'create') return repo.stage({ [fix.path]: fix.text });
  for (const { path, line, column, end_line, end_column, text } of fix.edits.toReversed()) {
    const old = repo.read(path);
    const offset = (row, at) =>
      old
        .split('\n')
        .slice(0, row - 1)
        .reduce((sum, each) => sum + each.length + 1, at - 1);
    repo.write({
      [path]: old.slice(0, offset(line, column)) + text + old.slice(offset(end_line, end_column)),
    });
  }
}
