import { join } from 'node:path';
import { readSmallFile, toContent } from '../git/blobs';
import { findReports } from '../reports/report-files';
import { CHECK_TITLES, type CheckName } from '../findings/catalogue';
import { isBreak } from '../findings/report';
import type { Gate } from '../gate/gate';
import type { CheckOptions, Judgement } from '../gate/judgement';
import { packageFolders } from '../workspace/manifests';
import { requiredCommands } from '../policy/least-privilege';
import { loadPolicy } from '../policy/policy';
import { GateError } from '../support/errors';
import { redact } from '../support/redact';
import type { Analysis, Order, Problem, Staged } from './analysis';
import { LastCoverage } from './last-coverage';
import { madeUpBreak } from './rehearsal';
import { savedFiles, textIn } from './saved-files';

interface Attempt {
  judgement?: Judgement;
  /** Why there is no judgement. */
  refusal?: Problem;
  /** Where its reports are looked for, as JSON. */
  search?: string;
}

const FOR_SAVED = (Object.keys(CHECK_TITLES) as CheckName[]).filter((name) => name !== 'mutation');
// Nothing has run on text that was saved a moment ago, so the last results are carried along until
// the next pass.
const ON_SAVE: CheckName[] = ['fences', 'tests', 'scope', 'rules', 'policy'];

/** Judges one repository's index and saved files. */
export class Analyst {
  /** `measured` is the latest full look at the saved files. */
  private last?: { staged: Attempt; measured: Attempt };
  private readonly savedSince = new Set<string>();
  private readonly lastCoverage = new LastCoverage();

  constructor(readonly gate: Gate) {}

  async analyse({ pass, subject, paths }: Order, checkpoint: () => void): Promise<Analysis> {
    const isThorough = pass === 'thorough';
    const options = { ...subject, witnesses: isThorough, fixes: isThorough, checkpoint };
    for (const path of paths) this.savedSince.add(path);
    const kept = pass === 'save' ? this.last : undefined;
    const staged = kept?.staged ?? (await this.attempt(options));
    const saved = kept
      ? await this.afterSave(kept.measured, options)
      : await this.attempt({ ...options, target: 'worktree', only: FOR_SAVED });
    const measured = kept?.measured ?? saved;
    checkpoint();
    this.last = { staged, measured };
    if (!kept) this.savedSince.clear();

    const { judgement, refusal } = staged;
    const problems = distinct([
      ...problemsOf(saved),
      ...problemsOf(measured, 'coverage'),
      ...problemsOf(staged).map((problem) => ({ ...problem, isOnlyStaged: true })),
    ]);
    const judgements = {
      staged: judgement,
      saved: saved.judgement,
      measured: measured.judgement,
      stagedLines: this.lastCoverage.linesFor(judgement),
    };
    const hasBreak = [staged, saved].some(isBreaking);
    return {
      subject,
      staged: judgement && plain(judgement),
      refusal,
      problems,
      files: savedFiles(this.gate.root, judgements, problems),
      hasBreak,
      isFinal: pass === 'thorough' || (pass === 'all' && !hasBreak),
    };
  }

  /** Judges a made-up break of an open file, so that the first real one finds the compiler warm. */
  async rehearse(path: string, checkpoint: () => void): Promise<void> {
    const since = this.last?.measured.judgement?.change;
    const text = since && madeUpBreak(since.target, path);
    if (!text) return;
    const edits = { since, files: new Map([[path, Buffer.from(text)]]) };
    await this.attempt({ edits, only: ['fences'], witnesses: false, callers: false, checkpoint });
  }

  /** Looks where the last judgements looked. With nothing changed, no report matters. */
  async reportStamp(): Promise<string> {
    const searches = Object.values(this.last ?? {}).flatMap((attempt) => {
      if (!attempt.judgement?.change.files.length) return [];
      const { target } = attempt.judgement.change;
      return (attempt.search ??= JSON.stringify([
        packageFolders(target),
        loadPolicy(target).config.coverage.reports,
      ]));
    });
    const found = [...new Set(searches)].map((search) =>
      findReports(this.gate.root, ...(JSON.parse(search) as [string[], string[]])),
    );
    return (await Promise.all(found))
      .flat()
      .map(({ file, size, modified }) => `${file} ${size} ${modified}`)
      .join('\n');
  }

  /** Reads only the files that the editor saved or opened. The next pass looks at everything. */
  private async afterSave(measured: Attempt, options: CheckOptions): Promise<Attempt> {
    const since = measured.judgement?.change;
    const files = new Map<string, Buffer>();
    for (const path of this.savedSince) {
      const bytes = readSmallFile(join(this.gate.root, path));
      if (bytes) files.set(path, bytes);
    }
    const edits = since && files.size === this.savedSince.size ? { since, files } : undefined;
    const isAsJudged = ([path, bytes]: [string, Buffer]): boolean =>
      toContent(bytes, path).text === textIn(since?.target, path);
    if (edits && [...files].every(isAsJudged)) return measured;
    return this.attempt({ ...options, target: 'worktree', only: ON_SAVE, callers: false, edits });
  }

  private async attempt(options: CheckOptions): Promise<Attempt> {
    options.checkpoint?.();
    try {
      return { judgement: await this.gate.check(options) };
    } catch (error) {
      if (!(error instanceof GateError)) throw error;
      return { refusal: { message: error.message, place: error.place } };
    }
  }
}

function plain(judgement: Judgement): Staged {
  const { report, state, checks, commands, lastFailure, fixes, task, change } = judgement;
  return {
    ...{ report, state, checks, commands, lastFailure, fixes, task },
    // A merge is a commit to make even where it adds nothing to its parents.
    isEmpty: change.files.length === 0 && change.parents.length === 1,
    required: requiredCommands(loadPolicy(change.target)).map(({ name }) => redact(name)),
    files: change.files.map(({ status, path, oldPath }) => ({ status, path, oldPath })),
  };
}

function problemsOf({ judgement, refusal }: Attempt, check?: CheckName): Problem[] {
  const checks = judgement?.checks.filter(({ name }) => name === (check ?? name));
  return checks?.flatMap(({ error }) => error ?? []) ?? (refusal && !check ? [refusal] : []);
}

/** A file that is faulty both as saved and as staged gets the first mark only. */
function distinct(problems: Problem[]): Problem[] {
  const key = ({ place, message }: Problem): string => place?.path ?? message;
  return problems.filter(
    (problem, at) => problems.findIndex((p) => key(p) === key(problem)) === at,
  );
}

const isBreaking = ({ judgement }: Attempt): boolean => !!judgement?.report.findings.some(isBreak);
