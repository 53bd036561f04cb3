import { LIBRARY, Repo } from '../../support/repo';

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

/** The findings of staging `after` on top of `before`. */
export const judge = (before, after, options = {}) =>
  findingsOf(new Repo(before).stage(after), options);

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
