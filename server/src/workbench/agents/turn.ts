import fs from 'node:fs';
import path from 'node:path';
import type { Code } from '../../findings/catalogue';
import type { Finding } from '../../findings/finding';
import { blocks } from '../../findings/report';
import { Gate } from '../../gate/gate';
import { type CheckOptions, failureOf } from '../../gate/judgement';
import { NoRepository } from '../../git/repository';
import { spanBetween, type WorkingState } from '../../git/working-state';
import { failureOutput } from '../../render/summary';
import { Cancelled, errorCode, messageOf } from '../../support/errors';
import { pruneFolder, readOwnJson, withLock, writeAtomically } from '../../support/files';
import { digest, listSome } from '../../support/text';
import { inSight } from '../outside-run';
import { type AgentName, STOP_SECONDS } from './agents';
import type { Call } from './call';
import { findingsText, OPENING, refusalText } from './refusal';
import { type TurnState, turnState, withEarlierWork, workElsewhere } from './whose-work';

const MOST_REFUSALS = 3;
const SESSIONS_KEPT = 50;
// An agent drops the reply of a hook that outlasts its time-out.
const PATIENCE_MS = (STOP_SECONDS - 30) * 1000;

/** Findings about the whole change, and those that give their places. */
const PLACED_BY: Partial<Record<Code, Code>> = {
  'coverage.patch_below_floor': 'coverage.uncovered',
  'mutation.below_floor': 'mutation.survived',
  'scope.over_budget': 'scope.off_scope',
};

/** One session's present turn. */
interface Turn {
  /** Absent where the agent did not say that a turn had started. */
  start?: TurnState;
  refusals: number;
  /** The latest refusal, and the entries that have given it. */
  refused?: { tree: string; reason: string; by: AgentName[] };
}

/** With neither `blocking` nor `doubt`, the work has passed. */
interface Verdict {
  /** What blocks, and then the warnings that say where. */
  blocking?: Finding[];
  /** The end of what a failed command printed. */
  output?: string;
  /** Why it has not passed, although nothing blocks. */
  doubt?: string;
}

/** Notes where a turn starts, and judges what it did when the agent would stop. */
export async function answerTurn(call: Call, signal: AbortSignal): Promise<object | undefined> {
  if (call.isAborted) return undefined;
  try {
    const gate = await gateFor(call);
    if (!gate) return undefined;
    return await oneAtATime(gate, call, async () => {
      const file = turnFile(gate, call);
      const turn = readOwnJson<Turn>(file, ({ refusals }) => refusals >= 0) ?? { refusals: 0 };
      const save = (next: Turn): void => writeAtomically(file, JSON.stringify(next));
      if (call.moment === 'stop') return stop(gate, call, turn, save, signal);
      // Most agents hand a refusal back as the next prompt. That is still the same turn.
      if (turn.refused && call.prompt?.includes(OPENING)) return undefined;
      save({ start: await turnState(gate.repository), refusals: 0 });
      pruneFolder(path.dirname(file), SESSIONS_KEPT);
      return undefined;
    });
  } catch (error) {
    if (call.moment !== 'stop') throw error;
    return notPassed(call, `The gate could not judge it: ${messageOf(error)}`);
  }
}

const turnFile = ({ repository }: Gate, { session }: Call): string =>
  path.join(repository.evidenceDir, 'turns', digest(session).slice(0, 16));

/** The agent may have changed folder since the turn started, even into another repository. */
async function gateFor(call: Call): Promise<Gate | undefined> {
  // The entry's git alias sets it in a linked worktree, and any folder would then pass for the root.
  delete process.env.GIT_DIR;
  let first: Gate | undefined;
  for (const folder of call.folders.filter((place) => fs.existsSync(place))) {
    const gate = await Gate.open(folder).catch((error: unknown) => {
      if (!(error instanceof NoRepository)) throw error;
    });
    if (!gate) continue;
    if (call.moment === 'start' || fs.existsSync(turnFile(gate, call))) return gate;
    first ??= gate;
  }
  return first;
}

/** An agent that reads two settings files fires both entries, perhaps at once. */
async function oneAtATime<T>(gate: Gate, call: Call, work: () => Promise<T>): Promise<T> {
  const name = `turn-${path.basename(turnFile(gate, call))}`;
  return withLock(gate.repository.evidenceDir, name, work).catch((error: unknown) => {
    // A test run may take longer than the lock is waited for.
    if (errorCode(error) === 'ELOCKED') return oneAtATime(gate, call, work);
    throw error;
  });
}

async function stop(
  gate: Gate,
  call: Call,
  { start, refusals, refused }: Turn,
  save: (turn: Turn) => void,
  interrupted: AbortSignal,
): Promise<object | undefined> {
  const now = await turnState(gate.repository);
  if (refused?.tree === now.tree && !refused.by.includes(call.entry)) {
    save({ start, refusals, refused: { ...refused, by: [...refused.by, call.entry] } });
    return call.agent.refuse(refused.reason);
  }
  const end = (): void => save({ start: now, refusals: 0 });
  const places = start ? await workElsewhere(gate.repository, start, now) : [];
  const unjudged =
    places.length > 0
      ? `The gate reads only this working tree, and did not judge the new work in ${listSome(places)}.`
      : undefined;
  const from = start && { ...start, tree: await withEarlierWork(gate.repository, start, now) };
  if (from?.tree === now.tree) {
    end();
    return unjudged ? notPassed(call, unjudged) : undefined;
  }

  const late = AbortSignal.timeout(PATIENCE_MS);
  const signal = AbortSignal.any([interrupted, late]);
  return inSight(gate, call.agent.title, { signal }, async (controls, conclude) => {
    const { blocking, output, doubt } = await judge(gate, from, now, controls).catch(
      (error: unknown): Verdict => ({ doubt: doubtOf(error, late.aborted) }),
    );
    if (blocking && refusals < MOST_REFUSALS) {
      const reason = refusalText(blocking, {
        output,
        isLast: refusals + 1 === MOST_REFUSALS,
        isWholeTree: !start,
      });
      save({
        start,
        refusals: refusals + 1,
        refused: { tree: now.tree, reason, by: [call.entry] },
      });
      conclude('sent_back', `The gate refused its stop.\n\n${findingsText(blocking)}`);
      return call.agent.refuse(reason);
    }
    end();
    const why = blocking
      ? `Its stop was refused ${MOST_REFUSALS} times, and the gate still blocks.\n\n${findingsText(blocking)}`
      : [doubt, unjudged].filter(Boolean).join(' ');
    if (!why) return void conclude('passed', 'Its work passed the gate.');
    conclude('not_passed', `Its work has not passed. ${why}`);
    return notPassed(call, why);
  });
}

function doubtOf(error: unknown, isLate: boolean): string {
  if (!(error instanceof Cancelled)) return `The gate could not judge it: ${messageOf(error)}`;
  return isLate ? 'The tests took longer than an agent waits.' : 'The run was cancelled.';
}

async function judge(
  gate: Gate,
  start: WorkingState | undefined,
  now: WorkingState,
  controls: CheckOptions,
): Promise<Verdict> {
  const span = start && (await spanBetween(gate.repository, start, now));
  const options = { ...controls, span, target: 'worktree', witnesses: false } as const;
  const hasOthersWork = !!span && span.bases.length > 1;
  if (hasOthersWork && (await gate.check({ ...options, only: [] })).change.files.length === 0)
    return {};
  const judgement = await gate.check({ ...options, run: true });
  const failure = failureOf(judgement);
  if (failure) return { doubt: `The gate could not judge it: ${failure.message}` };

  const { findings, tests } = judgement.report;
  let blocking = findings.filter(blocks);
  const isBreak = ({ code }: Finding): boolean => code === 'fence.breaking';
  if (span && !span.bases.includes(start.heads[0] ?? '') && blocking.some(isBreak)) {
    // A signature that no commit held was promised to nobody.
    const committed = { ...span, bases: start.heads };
    const { report } = await gate.check({ ...options, span: committed, only: ['fences'] });
    const broken = new Set(report.findings.filter(isBreak).map(({ symbol }) => symbol));
    blocking = blocking.filter((finding) => !isBreak(finding) || broken.has(finding.symbol));
  }
  if (blocking.length > 0) {
    const places = blocking.map(({ code }) => PLACED_BY[code]);
    const placing = findings.filter((finding) => places.includes(finding.code) && !blocks(finding));
    const output = judgement.commands.map(failureOutput).find(Boolean);
    return { blocking: [...blocking, ...placing], output };
  }
  if (judgement.change.isEmpty || tests === 'passed' || tests === 'none') return {};
  if (tests === 'failed') return { doubt: 'Tests fail, though not because of this turn.' };
  const obstacle = findings.find(({ code }) => code === 'tests.not_run');
  return { doubt: obstacle?.detail ?? 'The tests did not run.' };
}

function notPassed({ agent }: Call, why: string): object {
  const message = `Gatepost: the work of this turn has not passed. ${why}`;
  // For the agents that show a hook's log, and no message of its own.
  process.stderr.write(`${message}\n`);
  return agent.tell(message);
}
