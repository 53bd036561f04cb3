import { parseRow } from '../evidence/override-log';
import type { CheckName } from '../findings/catalogue';
import type { Finding } from '../findings/finding';
import { blocks } from '../findings/report';
import type { Gate } from '../gate/gate';
import { failureOf } from '../gate/judgement';
import type { Change } from '../git/change';
import { splitNul } from '../git/command';
import type { Repository } from '../git/repository';
import { findBase } from '../git/select-change';
import type { Policy } from '../policy/policy';
import type { Rule } from '../policy/rules';
import { POLICY_FILES } from '../policy/schemas';
import { Cancelled, GateError, messageOf } from '../support/errors';
import { unique } from '../support/maps';
import { compareText, splitLines } from '../support/text';

export interface AuditOptions {
  last?: number;
  since?: string;
  signal?: AbortSignal;
  checkpoint?: () => void;
  /** Before each commit. */
  onProgress?: (done: number, total: number, subject: string) => void;
}

export interface AuditedCommit {
  commit: string;
  subject: string;
  /** YYYY-MM-DD */
  date: string;
  passed: boolean;
  findings: Finding[];
  /** Why it could not be judged, wholly or in part. */
  error?: string;
}

export interface Audit {
  schema_version: 1;
  /** Newest first. */
  commits: AuditedCommit[];
  /** The most overridden first. */
  codes: { code: string; commits: number; overrides: number }[];
  rules: {
    name: string;
    commits: number;
    /** The newest commit that broke it. */
    last_fired: string | null;
    /** False where it asks about a test run or a task, which history does not hold. */
    judged: boolean;
    owner: string | null;
    origin: string | null;
    retire_when: string | null;
  }[];
}

const DEFAULT_COUNT = 50;
const BATCH = 50;
const IN_HISTORY: CheckName[] = ['fences', 'tests', 'scope', 'rules', 'policy'];

const isInHistory = ({ check }: Rule): boolean =>
  !['tests_pass', 'state_file_fresh', 'no_open_blockers'].includes(check);

/** What today's policy says of the last commits. Checks nothing out, and runs nothing. */
export async function audit(gate: Gate, options: AuditOptions = {}): Promise<Audit> {
  const { config, rules } = await gate.policy();
  const policy = { config, rules: rules.filter(isInHistory), errors: [] };
  const { commits, overridden } = await replay(gate, policy, IN_HISTORY, options);
  const commitsWith = (holds: (finding: Finding) => boolean): AuditedCommit[] =>
    commits.filter(({ findings }) => findings.some(holds));
  const found = commits.flatMap(({ findings }) => findings.map(({ code }) => code));
  return {
    schema_version: 1,
    commits,
    codes: unique([...found, ...overridden])
      .map((code) => ({
        code,
        commits: commitsWith((finding) => finding.code === code).length,
        overrides: overridden.filter((other) => other === code).length,
      }))
      .sort(
        (a, b) => b.overrides - a.overrides || b.commits - a.commits || compareText(a.code, b.code),
      ),
    rules: rules.map((rule) => {
      const fired = commitsWith((finding) => finding.rule === rule.name);
      return {
        name: rule.name,
        commits: fired.length,
        last_fired: fired[0]?.commit ?? null,
        judged: isInHistory(rule),
        owner: rule.owner ?? null,
        origin: rule.origin ?? null,
        retire_when: rule.retireWhen ?? null,
      };
    }),
  };
}

/** `overridden` has a code for each override that the commits add. */
export async function replay(
  gate: Gate,
  policy: Policy,
  only: CheckName[],
  { signal, checkpoint, onProgress, ...range }: AuditOptions,
): Promise<{ commits: AuditedCommit[]; overridden: string[] }> {
  const history = await firstParents(gate.repository, range);
  const commits: AuditedCommit[] = [];
  const overridden: string[] = [];
  // What is known of one commit then serves as the next one's base.
  const oldestFirst = history.toReversed();
  for (const { parent, ...about } of oldestFirst) {
    onProgress?.(commits.length, history.length, about.subject);
    if (commits.length % BATCH === 0)
      await foresee(gate, oldestFirst.slice(commits.length, commits.length + BATCH));
    try {
      if (!parent && (await hasHiddenParent(gate.repository, about.commit)))
        throw new GateError('This shallow clone lacks its parent. Run `git fetch --unshallow`.');
      const range = { base: parent ?? null, tip: about.commit };
      const judgement = await gate.check({ ...range, policy, only, signal, checkpoint });
      const findings = judgement.report.findings.filter(
        ({ code, path }) => !/^rule\.(expired|idle)$/.test(code) && path !== POLICY_FILES.contract,
      );
      const error = failureOf(judgement)?.message;
      commits.push({ ...about, passed: !error && !findings.some(blocks), findings, error });
      overridden.push(...overriddenIn(judgement.change));
    } catch (error) {
      if (error instanceof Cancelled) throw error;
      commits.push({ ...about, passed: false, findings: [], error: messageOf(error) });
    }
  }
  return { commits: commits.reverse(), overridden };
}

/** Only saves time, so a commit that cannot be read is left to fail in its own row. */
async function foresee(
  { repository, comparisons }: Gate,
  batch: { commit: string }[],
): Promise<void> {
  try {
    await comparisons.foresee(
      await repository.log('--no-walk', ...batch.map(({ commit }) => commit)),
    );
  } catch (error) {
    if (!(error instanceof GateError)) throw error;
  }
}

async function firstParents(
  repository: Repository,
  { last, since }: AuditOptions,
): Promise<(Pick<AuditedCommit, 'commit' | 'subject' | 'date'> & { parent?: string })[]> {
  const start = since === undefined ? undefined : await findBase(repository, since);
  if (since !== undefined && !start)
    throw new GateError(`"${since}" is not a commit here. Check its spelling, or fetch it.`);
  const log = await repository.git.run([
    ...['log', '-z', '--first-parent', '--ignore-missing', '--no-show-signature'],
    ...['--encoding=UTF-8', '--format=%H%n%P%n%cs%n%s'],
    ...[start ? `^${start.id}` : `--max-count=${last ?? DEFAULT_COUNT}`, 'HEAD', '--'],
  ]);
  return splitNul(log).map((row) => {
    const [commit = '', parents = '', date = '', subject = ''] = row.split('\n');
    return { commit, subject, date, parent: parents.split(' ')[0] || undefined };
  });
}

const hasHiddenParent = async ({ git }: Repository, commit: string): Promise<boolean> =>
  /^tree \w+\nparent /.test(await git.run(['cat-file', 'commit', commit]));

function overriddenIn({ files, target }: Change): string[] {
  const log = files.find(({ path }) => path === POLICY_FILES.overrides);
  const rows = splitLines((log && target.read(log.path)) ?? '');
  return (log?.changedLines() ?? []).flatMap((line) => parseRow(rows[line - 1]!)?.code ?? []);
}
