import { checkFences } from '../checks/fences';
import { blocks } from '../findings/report';
import { Comparisons } from '../git/comparisons';
import { Repository } from '../git/repository';
import { selectChange } from '../git/select-change';
import type { Snapshot } from '../git/snapshot';
import { readJson } from '../policy/read-json';
import { type Config, configSchema, POLICY_FILES } from '../policy/schemas';
import type { CheckOptions, Judgement } from './judgement';
import { verify } from './verify';

/** The one object that the CLI, the language server and MCP call. Keep it: it holds the caches. */
export class Gate {
  private readonly comparisons: Comparisons;

  private constructor(readonly repository: Repository) {
    this.comparisons = new Comparisons(repository);
  }

  static async open(folder: string): Promise<Gate> {
    return new Gate(await Repository.open(folder));
  }

  /** Rejects with a `GateError` when there is no change to judge, such as with unmerged paths. */
  async check(options: CheckOptions = {}): Promise<Judgement> {
    const change = await selectChange(this.repository, this.comparisons, options);
    const configOf = (snapshot: Snapshot): Config =>
      readJson(configSchema, snapshot.read(POLICY_FILES.config) ?? '', POLICY_FILES.config);
    const config = configOf(change.target);
    const { facts, bumps } = await checkFences({
      root: this.repository.root,
      comparison: change.parents[0]!,
      entries: { base: configOf(change.base).fences, target: config.fences },
      messages: change.messages,
      witnesses: options.witnesses ?? true,
      ignored: (paths) => this.repository.ignored(paths),
      checkpoint: options.checkpoint ?? (() => undefined),
    });
    const strict = options.strict ?? false;
    const { findings, fixes } = verify(facts, {
      severity: config.severity,
      strict,
      lifted: new Set(),
    });
    const passed = !findings.some(blocks);
    const base = change.baseCommit?.id ?? null;
    return {
      report: {
        schema_version: 1,
        passed,
        strict,
        task_id: null,
        base,
        tree: change.tree ?? null,
        findings,
        coverage: null,
        bumps,
      },
      checks: [{ name: 'fences', state: passed ? 'passed' : 'blocked' }],
      commands: [],
      fixes,
      change,
    };
  }
}
