import type { Code } from '../../findings/catalogue';
import type { Fact } from '../../findings/finding';
import { fingerprintOf } from '../../git/change';
import type { ApiAnalysis, ApiRequest, Observation } from '../../languages/api';
import type { FenceEntry } from '../../policy/schemas';
import { globMatcher } from '../../support/globs';
import { unique } from '../../support/maps';
import { listSome } from '../../support/text';
import type { Package } from '../../workspace/packages';
import { placeOfText } from '../../workspace/places';
import { Sides } from '../../workspace/sides';
import { type ApiFact, factsOf } from './changes';
import type { Declaration } from './declarations';
import { manifestChanges } from './manifest';
import { nextRelease, type NextRelease } from './next-release';
import { againstReleases, type LastRelease } from './released';

export interface FenceInput extends Pick<ApiRequest, 'comparison' | 'entries'> {
  /** Undefined where the change holds nothing that could touch an API. */
  analysis: ApiAnalysis | undefined;
  declarations: Declaration[];
  /** Asked only of a package that the change breaks. */
  lastRelease: (owner: Package) => Promise<LastRelease | undefined>;
}

/** What a comparison does to the exports and the manifests. */
export const apiFacts = (sides: Sides, analysis?: ApiAnalysis): ApiFact[] =>
  analysis ? [...factsOf(analysis.changes, analysis.staleCallers), ...manifestChanges(sides)] : [];

/** Turns what a change does to signatures into findings, and into the release that it needs. */
export async function checkFences({
  comparison,
  entries,
  analysis,
  declarations,
  lastRelease,
}: FenceInput): Promise<NextRelease> {
  if (!analysis) return { facts: [], bumps: [] };
  const sides = new Sides(comparison);
  const { staleCallers, unchecked, syntaxErrors, unstagedImports, missingImports } = analysis;
  const changes = await againstReleases(sides, apiFacts(sides, analysis), lastRelease);
  const { facts, bumps } = nextRelease(sides, changes, declarations);
  const coded = (code: Code, observations: Observation[]): Fact[] =>
    observations.map((observation) => ({ code, ...observation }));
  const stale = staleCallers.map(({ observation }) => observation);
  // A finding of its own, so that overriding the others cannot pass what was never checked.
  if (unchecked.length > 0)
    stale.push({
      detail: `The search for stale callers stopped early, before ${listSome(unchecked)}. Mend those reported, and check again.`,
      identity: fingerprintOf(sides.files),
    });
  const inPackage = (fact: Fact): Fact => {
    const name = fact.package ?? (fact.path && sides.target.packages.owning(fact.path)?.name);
    return name ? { ...fact, package: name } : fact;
  };
  return {
    facts: [
      ...unmappedEntries(sides, entries.target),
      ...coded('source.unparsable', syntaxErrors),
      ...coded('source.unstaged_import', unstagedImports),
      ...coded('source.missing_import', missingImports),
      ...facts,
      ...coded('fence.stale_caller', stale),
    ].map(inPackage),
    bumps,
  };
}

function unmappedEntries({ files, target }: Sides, policy: FenceEntry[]): Fact[] {
  const firstChanged = new Map<Package, string>();
  for (const { path } of files.toReversed()) {
    const owner = target.hasSignatures(path) ? target.packages.owning(path) : undefined;
    if (owner?.isPublished) firstChanged.set(owner, path);
  }
  // Naming any of the package's source under `fences` is the remedy, so it ends the warning.
  const isNamed = globMatcher(policy.flatMap((entry) => entry.files));
  return [...firstChanged].flatMap(([owner, changed]): Fact[] => {
    const built = unique(target.entryPoints.of(owner).unmapped.values());
    const isRemedy = (path: string): boolean =>
      isNamed(path) && target.packages.owning(path) === owner;
    if (built.length === 0 || (policy.length > 0 && target.files().some(isRemedy))) return [];
    return [
      {
        code: 'fence.entry_unmapped',
        detail: `${listSome(built)} cannot be traced to source, so what ${built.length > 1 ? 'they export' : 'it exports'} is not fenced. Name the entry point's source under "fences" in .gatepost/config.json, in the form ${JSON.stringify({ files: [changed] })}.`,
        ...placeOfText(target, owner.path, [JSON.stringify(built[0])]),
        identity: built.join(' '),
      },
    ];
  });
}
