import type { FeedbackRecord } from '../evidence/feedback-log';
import type { TestRunPart } from '../evidence/test-runs';
import { redact } from '../support/redact';
import type { Fact, Fix } from '../findings/finding';
import { listSome } from '../support/text';

export type Install = NonNullable<TestRunPart['install']>;

export const installFixes = (install?: Install): Fix[] | undefined =>
  install && [{ kind: 'install', title: `Run ${install.command}`, ...install }];

/** A required command or a test run, with its latest record for the target. */
export interface CommandEvidence {
  name: string;
  command: string;
  isRequired: boolean;
  record?: FeedbackRecord;
  /** Why the gate tried and could not start it, and the remedy. */
  obstacle?: string;
  install?: Install;
}

export function checkCommands(commands: CommandEvidence[], fingerprint: string): Fact[] {
  return commands.flatMap(({ name, command, isRequired, record, obstacle, install }): Fact[] => {
    const about = { identity: `${command} ${fingerprint}` };
    const subject = redact(name === command ? `\`${command}\`` : `The command "${name}"`);
    if (obstacle)
      return [
        {
          code: 'tests.not_run',
          detail: `The tests did not run. ${obstacle}`,
          fixes: installFixes(install),
          ...about,
        },
      ];
    if (!record) {
      const detail = `${subject} has not run on this content. Run \`gatepost check --run\`.`;
      return isRequired
        ? [
            {
              code: 'acceptance.missing',
              detail,
              fixes: [{ kind: 'run', title: 'Run the gate' }],
              ...about,
            },
          ]
        : [];
    }
    if (record.exit_code === 0) return [];
    const absent = record.absent_paths?.length
      ? ` It ran on a copy without the ignored ${listSome(record.absent_paths, 8)}; list what it needs under \`carry\` in .gatepost/config.json.`
      : '';
    return typeof record.exit_code === 'number'
      ? [
          {
            code: 'acceptance.failed',
            detail: `${subject} failed with exit code ${record.exit_code}.${absent}`,
            failures: record.failures,
            ...about,
          },
        ]
      : [
          {
            code: 'feedback.null_exit',
            detail: `${subject} ${record.error ?? 'gave no exit code'}.${absent}`,
            ...about,
          },
        ];
  });
}
