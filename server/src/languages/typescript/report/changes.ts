import type { Fact } from '../../../findings/finding';
import { compareText, listSome } from '../../../support/text';
import { BREAKING, COMPATIBLE, type Level, RISKY } from '../compare/difference';
import type { Export } from '../compare/exports';
import type { Pairing } from '../compare/pairing';
import type { Fence, Fencing } from '../fencing';
import { append, unique } from '../../../support/maps';
import { exportClaims, keptExports } from './export-changes';
import { typeClaims } from './type-changes';
import { addWitnesses, type Attempt } from './witnesses';
import { code } from './wording';

/** A finding about an export. It holds nothing of the program that it came from. */
export interface Claim {
  /** The declaration that it is about, and the member of it. */
  declaration: string;
  member: string;
  fence: Exclude<Fence, 'off'>;
  level: Level;
  /** By package.json, how much it hurts that package's users. */
  packages: Map<string, Level>;
  fact: Fact;
}

export interface Draft extends Claim {
  /** Caller code that may show the break, best first. */
  attempts?: () => Attempt[];
}

/** Exports that are fenced alike, and judged together. */
export interface Scope {
  fence: Claim['fence'];
  /** The package.json that they are published by, or lie under. */
  owner: string;
  exports: Export[];
}

export function codeOf(fence: Claim['fence'], level: Level): Fact['code'] {
  if (fence !== 'public') return `fence.${fence}`;
  return level === BREAKING
    ? 'fence.breaking'
    : level === RISKY
      ? 'fence.risky'
      : 'fence.compatible';
}

export function claimsOf(
  pairing: Pairing,
  exports: Export[],
  fencing: Fencing,
  withWitnesses: boolean,
): Claim[] {
  const { target } = pairing.both.sides;
  const scopes = new Map<string, Scope>();
  const add = (fence: Claim['fence'], record: Export, key = ''): void => {
    const { entry, before, after } = record.exposure;
    const owner = (entry?.owner ?? target.packages.owning((after ?? before)!))?.path ?? '';
    const id = `${fence} ${owner} ${key}`;
    if (!scopes.has(id)) scopes.set(id, { fence, owner, exports: [] });
    scopes.get(id)!.exports.push(record);
  };
  for (const record of exports) {
    const fence = fencing.of(record);
    if (fence === 'frozen') add(fence, record, record.name);
    // A frozen export of an entry point is public too: it decides the version bump.
    if (fence === 'public' || (fence === 'frozen' && record.exposure.entry)) add('public', record);
    else if (fence === 'internal') add(fence, record);
  }
  const kept = keptExports(exports);
  const drafts = [...scopes.values()].flatMap((scope) => [
    ...exportClaims(pairing, scope, kept),
    ...typeClaims(pairing, scope, fencing),
  ]);
  if (withWitnesses)
    addWitnesses(
      pairing.both,
      drafts.filter(({ fact }) => fact.code === 'fence.breaking'),
    );
  return drafts.map(({ declaration, member, fence, level, packages, fact }) => ({
    declaration,
    member,
    fence,
    level,
    packages,
    fact,
  }));
}

const STRICTNESS = { internal: 0, public: 1, frozen: 2 };

/** One finding for each edit, however many exports, entry points and packages it reaches. */
export function mergeClaims(claims: Claim[]): Claim[] {
  const fenced = new Set(
    claims
      .filter(({ fence }) => fence !== 'internal')
      .map(({ declaration, member }) => `${declaration} ${member}`),
  );
  const groups = new Map<string, Claim[]>();
  for (const claim of claims) {
    const key = `${claim.declaration} ${claim.member}`;
    if (claim.fence === 'internal' && (claim.level < BREAKING || fenced.has(key))) continue;
    append(groups, key, claim);
  }
  return [...groups.values()].flatMap((group) => {
    group.sort((a, b) => STRICTNESS[b.fence] - STRICTNESS[a.fence] || b.level - a.level);
    const packages = new Map<string, Level>();
    for (const [path, level] of group.flatMap((claim) => [...claim.packages]))
      packages.set(path, Math.max(level, packages.get(path) ?? COMPATIBLE));
    const [first] = group as [Claim];
    const alike = group.filter(({ fact }) => fact.code === first.fact.code);
    const reaches = unique(alike.flatMap(({ fact }) => fact.reaches ?? [])).sort(compareText);
    const fact = { ...first.fact };
    if (reaches.length > 0) {
      fact.reaches = reaches;
      fact.detail = `${fact.detail.slice(0, -1)} (it reaches ${listSome(reaches.map(code))}).`;
    } else delete fact.reaches;
    return [{ ...first, packages, fact }];
  });
}
