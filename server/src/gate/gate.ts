import type { FeedbackRecord } from '../evidence/feedback-log';
import { Comparisons } from '../git/comparisons';
import { editedChange } from '../git/edited-change';
import { Repository } from '../git/repository';
import { selectChange } from '../git/select-change';
import { stoppedStep } from '../git/sequencer';
import { loadPolicy, type Policy } from '../policy/policy';
import { GateError } from '../support/errors';
import { assertWritable } from '../support/files';
import { commitTree } from './commit';
import { Evidence } from './evidence';
import { judge } from './judge';
import {
  type CheckOptions,
  type CommitOptions,
  type CommitOutcome,
  failureOf,
  type Judgement,
} from './judgement';
import { keepVerdict } from './kept-verdicts';
import { type OverrideOptions, type OverrideOutcome, signOverride } from './override';
import { policyInForce } from './policy';
import { recordedRun } from './recorded-run';

/** The one object that the CLI, the language server and MCP call. Keep it: it holds the caches. */
export class Gate {
  readonly comparisons: Comparisons;

  private constructor(readonly repository: Repository) {
    this.comparisons = new Comparisons(repository);
  }

  static async open(folder: string): Promise<Gate> {
    return new Gate(await Repository.open(folder));
  }

  /** Rejects with a `GateError` when there is no change to judge, such as with unmerged paths. */
  async check(options: CheckOptions = {}): Promise<Judgement> {
    const { repository, comparisons } = this;
    const change =
      (options.edits && editedChange(repository.blobs, options.edits)) ??
      (await selectChange(repository, comparisons, options));
    const policy =
      options.policy ?? (await policyInForce({ repository, comparisons, change, options }));
    const evidence = new Evidence(repository, comparisons, change, policy, options);
    const judged = (): Promise<Judgement> =>
      judge({ repository, comparisons, change, policy, evidence, options });
    const mustRun =
      (options.run || options.mutate) && !change.isEmpty && policy.errors.length === 0;
    const judgement = await (mustRun ? evidence.runWhile(judged) : judged());
    if (options.keep) keepVerdict(repository, judgement);
    return judgement;
  }

  get root(): string {
    return this.repository.root;
  }

  /** The policy that is staged. Throws where it cannot be read. */
  async policy(): Promise<Policy> {
    const policy = loadPolicy(await this.comparisons.snapshot(await this.repository.indexTree()));
    if (policy.errors[0]) throw policy.errors[0];
    return policy;
  }

  /** Files whose saved content is not what is staged, untracked ones too. */
  async unstagedFiles(): Promise<string[]> {
    const { files } = await this.comparisons.withWorktree(await this.repository.indexTree());
    return files.map(({ path }) => path);
  }

  /** Runs the gate and, only if it passes, commits exactly the tree that passed. */
  async commit(options: CommitOptions): Promise<CommitOutcome> {
    if (options.message.trim() === '')
      throw new GateError('The commit message is empty. Write one.');
    const head = await this.repository.commit('HEAD');
    const step = await stoppedStep(this.repository);
    const judgement = await this.check({ ...options, run: true, keep: true });
    const { report, change } = judgement;
    if (!report.passed) return { judgement };
    if (change.isEmpty && change.parents.length === 1 && !options.amend)
      throw new GateError(
        'Nothing is staged, so there is nothing to commit. Stage changes with `git add`.',
      );
    return {
      judgement,
      commit: await commitTree(
        this.repository,
        { tree: report.tree!, head: head?.id, step },
        options,
      ),
    };
  }

  /** Runs a program on the working tree as it is, attached to this process's terminal, and records it. */
  async run(
    command: string[],
    options: { cwd: string; note?: string; signal?: AbortSignal },
  ): Promise<FeedbackRecord> {
    const { repository } = this;
    assertWritable(repository.evidenceDir);
    const { target } = await selectChange(repository, this.comparisons, { target: 'worktree' });
    return recordedRun(repository, loadPolicy(target), command, options);
  }

  /** Signs and stages an override. ssh-keygen may ask for a passphrase on this process's terminal. */
  async override(options: OverrideOptions): Promise<OverrideOutcome> {
    if (options.reason.trim() === '')
      throw new GateError('An override needs a reason. Give one with --reason.');
    const judgement = await this.check({ ...options, witnesses: false });
    const finding = judgement.report.findings.find(({ id }) => id === options.findingId);
    if (!finding)
      throw new GateError(
        failureOf(judgement)?.message ??
          `The change has no finding ${options.findingId}. Stage it, and take the id from \`gatepost check\`.`,
      );
    if (finding.overridden) throw new GateError(`The finding ${finding.id} is already overridden.`);
    return signOverride(this.repository, judgement, finding, options);
  }

  /** Stages the given paths, or everything. */
  stage(paths?: string[]): Promise<void> {
    return this.repository.stage(paths);
  }
}
