import path from 'node:path';
import type { Change } from '../git/change';
import { packageFolders } from '../workspace/manifests';
import type { Repository } from '../git/repository';
import { hasUnwatchedFiles, identify, type TreeContent } from '../git/working-tree';
import { BOOKKEEPING } from '../policy/schemas';
import { Cancelled } from '../support/errors';
import { execute, type Execution } from '../sandbox/execute';
import type { FeedbackLog, FeedbackRecord } from '../evidence/feedback-log';
import { LastFailure } from '../evidence/last-failure';
import { redact } from '../support/redact';
import { clearAbandonedScratch, Scratch } from '../sandbox/scratch';
import { commandText } from '../support/shell-words';

export type ProgressEvent =
  | { kind: 'started'; name: string; command: string }
  /** Whole lines of a command's output, with secrets redacted. */
  | { kind: 'output'; name: string; text: string }
  /** One more test file has finished. `text` says so in words: "3 of 12 test files finished". */
  | { kind: 'files'; name: string; done: number; total?: number; text: string };

export interface Job extends Pick<Execution, 'command' | 'timeoutSeconds' | 'env'> {
  name: string;
  /** From the repository root. */
  folder: string;
  /** How the log names it, where the real arguments hold paths that differ from run to run. */
  recordedAs?: Execution['command'];
}

export interface RunContext {
  repository: Repository;
  log: FeedbackLog;
  change: Change;
  content: TreeContent;
  carry: string[];
  taskId?: string;
  signal?: AbortSignal;
  onProgress?: (event: ProgressEvent) => void;
}

/** Runs commands on exactly the target: in place where the working tree equals it, else in a copy. */
export class TargetRunner {
  private scratch?: Scratch;
  private worktreeHasDiffered = false;

  constructor(private readonly context: RunContext) {
    clearAbandonedScratch(context.repository);
  }

  /** `root` is where it ran, and lasts until `dispose`. */
  async run(job: Job): Promise<{ record: FeedbackRecord; root: string }> {
    const { repository, log, change, content, taskId, signal, onProgress } = this.context;
    if (signal?.aborted) throw new Cancelled();
    if (!this.scratch && change.tree && !(await this.canRunInPlace())) {
      this.scratch = new Scratch(repository);
      await this.scratch.fill(change.tree, packageFolders(change.target), this.context.carry);
    }

    const { name, recordedAs: command = job.command } = job;
    const root = this.scratch?.root ?? repository.root;
    onProgress?.({ kind: 'started', name, command: redact(commandText(command)) });
    const outcome = await execute({
      ...job,
      cwd: path.join(root, job.folder),
      signal,
      onOutput: (text) => onProgress?.({ kind: 'output', name, text }),
    });
    // A cancelled run says nothing about the content, and must not hide an earlier result.
    const isValid =
      !signal?.aborted && (this.scratch !== undefined || (await this.worktreeIsTarget()));
    const record = await log.append(outcome, {
      command,
      cwd: job.folder || '.',
      content: isValid ? content : undefined,
      taskId,
      absentPaths: outcome.exitCode === 0 ? undefined : this.scratch?.absent.slice(0, 20),
    });
    if (signal?.aborted) throw new Cancelled();
    if (isValid) new LastFailure(repository.evidenceDir).note(name, record);
    // The working tree moved under the command. A copy cannot, so the second attempt is the last.
    return isValid || !change.tree ? { record, root } : this.run(job);
  }

  dispose(): void {
    this.scratch?.dispose();
  }

  private async canRunInPlace(): Promise<boolean> {
    if (this.worktreeHasDiffered) return false;
    return (await this.worktreeIsTarget()) && !(await hasUnwatchedFiles(this.context.repository));
  }

  private async worktreeIsTarget(): Promise<boolean> {
    const { repository, content } = this.context;
    const isSame =
      (await identify(repository, undefined, BOOKKEEPING)).contentId === content.contentId;
    this.worktreeHasDiffered ||= !isSame;
    return isSame;
  }
}
