import { apiFacts, checkFences } from '../checks/fences';
import { type Declaration, declarationsAmong } from '../checks/fences/declarations';
import { againstEveryParent } from '../checks/whole-change';
import type { Fact } from '../findings/finding';
import type { Report } from '../findings/report';
import { pathsChangedBy } from '../git/steps';
import { analyseApi } from '../languages/analyse-api';
import { loadPolicy } from '../policy/policy';
import { Sides } from '../workspace/sides';
import type { Case } from './case';
import { type Grounds, keptResult, lastingCache } from './kept-results';
import { releaseFinder, tagsStamp } from './releases';

interface Fenced {
  facts: Fact[];
  bumps?: Report['bumps'];
}

/** Compares the public signatures of the base and the target. */
export async function judgeFences(subject: Case, checkpoint: () => void): Promise<Fenced> {
  const { repository, change, options } = subject;
  const declarations = await declarationsAmong(change.messages, (commit) =>
    pathsChangedBy(repository, commit),
  );
  return keptResult(
    subject,
    options.fixes ? 'fences-with-fixes' : 'fences',
    async () => [
      declarations,
      options.witnesses ?? true,
      options.callers ?? true,
      await tagsStamp(subject),
    ],
    (grounds) => compareApis(subject, declarations, grounds, checkpoint),
  );
}

async function compareApis(
  subject: Case,
  declarations: Declaration[],
  grounds: Grounds,
  checkpoint: () => void,
): Promise<Fenced> {
  const { repository, change, policy, options } = subject;
  const cache = lastingCache(subject);
  const lastRelease = releaseFinder(subject, async (comparison, only) => {
    const { fences } = (options.policy ?? loadPolicy(change.base)).config;
    const analysis = await analyseApi({
      comparison,
      entries: { base: fences, target: policy.config.fences },
      witnesses: false,
      fixes: false,
      callers: false,
      only,
      cache,
      checkpoint,
    });
    grounds.answers.push(...(analysis?.onDisk ?? []));
    return apiFacts(new Sides(comparison), analysis);
  });
  let bumps: Report['bumps'] | undefined;
  const facts = await againstEveryParent(change, async (comparison) => {
    const before = options.policy ?? loadPolicy(comparison.base);
    const entries = { base: before.config.fences, target: policy.config.fences };
    const analysis = await analyseApi({
      comparison,
      entries,
      witnesses: options.witnesses ?? true,
      fixes: options.fixes ?? false,
      callers: options.callers,
      cache,
      ignored(paths) {
        grounds.isFleeting ||= paths.length > 0;
        return repository.ignored(paths);
      },
      checkpoint,
    });
    grounds.answers.push(...(analysis?.onDisk ?? []));
    const result = await checkFences({ comparison, entries, analysis, declarations, lastRelease });
    bumps ??= result.bumps;
    return result.facts;
  });
  return { facts, bumps };
}
