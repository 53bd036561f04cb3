import type { ProofRun, Regression } from '../evidence/test-runs';
import type { Fact } from '../findings/finding';
import type { CommitMessage } from '../git/change';
import { listSome } from '../support/text';

const CALLS_IT_A_FIX = /^\s*((bug|hot)?fix(e[sd])?\b)/i;

const FATES: Record<Exclude<Regression['fate'], 'replaced'>, string> = {
  skipped: 'was skipped',
  deleted: 'was deleted',
  loosened: 'was loosened',
  'not run': 'is no longer run',
};

const oneLine = (text: string): string => text.replace(/\s+/g, ' ').slice(0, 120);

/** `isBreakDeclared`: old tests are then expected to fail, and to leave. */
export function checkProof(
  { tests, regressions, problems, oldTestsFail }: ProofRun,
  messages: CommitMessage[],
  isBreakDeclared: boolean,
): Fact[] {
  const facts = regressions.flatMap(({ failure, place, fate }): Fact[] => {
    const { name, expected, received, message } = failure;
    const about = {
      ...place,
      failures: [failure],
      identity: [name, expected, received].join('\n'),
    };
    if (fate !== 'replaced')
      return isBreakDeclared
        ? []
        : [
            {
              code: 'tests.silenced',
              detail: `\`${name}\` fails on this code, and ${FATES[fate]}.`,
              ...about,
            },
          ];
    const how =
      expected !== undefined && received !== undefined && `${expected}${received}`.length < 120
        ? `expected ${oneLine(expected)}, and now gets ${oneLine(received)}`
        : `as it was fails on this code (${oneLine(message.split('\n')[0]!)})`;
    return [
      {
        code: 'tests.behaviour_changed',
        detail: `Behaviour changed: \`${name}\` ${how}.`,
        ...about,
      },
    ];
  });

  const [first] = tests;
  if (
    first &&
    !oldTestsFail &&
    !problems[0] &&
    tests.every(({ on_base }) => on_base === 'passed')
  ) {
    const names = listSome(tests.map(({ name }) => `\`${name}\``));
    const isFix = messages.some(({ text }) => CALLS_IT_A_FIX.test(text));
    facts.push({
      code: 'tests.prove_nothing',
      detail: `${names} would pass without this ${isFix ? 'fix' : 'change'}.`,
      identity: names,
      path: first.path,
      line: first.line,
      isPressing: isFix,
    });
  }
  return [
    ...facts,
    ...problems.map((detail): Fact => ({ code: 'tests.unproved', detail, identity: detail })),
  ];
}

/** Whether a run has already said what became of the test that a pattern found skipped or removed. */
export function isSettledBy(
  { settled, regressions }: ProofRun,
  { code, path, detail }: Fact,
): boolean {
  if (code !== 'tests.skipped' && code !== 'tests.removed') return false;
  const isAboutSettings = !detail.includes('"');
  return (
    (isAboutSettings && regressions.some(({ fate }) => fate === 'not run')) ||
    settled.some((test) =>
      test.name === test.path
        ? test.path === path
        : test.name.split(' > ').some((title) => detail.includes(`"${title}"`)),
    )
  );
}
