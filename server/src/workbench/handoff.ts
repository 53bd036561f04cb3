import type { Finding } from '../findings/finding';
import { behaviourChanges, blocks, isBreak } from '../findings/report';
import type { Gate } from '../gate/gate';
import { failureOf, type Judgement } from '../gate/judgement';
import { lastReportFile, treeVerdicts } from '../gate/kept-verdicts';
import { selectChange } from '../git/select-change';
import { markdownBlock, markdownCode, markdownText } from '../render/escape';
import { figures, placeText, tally, untestedNotes, withOwnBase } from '../render/summary';
import { GateError } from '../support/errors';
import { relativeInside } from '../support/files';
import { unique } from '../support/maps';
import { listSome, plural } from '../support/text';
import {
  type Attempt,
  failedAttempts,
  toAttempt,
  type WorkRecord,
  workRecord,
} from './work-record';

export interface Handoff {
  schema_version: 1;
  task_id: string | null;
  summary: string;
  branch: string | null;
  last_good_commit: string | null;
  changed_files: string[];
  api_changes: string[];
  /** Tested behaviour that the work alters, as running the tests crosswise showed. */
  behaviour_changes: string[];
  /** Coverage, and the release that each package needs. */
  figures: string[];
  commands_run: Attempt[];
  failed_attempts: (Attempt & { output: string })[];
  assumptions: string[];
  open_risks: string[];
  next_action: string;
  verdict_pointer: { passed: boolean; base: string | null; tree: string | null; report: string };
}

const RECENT_COMMANDS = 5;
const MOST_FINDINGS = 20;
const API_CODES = [
  'fence.breaking',
  'fence.risky',
  'fence.frozen',
  'fence.unreleased',
  'fence.compatible',
];

const isWork = (path: string): boolean => !path.startsWith('.gatepost/');

/** Made only from the records and the repository, so asking twice gives the same packet. */
export async function handOff(gate: Gate, nextAction?: string, since?: string): Promise<Handoff> {
  const { repository } = gate;
  const work = await workRecord(gate, since);
  const { task, state, records, history } = work;
  const next_action = (nextAction ?? state.next_action ?? '').trim();
  if (next_action === '')
    throw new GateError(
      'A hand-off needs a next action. Give one with `--next TEXT`, note it with `gatepost task note --next TEXT`, or give MCP a `next_action`.',
    );

  const branch = (await repository.branch()) ?? null;
  const staged = (await selectChange(repository, gate.comparisons, {})).files;
  const pending = unique([
    ...staged.map(({ path }) => path),
    ...(await gate.unstagedFiles()),
  ]).sort();
  const changed = [...work.judgement.change.files.map(({ path }) => path), ...pending];
  const changed_files = unique(changed.filter(isWork)).sort();
  const verdicts = treeVerdicts(repository);
  const { report } = work.judgement;
  const subject = task
    ? `Task ${task.id} (${task.status.replace('_', ' ')}): ${task.goal}`
    : (work.goal ?? 'Work without a task');

  return {
    schema_version: 1,
    task_id: task?.id ?? report.task_id,
    summary: `${subject.replace(/\.$/, '')}. ${plural(changed_files.length, 'file')} changed. The gate ${verdictWords(work.judgement)}, with ${tally(report)}.`,
    branch,
    last_good_commit:
      history.find(({ id, tree }) => verdicts.get(tree) ?? (task && id === report.base))?.id ??
      null,
    changed_files,
    api_changes: report.findings
      .filter(({ code }) => API_CODES.includes(code))
      .slice(0, MOST_FINDINGS)
      .map(({ detail }) => detail),
    behaviour_changes: behaviourChanges(report)
      .slice(0, MOST_FINDINGS)
      .map(({ detail }) => detail),
    figures: figures(report),
    commands_run: records
      .filter(
        (record, index) => record.exit_code !== 0 || index >= records.length - RECENT_COMMANDS,
      )
      .map(toAttempt),
    failed_attempts: failedAttempts(records),
    assumptions: state.assumptions,
    open_risks: [
      ...uncommitted(pending, work),
      ...(branch === null ? ['HEAD is detached, so these commits are on no branch.'] : []),
      ...gateRisks(work).map((risk) => withOwnBase(risk, work.judgement, staged.length === 0)),
      ...(report.passed ? branchRisks(work.judgement, await work.judgeBranch()) : []),
      ...work.tasks
        .filter(({ status, id }) => status === 'blocked' && id !== state.active_task_id)
        .map(({ id, blocked_reason }) => `Task ${id} is blocked: ${blocked_reason}`),
      ...state.blockers.map((blocker) => `Blocker: ${blocker}`),
    ],
    next_action,
    verdict_pointer: {
      passed: report.passed,
      base: report.base,
      tree: report.tree,
      report:
        relativeInside(repository.root, lastReportFile(repository)) ??
        '<git dir>/gatepost/last-report.json',
    },
  };
}

function verdictWords({ state, report }: Judgement): string {
  if (!report.passed) return 'does not pass';
  if (state === 'tests_failed') return 'blocks nothing, but has failing tests';
  return state === 'tests_not_run' ? 'blocks nothing, but has not run the tests' : 'passes';
}

function uncommitted(paths: string[], { task }: WorkRecord): string[] {
  if (paths.length === 0) return [];
  return task?.status === 'done' && !paths.some(isWork)
    ? [`No commit records yet that task ${task.id} is done.`]
    : [`There is uncommitted work: ${listSome(paths, 10)}.`];
}

function branchRisks(described: Judgement, branch?: Judgement): string[] {
  if (!branch) return [];
  const { report } = branch;
  const failure = failureOf(branch);
  if (failure) return [`The branch as a whole could not be judged: ${failure.message}`];
  const base = `--base ${report.base?.slice(0, 12)}`;
  // A command that has yet to run on the last commit says nothing against the branch.
  if (report.findings.some((finding) => blocks(finding) && finding.code !== 'acceptance.missing'))
    return [
      `The branch as a whole does not pass, with ${tally(report)}. See \`gatepost check ${base}\`.`,
    ];
  const known = breaksIn(described);
  const earlier = breaksIn(branch).filter((name) => !known.includes(name));
  return earlier.length > 0
    ? [
        `Earlier work on the branch breaks ${listSome(earlier)}. \`gatepost handoff ${base}\` describes all of it.`,
      ]
    : [];
}

const breaksIn = ({ report }: Judgement): string[] =>
  unique(report.findings.filter(isBreak).flatMap(({ symbol, path }) => symbol ?? path ?? []));

function gateRisks({ judgement }: WorkRecord): string[] {
  const failure = failureOf(judgement);
  const findings = judgement.report.findings.filter(
    ({ severity, code }) => severity !== 'info' && code !== 'tests.behaviour_changed',
  );
  return [
    ...(failure
      ? [`The gate could not judge: ${failure.message}`]
      : judgement.report.passed
        ? []
        : [`The gate is blocked: ${tally(judgement.report)}.`]),
    ...untestedNotes(judgement, 'Run `gatepost check --run`.'),
    ...findings.slice(0, MOST_FINDINGS).map((finding) => findingRisk(finding, judgement)),
  ];
}

function findingRisk(finding: Finding, { overrides }: Judgement): string {
  const { id, overridden, code, detail } = finding;
  const head = [overridden && 'Overridden', code, placeText(finding)].filter(Boolean).join(' ');
  const signed = (overrides.get(id) ?? []).map(
    ({ signer, reason }) => `Signed by ${signer}: "${reason}"`,
  );
  return [`${head}: ${detail}`, ...unique(signed)].join(' ');
}

/** Fit for the body of a pull request. */
export function handoffMarkdown(handoff: Handoff): string {
  const section = (title: string, items: string[]): string[] => [
    `### ${title}`,
    items.map((item) => `- ${item}`).join('\n') || 'None.',
  ];
  const ending = ({ command, exit_code, error, note }: Attempt): string =>
    `${markdownCode(command)}: ${markdownText(error ?? `exit code ${exit_code}`)}${note ? ` (${markdownText(note)})` : ''}`;
  const {
    branch,
    last_good_commit: good,
    verdict_pointer: verdict,
    failed_attempts: failures,
  } = handoff;
  const parts = [
    '## Hand-off',
    markdownText(handoff.summary),
    ...handoff.figures.map(markdownText),
    `**Next action:** ${markdownText(handoff.next_action)}`,
    `Branch: ${branch ? markdownCode(branch) : 'none'}. Last good commit: ${good ?? 'none known'}. Verdict on tree ${verdict.tree?.slice(0, 12)}: ${markdownCode(verdict.report)}.`,
    ...section('Behaviour changes', handoff.behaviour_changes.map(markdownText)),
    ...section('API changes', handoff.api_changes.map(markdownText)),
    ...section('Open risks', handoff.open_risks.map(markdownText)),
    ...section('Assumptions', handoff.assumptions.map(markdownText)),
    ...section('Changed files', handoff.changed_files.map(markdownCode)),
    ...section('Commands run', unique(handoff.commands_run.map(ending))),
    '### Failed attempts',
    ...(failures.length > 0
      ? failures.flatMap((attempt) => [
          ending(attempt),
          ...(attempt.output ? [markdownBlock(attempt.output, 'text')] : []),
        ])
      : ['None.']),
  ];
  return `${parts.join('\n\n')}\n`;
}
