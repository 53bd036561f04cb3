import { posix } from 'node:path';
import subset from 'semver/ranges/subset';
import validRange from 'semver/ranges/valid';
import { BREAKING, type Level, RISKY } from '../../languages/api';
import { isDeclaration, isManifest, isScript } from '../../support/file-kinds';
import { exportsMap, isEsModule, publishedManifest, targetFor } from '../../workspace/conditions';
import { isRecord, type Manifest, type Package, textOrNothing } from '../../workspace/packages';
import { folderOf, joinPath, matchWildcard, withoutExtension } from '../../workspace/paths';
import { placeOfText } from '../../workspace/places';
import type { Sides } from '../../workspace/sides';
import type { Workspace } from '../../workspace/workspace';
import type { ApiFact } from './changes';

const IMPORT = ['node', 'import', 'module-sync'];
const REQUIRE = ['node', 'require', 'module-sync'];
const BUNDLER = ['browser', 'import', 'module', 'svelte', 'production'];
/** The versions of Node whose `require` loads an ES module. */
const REQUIRES_ESM = '^20.19.0 || >=22.12.0';

interface Problem {
  level: Level;
  detail: string;
  /** The keys of package.json to mark, best first. */
  keys: string[];
}

/** What the changes to published package.json files do to those who install the package. */
export function manifestChanges(sides: Sides): ApiFact[] {
  const { base, target } = sides;
  return sides.files.flatMap(({ path }) => {
    const now = isManifest(path) ? target.packages.at(folderOf(path)) : undefined;
    const old = now && sides.counterpartOf(now, target);
    if (!now?.isPublished || !old?.isPublished || old.name === undefined || !base.has(old.path))
      return [];
    const [before, after] = [publishedManifest(old), publishedManifest(now)];
    const problems = [
      ...Object.keys(exportsMap(before) ?? { '.': '' }).flatMap((subpath) =>
        loading(sides, old, now, subpath),
      ),
      ...commands(before, after),
      ...requirements(before, after),
    ];
    if (!exportsMap(before) && exportsMap(after) && !exportsMap(after)!['./*'])
      problems.push({
        level: RISKY,
        detail: `The new \`exports\` closes every file of \`${old.name}\` that it does not list. That may break deep imports.`,
        keys: ['exports'],
      });
    return problems.map(({ level, detail, keys }) => ({
      fact: {
        code: level === BREAKING ? 'fence.breaking' : 'fence.risky',
        detail,
        ...placeOfText(
          target,
          path,
          keys.map((key) => JSON.stringify(key)),
        ),
        identity: detail,
      },
      packages: new Map([[path, level]]),
    }));
  });
}

/** Whether a subpath can still be loaded in each way that it could. */
function loading(sides: Sides, old: Package, now: Package, subpath: string): Problem[] {
  const { base, target } = sides;
  const [before, after] = [publishedManifest(old), publishedManifest(now)];
  const problem = (level: Level, says: string, ...keys: string[]): Problem[] => [
    {
      level,
      detail: `\`${old.name}${subpath.slice(1)}\` ${says}.`,
      keys: [...keys, subpath, 'exports', 'main'],
    },
  ];
  const [olds, news] = [before, after].map((manifest) =>
    [IMPORT, BUNDLER, REQUIRE].map((conditions) => targetFor(manifest, subpath, conditions)),
  ) as [(string | undefined)[], (string | undefined)[]];
  // Without `main`, Node loads index.js.
  if (subpath === '.' && !exportsMap(after) && target.has(joinPath(now.folder, 'index.js')))
    for (const way of news.keys()) news[way] ??= 'index.js';
  if (!olds.some(Boolean)) return [];
  if (!news.some(Boolean)) {
    // Where it led to source, each export that went with it has a finding of its own.
    const isFenced = [...base.entryPoints.of(old).sources.keys()].some(
      (name) =>
        matchWildcard(subpath, name) !== undefined && !target.entryPoints.of(now).sources.has(name),
    );
    const isSpelledOut = Object.keys(exportsMap(after) ?? {}).some((name) =>
      matchWildcard(subpath, name),
    );
    if (isFenced) return [];
    return isSpelledOut
      ? problem(RISKY, 'is now a list of subpaths. That may break imports of any other')
      : problem(BREAKING, 'can no longer be loaded');
  }
  // A file that git held was no build output, so the one beside it that takes its place has to be held too.
  const isHeld = (side: Workspace, owner: Package, file: string): boolean =>
    side.has(joinPath(owner.folder, file));
  const missing = news.find((file, way) => {
    const was = olds[way];
    const isBeside = file && was && folderOf(joinPath(file)) === folderOf(joinPath(was));
    return (
      isBeside &&
      isHeld(base, old, was) &&
      !isHeld(target, now, file) &&
      target.entryPoints.of(now).unmapped.has(subpath)
    );
  });
  if (missing)
    return problem(BREAKING, `now leads to \`${missing}\`, which does not exist`, missing);
  if ([0, 1].some((way) => olds[way] && !news[way]))
    return problem(
      BREAKING,
      `can no longer be loaded by \`import\`${news[0] ? ' in a bundler' : ''}`,
    );

  const [was, is] = [olds[2], news[2]];
  // A file that is given to `require` alone is meant for it.
  const wasCommonJs =
    !!was && (!isEsModule(base.packages, old, was) || (was !== olds[0] && !was.endsWith('.mjs')));
  if (was && !is)
    return problem(wasCommonJs ? BREAKING : RISKY, 'can no longer be loaded by `require`');
  if (
    wasCommonJs &&
    is &&
    isEsModule(target.packages, now, is) &&
    (is === news[0] || is.endsWith('.mjs'))
  )
    return isWithin(rangesIn(before.engines).node ?? '*', REQUIRES_ESM)
      ? problem(RISKY, 'is now an ES module only. That may break tools that `require` it', 'type')
      : problem(BREAKING, 'is now an ES module only, so `require` can no longer load it', 'type');

  for (const conditions of wasCommonJs ? [IMPORT, REQUIRE] : [IMPORT]) {
    const level = lossOfTypes(sides, old, now, subpath, conditions);
    if (level === BREAKING) return problem(level, 'no longer has types');
    if (level)
      return problem(
        level,
        'no longer names its types. That breaks TypeScript users unless the build writes declarations beside it',
      );
  }
  return [];
}

function lossOfTypes(
  { target }: Sides,
  old: Package,
  now: Package,
  subpath: string,
  conditions: string[],
): Level | undefined {
  const [before, after] = [old, now].map(publishedManifest).map((manifest) => ({
    script: targetFor(manifest, subpath, conditions),
    types: exportsMap(manifest)
      ? targetFor(manifest, subpath, ['types', ...conditions])
      : textOrNothing(manifest.types ?? manifest.typings),
  }));
  if (!before?.types || !isDeclaration(before.types) || !after?.script || !isScript(after.script))
    return undefined;
  if (/\.[cm]?tsx?$/.test(after.types ?? after.script)) return undefined;
  // The compiler also finds the declarations that lie beside a script.
  const beside = joinPath(after.script).replace(/\.([cm]?)jsx?$/, '.d.$1ts');
  if (beside === joinPath(before.types) || target.has(joinPath(now.folder, beside)))
    return undefined;
  const stemOf = (file = ''): string => withoutExtension(joinPath(file));
  return [before.script, after.script].map(stemOf).includes(stemOf(before.types))
    ? RISKY
    : BREAKING;
}

function commands(before: Manifest, after: Manifest): Problem[] {
  const namesOf = ({ bin, name = '' }: Manifest): string[] =>
    typeof bin === 'string' ? [posix.basename(name)] : Object.keys(isRecord(bin) ? bin : {});
  return namesOf(before)
    .filter((name) => !namesOf(after).includes(name))
    .map((name) => ({
      level: BREAKING,
      detail: `The command \`${name}\` was removed.`,
      keys: ['bin'],
    }));
}

const rangesIn = (field: unknown): Record<string, string> =>
  Object.fromEntries(
    Object.entries(isRecord(field) ? field : {}).map(([name, range]) => [name, String(range)]),
  );

/** True too for what is no range, such as `workspace:^`. */
const isWithin = (inner: string, outer: string): boolean =>
  validRange(inner) === null || validRange(outer) === null || subset(inner, outer);

/** What users must have installed. */
function requirements(before: Manifest, after: Manifest): Problem[] {
  const problems: Problem[] = [];
  const risk = (detail: string, key: string): number =>
    problems.push({ level: RISKY, detail, keys: [key] });
  for (const [name, range] of Object.entries(rangesIn(after.engines))) {
    const old = rangesIn(before.engines)[name];
    if (!isWithin(old ?? '*', range))
      risk(
        `The package now needs \`${name}\` ${range}${old ? ` instead of ${old}` : ''}.`,
        'engines',
      );
  }
  const isRequired = (
    { peerDependencies, peerDependenciesMeta: meta }: Manifest,
    name: string,
  ): boolean =>
    name in rangesIn(peerDependencies) &&
    !(isRecord(meta) && isRecord(meta[name]) && meta[name].optional);
  for (const [name, range] of Object.entries(rangesIn(after.peerDependencies))) {
    const old = rangesIn(before.peerDependencies)[name];
    if (isRequired(after, name) && !isRequired(before, name))
      risk(`Users now have to install the peer \`${name}\`.`, 'peerDependencies');
    else if (old !== undefined && !isWithin(old, range))
      risk(`The peer \`${name}\` now has to be ${range} instead of ${old}.`, 'peerDependencies');
  }
  return problems;
}
