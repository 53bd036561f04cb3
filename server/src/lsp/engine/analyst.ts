import { findReports } from '../../evidence/report-files';
import { CHECK_TITLES, type CheckName } from '../../findings/catalogue';
import type { Gate } from '../../gate/gate';
import type { CheckOptions, CommitOutcome, Judgement } from '../../gate/judgement';
import { packageFolders } from '../../git/packages';
import { loadPolicy } from '../../policy/policy';
import { GateError } from '../../support/errors';
import type { Analysis, Pass, Problem, Run } from './messages';
import { savedFiles } from './saved-files';

interface Attempt {
  judgement?: Judgement;
  problems: Problem[];
  witnesses: boolean;
  /** Where its reports are looked for, as JSON. */
  search?: string;
}

// No command has a record for text that was saved a moment ago, and saying so helps nobody.
const ON_SAVE = (Object.keys(CHECK_TITLES) as CheckName[]).filter((name) => name !== 'commands');

/** Judges one repository's index and saved files, and keeps the last judgement of each. */
export class Analyst {
  private staged?: Attempt;
  private saved?: Attempt;

  constructor(readonly gate: Gate) {}

  async analyse(pass: Pass, checkpoint: () => void): Promise<Analysis> {
    const options = { witnesses: pass.witnesses, checkpoint };
    if (!this.staged || pass.staged || (pass.witnesses && lacksWitnesses(this.staged)))
      this.staged = await this.attempt(options);
    if (!this.saved || pass.saved || (pass.witnesses && lacksWitnesses(this.saved)))
      this.saved = await this.attempt({ ...options, target: 'worktree', only: ON_SAVE });
    checkpoint();

    const { staged, saved } = this;
    const { repository } = this.gate;
    // A fault in a saved policy file is marked at once, but where both are faulty, one mark will do.
    const isNew = ({ message, place }: Problem): boolean =>
      !saved.problems.some((other) =>
        place ? other.place?.path === place.path : other.message === message,
      );
    const problems = [...saved.problems, ...staged.problems.filter(isNew)];
    const { judgement } = staged;
    return {
      staged: judgement && {
        report: judgement.report,
        checks: judgement.checks,
        commands: judgement.commands,
        fixes: judgement.fixes,
        task: judgement.task,
        // A merge is a commit to make even where it adds nothing to its parents.
        isEmpty: judgement.change.files.length === 0 && judgement.change.parents.length === 1,
      },
      refusal: judgement ? undefined : staged.problems[0],
      problems,
      files: savedFiles(repository.root, judgement, saved.judgement, problems),
      lacksWitnesses: lacksWitnesses(staged) || lacksWitnesses(saved),
    };
  }

  async run(
    { rerun, message }: Run,
    controls: Pick<CheckOptions, 'signal' | 'checkpoint' | 'onProgress'>,
  ): Promise<Pick<CommitOutcome, 'commit'>> {
    if (message !== undefined)
      return { commit: (await this.gate.commit({ ...controls, message })).commit };
    await this.gate.check({ ...controls, run: true, rerun });
    return {};
  }

  /** Looks where the last judgements looked. With nothing changed, no report matters. */
  async reportStamp(): Promise<string> {
    const searches = [this.staged, this.saved].flatMap((attempt) => {
      if (!attempt?.judgement?.change.files.length) return [];
      const { target } = attempt.judgement.change;
      return (attempt.search ??= JSON.stringify([
        packageFolders(target),
        loadPolicy(target).config.coverage.reports,
      ]));
    });
    const found = [...new Set(searches)].map((search) =>
      findReports(this.gate.repository.root, ...(JSON.parse(search) as [string[], string[]])),
    );
    return (await Promise.all(found))
      .flat()
      .map(({ file, size, modified }) => `${file} ${size} ${modified}`)
      .join('\n');
  }

  private async attempt(options: CheckOptions & { witnesses: boolean }): Promise<Attempt> {
    options.checkpoint?.();
    const { witnesses } = options;
    try {
      const judgement = await this.gate.check(options);
      const errors = judgement.checks.flatMap((check) => check.error ?? []);
      const problems = [...new Map(errors.map((error) => [error.message, error])).values()];
      return { judgement, problems, witnesses };
    } catch (error) {
      if (!(error instanceof GateError)) throw error;
      return { problems: [{ message: error.message, place: error.place }], witnesses };
    }
  }
}

const lacksWitnesses = ({ judgement, witnesses }: Attempt): boolean =>
  !witnesses && !!judgement?.report.findings.some(({ code }) => code === 'fence.breaking');
