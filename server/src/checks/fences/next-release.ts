import parse from 'semver/functions/parse';
import type { Fact, Fix } from '../../findings/finding';
import type { VersionBump } from '../../findings/report';
import { BREAKING, type Level, NONE } from '../../languages/levels';
import { isManifest } from '../../support/file-kinds';
import { foldersAbove } from '../../support/files';
import { remember } from '../../support/maps';
import { compareText, digest } from '../../support/text';
import type { Package } from '../../workspace/packages';
import { folderOf, joinPath } from '../../workspace/paths';
import type { Sides } from '../../workspace/sides';
import type { ApiFact } from './changes';
import { type Declaration, declarationFor } from './declarations';

const PARTS = ['major', 'minor', 'patch'] as const;

export interface NextRelease {
  facts: Fact[];
  bumps: VersionBump[];
}

/** Softens the breaks that are declared, and says which release each package needs. */
export function nextRelease(
  sides: Sides,
  changes: ApiFact[],
  declarations: Declaration[],
): NextRelease {
  const { base, target } = sides;
  const ownerAt = (path: string): Package | undefined =>
    target.packages.at(folderOf(path)) ?? base.packages.at(folderOf(path));
  const declared = new Map<string, boolean>();
  const declaring = (path: string, fact: Fact): Declaration | undefined =>
    declarationFor(sides, declarations, ownerAt(path)?.name, fact.path);
  const isDeclared = (path: string, fact: Fact): boolean =>
    !!declaring(path, fact) || remember(declared, path, () => declaresBreak(sides, ownerAt(path)));

  const needs = new Map<string, Level>();
  for (const { path } of sides.files) {
    const owner =
      isManifest(path) || target.hasSignatures(path) ? target.packages.owning(path) : undefined;
    if (owner && target.entryPoints.of(owner).sources.size > 0) needs.set(owner.path, NONE);
  }
  const facts = changes.map(({ fact: plain, packages, untagged }): Fact => {
    // A private sibling's type may show in a published package, whose users are the ones it hurts.
    const [hurt] = [...packages].sort(([a, x], [b, y]) => y - x || compareText(a, b));
    const name = hurt && ownerAt(hurt[0])?.name;
    const fact = name ? { ...plain, package: name } : plain;
    for (const [path, level] of packages) needs.set(path, Math.max(level, needs.get(path) ?? NONE));
    if (fact.code !== 'fence.breaking') return fact;
    const undeclared = [...packages].filter(
      ([path, level]) => level === BREAKING && !isDeclared(path, fact),
    );
    const commit = hurt && declaring(hurt[0], fact)?.commit;
    if (undeclared.length === 0)
      return {
        ...fact,
        isAnnounced: true,
        detail: `${fact.detail} The break is declared${commit ? ` by commit ${commit.slice(0, 7)}` : ''}.`,
      };
    const fix = changesetFix(
      sides,
      fact,
      undeclared.map(([path]) => ownerAt(path)),
    );
    const missing = untagged?.version
      ? `No tag names version ${untagged.version}`
      : 'The package has no version';
    return {
      ...fact,
      ...(untagged && {
        detail: `${fact.detail} ${missing}, so the base stands in for the last release.`,
      }),
      ...(fix && { fixes: [...(fact.fixes ?? []), fix] }),
    };
  });

  const bumps = [...needs]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([path, level]) => {
      const owner = ownerAt(path);
      const wasPublished = base.packages.at(folderOf(path))?.isPublished;
      if (owner?.name === undefined || !(owner.isPublished || wasPublished)) return [];
      const bump = level === BREAKING ? 'major' : level === NONE ? 'none' : 'minor';
      return [{ package: owner.name, path, bump } as const];
    });
  return { facts, bumps };
}

/** The position of the first part that is not zero: raising it, or one before it, breaks. */
const breakingPart = (version?: string): number => {
  const parsed = parse(version);
  if (!parsed || parsed.major > 0) return 0;
  return parsed.minor > 0 ? 1 : 2;
};

function declaresBreak(sides: Sides, owner?: Package): boolean {
  const { target } = sides;
  if (!owner) return false;
  const { version } = sides.counterpartOf(owner, target) ?? owner;
  const [before, after] = [parse(version), parse(owner.version)];
  const raised = before && after && PARTS.find((part) => after[part] !== before[part]);
  if (raised && PARTS.indexOf(raised) <= breakingPart(version) && after[raised] > before[raised])
    return true;

  const folders = foldersAbove(owner.path).map((folder) => joinPath(folder, '.changeset'));
  const pending = target
    .files()
    .filter((path) => path.endsWith('.md') && folders.includes(folderOf(path)));
  target.snapshot.preload(pending);
  return pending.some((path) => {
    const [, header = ''] = /^\s*---\n([^]*?)\n\s*---/.exec(target.snapshot.read(path) ?? '') ?? [];
    return [...header.matchAll(/^\s*(['"]?)(.+?)\1\s*:\s*['"]?(major|minor|patch)\b/gm)].some(
      ([, , name, part]) =>
        name === owner.name &&
        PARTS.findIndex((each) => each === part) <= breakingPart(owner.version),
    );
  });
}

function changesetFix(
  { target }: Sides,
  fact: Fact,
  owners: (Package | undefined)[],
): Fix | undefined {
  const named = owners.filter(
    (owner) => owner?.name !== undefined && target.has(owner.path),
  ) as Package[];
  if (named.length < owners.length) return undefined;
  const folder = foldersAbove(named[0]!.path).find(
    (above) =>
      target.has(joinPath(above, '.changeset/config.json')) &&
      named.every(({ path }) => foldersAbove(path).includes(above)),
  );
  if (folder === undefined) return undefined;
  const lines = named.map(
    ({ name, version }) => `"${name}": ${PARTS[Math.min(1, breakingPart(version))]}\n`,
  );
  const name = `${(fact.symbol ?? 'package').replace(/\W+/g, '-').toLowerCase()}-${digest(fact.identity).slice(0, 6)}`;
  return {
    kind: 'create',
    title: 'Declare it: add a changeset',
    path: joinPath(folder, `.changeset/break-${name}.md`),
    text: `---\n${lines.join('')}---\n\n${fact.detail.replace(/ If .* clears this\.$/, '')}\n`,
  };
}
