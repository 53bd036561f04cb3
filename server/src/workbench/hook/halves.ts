import path from 'node:path';
import type { Gate } from '../../gate/gate';
import { type CheckOptions, failureOf, type Judgement } from '../../gate/judgement';
import { headline } from '../../render/summary';
import { GateError } from '../../support/errors';
import { attempt, discard, readOwnJson, readText, writeAtomically } from '../../support/files';
import { inSight } from '../outside-run';
import { hookStatus } from './status';

/** What the first half leaves for the second, which then need not judge the same change again. */
interface Passed {
  change: string;
  words: string;
}

/** A judgement to report, or else what to say before letting git go on. */
export type HookOutcome = { judgement: Judgement } | { words: string; judged?: Judgement };

const passedFile = ({ repository }: Gate): string =>
  path.join(repository.evidenceDir, 'pre-commit.json');

async function changeKey({ repository }: Gate, { amend, strict }: CheckOptions): Promise<string> {
  const [head, tree] = await Promise.all([repository.commit('HEAD'), repository.indexTree()]);
  return [head?.id, tree, !!amend, !!strict].join();
}

/** Lets an open editor show the hook's run, and cancel it. */
export const asHook = (
  gate: Gate,
  options: CheckOptions,
  judge: (options: CheckOptions) => Promise<HookOutcome>,
): Promise<HookOutcome> =>
  inSight(gate, 'The git hook', options, async (controls, conclude) => {
    const outcome = await judge({ ...options, ...controls });
    const judgement = 'words' in outcome ? outcome.judged : outcome.judgement;
    if (!judgement)
      conclude('passed', 'Nothing blocks but a break, which the message may declare.');
    else
      conclude(
        judgement.state === 'passed' ? 'passed' : 'blocked',
        failureOf(judgement)?.message ?? headline(judgement),
      );
    return outcome;
  });

/** Stops what no message could excuse, before the user has written one. */
export async function beforeMessage(
  gate: Gate,
  options: CheckOptions,
  render: (judgement: Judgement) => string,
): Promise<HookOutcome> {
  discard(passedFile(gate));
  const change = await changeKey(gate, options);
  const judgement = await gate.check(options);
  if (!(await hookStatus(gate)).readsMessage) return { judgement };
  if (judgement.report.passed) {
    // An editor shows a refused commit's first line, which must not be this pass.
    const passed: Passed = { change, words: render(judgement) };
    attempt(() => writeAtomically(passedFile(gate), JSON.stringify(passed)));
    return { words: '', judged: judgement };
  }
  const mayBeDeclared = judgement.report.findings.some(({ code }) =>
    ['fence.breaking', 'tests.silenced'].includes(code),
  );
  if (!mayBeDeclared || options.message !== undefined) return { judgement };
  const ifDeclared = { ...options, message: 'feat!: declared', run: false, keep: false };
  // The second half gives the verdict. Words here would head it, or another hook's refusal.
  return (await gate.check(ifDeclared)).report.passed ? { words: '' } : { judgement };
}

/** Judges with the message in `file`, unless this very change has just passed without one. */
export async function withMessage(
  gate: Gate,
  options: CheckOptions,
  file: string,
): Promise<HookOutcome> {
  // A merge without conflicts runs this hook too, and adds nothing of the user's.
  if (path.basename(file) === 'MERGE_MSG') return { words: '' };
  const passed = readOwnJson<Passed>(passedFile(gate), ({ words }) => typeof words === 'string');
  discard(passedFile(gate));
  if (passed?.change === (await changeKey(gate, options))) return { words: passed.words };

  const text = readText(file);
  if (text === undefined)
    throw new GateError(`There is no file ${file}. Check the path given to --message-file.`);
  // Git drops its comments, and the diff below the scissors, only after this hook.
  const input = text.replace(/^\S+ -{24} >8 -{24}$[^]*/m, '');
  const message = await gate.repository.git.run(['stripspace', '--strip-comments'], { input });
  return { judgement: await gate.check({ ...options, message }) };
}
