import path from 'node:path';
import type { TestFailure } from '../findings/finding';
import type { Change } from '../git/change';
import { packageFolders } from '../workspace/manifests';
import type { Repository } from '../git/repository';
import { hasUnwatchedFiles, identify, type TreeContent } from '../git/working-tree';
import { BOOKKEEPING } from '../policy/schemas';
import { Cancelled } from '../support/errors';
import { execute, type Execution, type Outcome } from '../sandbox/execute';
import type { FeedbackLog, FeedbackRecord } from '../evidence/feedback-log';
import { LastFailure } from '../evidence/last-failure';
import { redact } from '../support/redact';
import { clearAbandonedScratch, Scratch } from '../sandbox/scratch';
import { plural } from '../support/text';

export type ProgressEvent =
  | { kind: 'started'; name: string; command: string }
  /** Whole lines of a command's output, with secrets redacted. */
  | { kind: 'output'; name: string; text: string }
  /** One more test file has finished. `text` says so in words: "3 of 12 test files finished". */
  | { kind: 'files'; name: string; done: number; total?: number; text: string };

export interface Job {
  name: string;
  /** From the repository root. */
  folder: string;
  /** As the log names it. */
  command: string;
  mustCopy?: boolean;
}

/** Where a job runs, and who listens. */
export interface Place extends Pick<Execution, 'signal' | 'onOutput' | 'onStart' | 'env'> {
  root: string;
  onFile: (done: number, total?: number) => void;
}

export interface RunContext {
  repository: Repository;
  log: FeedbackLog;
  change: Change;
  content: TreeContent;
  carry: string[];
  taskId?: string;
  /** Runs in a copy even where the working tree equals the target. */
  mustCopy?: boolean;
  signal?: AbortSignal;
  onStart?: () => void;
  onProgress?: (event: ProgressEvent) => void;
}

/** Runs commands on exactly the target: in place where the working tree equals it, else in a copy. */
export class TargetRunner {
  private scratch?: Scratch;
  private worktreeHasDiffered = false;

  constructor(private readonly context: RunContext) {
    clearAbandonedScratch(context.repository);
  }

  /** The checkout that commands run in. A copy lasts until `dispose`. */
  async root(mustCopy = this.context.mustCopy): Promise<string> {
    const { repository, change, carry } = this.context;
    if (!this.scratch && (mustCopy || (change.tree && !(await this.canRunInPlace())))) {
      this.scratch = new Scratch(repository);
      await this.scratch.fill(change.tree, packageFolders(change.target), carry);
    }
    return this.scratch?.root ?? repository.root;
  }

  /** Runs a shell line, and records it. */
  run(job: Job & { timeoutSeconds: number }): Promise<{ record: FeedbackRecord; root: string }> {
    return this.perform(job, async (place) => ({
      outcome: await execute({ ...job, ...place, cwd: path.join(place.root, job.folder) }),
    }));
  }

  /** Records `work` as one run. It is done again in a copy if the working tree changes under it. */
  async perform<Result extends { outcome: Outcome; failures?: TestFailure[] }>(
    job: Job,
    work: (place: Place) => Promise<Result>,
  ): Promise<{ record: FeedbackRecord; root: string; result: Result }> {
    const { repository, log, change, content, taskId, signal, onStart, onProgress } = this.context;
    if (signal?.aborted) throw new Cancelled();
    const { name, command } = job;
    const root = await this.root(job.mustCopy || undefined);
    onProgress?.({ kind: 'started', name, command: redact(command) });
    const result = await work({
      root,
      env: this.scratch?.environment(),
      signal,
      onStart,
      onOutput: (text) => onProgress?.({ kind: 'output', name, text }),
      onFile(done, total) {
        const count = total
          ? `${done} of ${plural(total, 'test file')}`
          : plural(done, 'test file');
        onProgress?.({ kind: 'files', name, done, total, text: `${count} finished` });
      },
    });
    const { outcome, failures } = result;
    // A cancelled run says nothing about the content, and must not hide an earlier result.
    const isValid =
      !signal?.aborted && (this.scratch !== undefined || (await this.worktreeIsTarget()));
    const record = await log.append(outcome, {
      command,
      cwd: job.folder || '.',
      content: isValid ? content : undefined,
      taskId,
      branch: await repository.branch(),
      absentPaths: outcome.exitCode === 0 ? undefined : this.scratch?.absent.slice(0, 20),
      failures: failures?.length ? failures : undefined,
    });
    if (signal?.aborted) throw new Cancelled();
    if (isValid) new LastFailure(repository.evidenceDir).note(name, record);
    // The working tree moved under the command. A copy cannot, so the second attempt is the last.
    return isValid || !change.tree ? { record, root, result } : this.perform(job, work);
  }

  dispose(): void {
    this.scratch?.dispose();
  }

  private async canRunInPlace(): Promise<boolean> {
    if (this.worktreeHasDiffered) return false;
    const [isTarget, hasUnwatched] = await Promise.all([
      this.worktreeIsTarget(),
      hasUnwatchedFiles(this.context.repository),
      // Loading it takes as long as git does to answer.
      import('execa'),
    ]);
    return isTarget && !hasUnwatched;
  }

  private async worktreeIsTarget(): Promise<boolean> {
    const { repository, content } = this.context;
    const isSame =
      (await identify(repository, undefined, BOOKKEEPING)).contentId === content.contentId;
    this.worktreeHasDiffered ||= !isSame;
    return isSame;
  }
}
