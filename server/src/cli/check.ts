import type { CheckOptions, Judgement } from '../gate/judgement';
import { renderText } from '../render/text';
import { isAmending, isInHook, untilAbandoned } from '../workbench/hook/committer';
import { asHook, beforeMessage, type HookOutcome, withMessage } from '../workbench/hook/halves';
import { openGate, showProgress, untilInterrupted, useColour } from './context';
import { type Output, report } from './report';

export type CheckFlags = CheckOptions &
  Output & { worktree?: boolean; messageFile?: string; messageLater?: boolean };

/** `gatepost check`, typed by a person or run by a git hook. */
export async function check(flags: CheckFlags): Promise<void> {
  const { GATEPOST_MESSAGE, GATEPOST_AMEND } = process.env;
  const gate = await openGate();
  const inHook = isInHook() && flags.base === undefined;
  const isAmend = async (): Promise<boolean> =>
    GATEPOST_AMEND === undefined ? inHook && isAmending(gate) : GATEPOST_AMEND !== '';
  const options: CheckOptions = {
    message: GATEPOST_MESSAGE,
    amend: flags.amend ?? (await isAmend()),
    ...flags,
    target: flags.worktree ? 'worktree' : undefined,
    keep: true,
    run: flags.run ?? flags.rerun === true,
    // `gatepost commit` and the editor have shown what could not be run.
    isUnseen: inHook && GATEPOST_MESSAGE === undefined,
    signal:
      flags.run || flags.rerun || flags.mutate
        ? untilInterrupted(inHook ? untilAbandoned() : undefined)
        : undefined,
    onProgress: showProgress,
  };

  const render = (judgement: Judgement): string => renderText(judgement, useColour());
  const judge = async (options: CheckOptions): Promise<HookOutcome> =>
    flags.messageFile !== undefined
      ? withMessage(gate, options, flags.messageFile)
      : flags.messageLater
        ? beforeMessage(gate, options, render)
        : { judgement: await gate.check(options) };
  const outcome = await (inHook ? asHook(gate, options, judge) : judge(options));
  // `gatepost commit` has given this verdict already. Said again, it would head a later refusal.
  const isRepeat = inHook && GATEPOST_MESSAGE !== undefined;
  if ('words' in outcome) process.stdout.write(isRepeat ? '' : outcome.words);
  else if (!(isRepeat && outcome.judgement.report.passed))
    report(outcome.judgement, { ...flags, isHook: inHook });
}
