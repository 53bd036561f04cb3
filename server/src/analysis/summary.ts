import type { Gate } from '../gate/gate';
import { markdownCode } from '../render/escape';
import { renderMarkdown } from '../render/markdown';
import { GateError } from '../support/errors';
import { quoteWord } from '../support/shell-words';
import type { Subject } from './analysis';

/** Advice names a `gatepost` command, which without these flags would judge what is staged. */
export function adviceFor({ base, amend }: Subject, text: string): string {
  const flags = base === undefined ? amend && '--amend' : `--base ${quoteWord(base)}`;
  return flags
    ? text.replace(/`gatepost (check|override \w+) (?!--base)/g, (start) => `${start}${flags} `)
    : text;
}

/** For a pull request. */
export async function summaryOf(gate: Gate, subject: Subject): Promise<string> {
  const judgement = await gate.check(subject);
  const { isEmpty, baseCommit, branchTip } = judgement.change;
  const { base } = subject;
  if (isEmpty)
    throw new GateError(
      base === undefined
        ? 'Nothing is staged, so there is no summary. Stage a change, or show the branch.'
        : `The branch has changed nothing since ${base}, so there is no summary.`,
    );
  const short = (id = ''): string => id.slice(0, 12);
  const about =
    base === undefined
      ? `The staged changes${baseCommit ? `, on ${short(baseCommit.id)}` : ''}.`
      : `The branch at ${short(branchTip)}, since ${markdownCode(base)} (${short(baseCommit?.id)}).`;
  return adviceFor(subject, renderMarkdown(judgement)).replace('\n', () => `\n\n${about}\n`);
}
