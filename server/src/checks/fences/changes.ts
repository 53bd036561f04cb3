import type { Code } from '../../findings/catalogue';
import type { Fact, Place } from '../../findings/finding';
import type { ApiChange, Observation, StaleCaller } from '../../languages/api';
import { BREAKING, COMPATIBLE, type Level, RISKY } from '../../languages/levels';
import { append, unique } from '../../support/maps';
import { compareText } from '../../support/text';
import type { Package } from '../../workspace/packages';

const STRICTNESS = { internal: 0, public: 1, frozen: 2 };
const MOST_RELATED = 20;

/** A fact about an export, and by package.json how much it hurts that package's users. */
export interface ApiFact {
  fact: Fact;
  packages: Map<string, Level>;
  /** What it is about, named alike in every comparison with the same target. */
  place: string;
  /** The names of the exports that show it. */
  exports: string[];
  hides?: ApiChange['hides'];
  /** A package that it breaks, and whose last release was not found. */
  untagged?: Package;
}

function codeOf({ fence, level }: ApiChange): Code {
  if (fence !== 'public') return `fence.${fence}`;
  if (level === BREAKING) return 'fence.breaking';
  return level === RISKY ? 'fence.risky' : 'fence.compatible';
}

/** One fact for each edit, however many exports, entry points and packages it reaches. */
export function factsOf(changes: ApiChange[], staleCallers: StaleCaller[]): ApiFact[] {
  const edits = new Map<string, ApiChange[]>();
  for (const change of changes)
    if (change.fence !== 'internal' || change.level === BREAKING)
      append(edits, `${change.declaration} ${change.member}`, change);
  const callers = new Map<string, Observation[]>();
  for (const { declarations, observation } of staleCallers)
    for (const declaration of unique(declarations)) append(callers, declaration, observation);

  return [...edits].map(([place, group]) => {
    group.sort((a, b) => STRICTNESS[b.fence] - STRICTNESS[a.fence] || b.level - a.level);
    const [worst] = group as [ApiChange];
    const packages = new Map<string, Level>();
    for (const [path, level] of group.flatMap((change) => [...change.packages]))
      packages.set(path, Math.max(level, packages.get(path) ?? COMPATIBLE));

    const fact: Fact = { code: codeOf(worst), ...worst.observation };
    const alike = group.filter((change) => codeOf(change) === fact.code);
    const reaches = unique(alike.flatMap(({ observation }) => observation.reaches ?? []));
    if (reaches.length > 0) fact.reaches = reaches.sort(compareText);
    else delete fact.reaches;
    const isNewExport = fact.code === 'fence.compatible' && worst.member.startsWith('export ');
    const uses = isNewExport ? undefined : callers.get(worst.declaration);
    if (uses) fact.related = uses.slice(0, MOST_RELATED).map(asRelated);
    const exports = unique(group.flatMap((change) => change.exports));
    return { fact, packages, place, exports, hides: worst.hides };
  });
}

const asRelated = ({
  path,
  line,
  end_line,
  column,
  end_column,
}: Observation): Place & { note: string } => ({
  path: path!,
  line,
  end_line,
  column,
  end_column,
  note: 'This use no longer compiles.',
});
