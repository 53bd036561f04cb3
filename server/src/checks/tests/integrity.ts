import type { Fact, Place } from '../../findings/finding';
import type { ChangedFile, Comparison } from '../../git/change';
import { testsIn } from '../../languages/test-files';
import type { TestCase } from '../../languages/typescript/tests/read-tests';
import { append } from '../../support/maps';
import { plural } from '../../support/text';
import { weakenedAssertions } from './weakened-assertions';

type FiledTest = TestCase & { file: ChangedFile };

/** From the surest way of knowing a test again to the loosest. An empty key matches nothing. */
const LIKENESSES: ((test: FiledTest) => string)[] = [
  ({ file, within, title, body }) => [file.path, within, title, body].join('\0'),
  ({ title, body }) => `${title}\0${body}`,
  ({ file, within, title }) => [file.path, within, title].join('\0'),
  ({ body }) => body,
  ({ file, title }) => `${file.path}\0${title}`,
  ({ title }) => title,
];

export async function checkIntegrity(
  { base, target }: Comparison,
  before: ChangedFile[],
  after: ChangedFile[],
): Promise<Fact[]> {
  const [olds, news]: [FiledTest[], FiledTest[]] = [[], []];
  for (const file of before)
    for (const test of await testsIn(base, file.oldPath)) olds.push({ ...test, file });
  for (const file of after)
    for (const test of await testsIn(target, file.path)) news.push({ ...test, file });
  const origins = pair(olds, news);

  const facts: Fact[] = [];
  for (const test of news) {
    const old = origins.get(test);
    const about = { identity: test.within + test.title };
    if (test.focus && !old?.focus) {
      const { text, ...place } = test.focus;
      const fixes = [
        { kind: 'edit' as const, title: 'Remove `.only`', edits: [{ ...place, text }] },
      ];
      facts.push({
        code: 'tests.focused',
        detail: `${nameOf(test)} is focused, so the other tests do not run.`,
        ...about,
        ...place,
        fixes,
      });
    }
    if (!test.skip) facts.push(...weakenedAssertions(nameOf(test), test, old));
    // A new test that runs only on some systems takes nothing away.
    const isNewlySkipped = test.skip?.isConditional
      ? old && !old.skip
      : !old?.skip || old.skip.isConditional;
    if (test.skip && isNewlySkipped)
      facts.push({
        code: 'tests.skipped',
        detail: `${nameOf(test)} is ${test.skip.isConditional ? 'no longer always run' : 'disabled'}.`,
        ...about,
        ...test.skip.place,
      });
  }
  return [...facts, ...removals(olds, news, origins)];
}

const nameOf = ({ isSuite, title }: TestCase): string =>
  title ? `The ${isSuite ? 'suite' : 'test'} "${title}"` : 'This suite';

/** For each test of the target, the test of the base that it was. */
function pair(olds: FiledTest[], news: FiledTest[]): Map<FiledTest, FiledTest> {
  const origins = new Map<FiledTest, FiledTest>();
  const left = new Set(olds);
  const join = (test: FiledTest, old?: FiledTest): unknown =>
    old && left.delete(old) && origins.set(test, old);
  for (const likeness of LIKENESSES) {
    const keyOf = (test: FiledTest): string => {
      const key = likeness(test);
      return key && `${test.isSuite} ${key}`;
    };
    const candidates = new Map<string, FiledTest[]>();
    for (const old of left) append(candidates, keyOf(old), old);
    candidates.delete('');
    for (const test of news)
      if (!origins.has(test)) join(test, candidates.get(keyOf(test))?.shift());
  }
  // Renamed and edited at once: it still makes at least half of its assertions.
  for (const test of news.filter((test) => !origins.has(test) && test.assertions.length > 0)) {
    const isKept = ({ assertions }: TestCase): boolean =>
      assertions.length > 0 &&
      2 * assertions.filter((assertion) => test.assertions.includes(assertion)).length >=
        assertions.length;
    join(test, [...left].find(isKept));
  }
  // Retitled where it stands, along with what it expects.
  for (const test of news.filter((test) => !origins.has(test)))
    join(
      test,
      [...left].find((old) => isRetitled(old, test)),
    );
  return origins;
}

function isRetitled(old: FiledTest, test: FiledTest): boolean {
  if (old.file !== test.file || old.isSuite !== test.isSuite) return false;
  const map = test.file.lineMap();
  let editStart = test.place.line;
  while (editStart > 1 && !map.backward(editStart - 1)) editStart--;
  if (map.nearest(old.place.line) !== editStart) return false;
  // Values aside, the code is much the same. A callback that is passed by name shows none.
  const wordsOf = ({ body, assertions }: TestCase): string[] =>
    (body || assertions.join(' '))
      .replace(/"(?:\\.|[^"\\])*"/g, '')
      .match(/[\p{L}_$][\p{L}\d_$]*/gu) ?? [];
  const [before, after] = [wordsOf(old), wordsOf(test)];
  const shared = before.length - without(before, after).length;
  return 3 * shared >= 2 * Math.max(before.length, after.length);
}

function removals(
  olds: FiledTest[],
  news: FiledTest[],
  origins: Map<FiledTest, FiledTest>,
): Fact[] {
  const successors = new Map([...origins].map(([test, old]) => [old, test]));
  // Assertions that some test gained may have moved there.
  const gained = news.flatMap((test) =>
    without(test.assertions, origins.get(test)?.assertions ?? []),
  );
  const hasMoved = (assertion: string): boolean =>
    gained.includes(assertion) && gained.splice(gained.indexOf(assertion), 1).length > 0;

  return olds.flatMap((old): Fact[] => {
    const test = successors.get(old);
    const lost = without(old.assertions, test?.assertions ?? []);
    const moved = lost.filter(hasMoved).length;
    const about = {
      code: 'tests.removed' as const,
      identity: `${old.within}${old.title} ${lost.join()}`,
    };
    if (test) {
      const count = old.assertions.length - test.assertions.length - moved;
      // A test that was turned into a to-do is reported as disabled.
      return count > 0 && !test.skip
        ? [
            {
              ...about,
              ...test.place,
              detail: `${nameOf(test)} lost ${plural(count, 'assertion')}.`,
            },
          ]
        : [];
    }
    const isMerged = lost.length > 0 && moved === lost.length;
    return old.isSuite || isMerged || (old.skip && !old.body)
      ? []
      : [{ ...about, ...whereItWas(old), detail: `${nameOf(old)} was deleted.` }];
  });
}

const whereItWas = ({ file, place }: FiledTest): Place =>
  file.status === 'deleted'
    ? { path: file.path }
    : { path: file.path, line: file.lineMap().nearest(place.line) };

function without(items: string[], others: string[]): string[] {
  const left = [...others];
  return items.filter(
    (item) => !left.includes(item) || left.splice(left.indexOf(item), 1).length === 0,
  );
}
