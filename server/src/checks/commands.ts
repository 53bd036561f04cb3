import type { FeedbackRecord } from '../evidence/feedback-log';
import type { Blame, Obstacle } from '../evidence/test-runs';
import { type Fact, type Fix, MOST_FAILURES, type TestFailure } from '../findings/finding';
import { redact } from '../support/redact';
import { listSome, plural } from '../support/text';

export const installFixes = (install?: Obstacle['install']): Fix[] | undefined =>
  install && [{ kind: 'install', title: `Run ${install.command}`, ...install }];

/** A required command or a test run, with its latest record for the target. */
export interface CommandEvidence {
  name: string;
  command: string;
  isRequired?: boolean;
  record?: FeedbackRecord;
  blame?: Blame;
  /** Why the gate tried and could not start it. */
  obstacle?: Partial<Obstacle>;
}

export const checkCommands = (commands: CommandEvidence[], fingerprint: string): Fact[] =>
  commands.flatMap((command) =>
    factsOf(command).map((fact) => ({ ...fact, identity: `${command.command} ${fingerprint}` })),
  );

const listing = (failures?: TestFailure[]): Pick<Fact, 'failures' | 'failure_count'> => ({
  failures: failures?.slice(0, MOST_FAILURES),
  failure_count: failures && failures.length > MOST_FAILURES ? failures.length : undefined,
});

function factsOf({
  name,
  command,
  record,
  blame,
  obstacle,
}: CommandEvidence): Omit<Fact, 'identity'>[] {
  const subject = redact(name === command ? `\`${command}\`` : `The command "${name}"`);
  if (obstacle) {
    const detail = `The tests did not run. ${obstacle.problem}`;
    return [{ code: 'tests.not_run', detail, fixes: installFixes(obstacle.install) }];
  }
  if (!record) {
    const detail = `${subject} has not run on this content. Run \`gatepost check --run\`.`;
    return [
      { code: 'acceptance.missing', detail, fixes: [{ kind: 'run', title: 'Run the gate' }] },
    ];
  }
  if (record.exit_code === 0) return [];
  const absent = record.absent_paths?.length
    ? ` It ran on a copy without the ignored ${listSome(record.absent_paths, 8)}; list what it needs under \`carry\` in .gatepost/config.json.`
    : '';
  if (record.exit_code === null)
    return [
      {
        code: 'feedback.null_exit',
        detail: `${subject} ${record.error ?? 'gave no exit code'}.${absent}`,
      },
    ];
  if (!blame) {
    const detail = `${subject} failed with exit code ${record.exit_code}.${absent}`;
    return [{ code: 'acceptance.failed', detail, ...listing(record.failures) }];
  }

  const { own, old, flaky, remark } = blame;
  const named = (failures: TestFailure[]): string =>
    `${plural(failures.length, 'test')} of ${name} (${listSome(failures.map((one) => `"${one.name}"`))})`;
  const kinds = [
    [
      'acceptance.failed',
      own,
      `${named(own)} failed with this change.${remark ? ` ${remark}` : ''}${absent}`,
    ],
    ['tests.already_failing', old, `${named(old)} failed before this change too.${absent}`],
    ['tests.flaky', flaky, `${named(flaky)} failed, and then passed on the same content.`],
  ] as const;
  return kinds.flatMap(([code, failures, detail]) =>
    failures[0] ? { code, detail, ...listing(failures) } : [],
  );
}
