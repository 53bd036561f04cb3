import { posix } from 'node:path';
import { BREAKING, isInternalSubpath, type Level, RISKY } from '../../languages/levels';
import { isDeclaration, isScript } from '../../support/file-kinds';
import { globMatcher, type PathMatcher } from '../../support/globs';
import { remember } from '../../support/maps';
import { exportsMap, isEsModule, publishedManifest, targetFor } from '../../workspace/conditions';
import { type Manifest, type Package, textOrNothing } from '../../workspace/packages';
import { folderOf, joinPath, matchWildcard, withoutExtension } from '../../workspace/paths';
import type { Sides } from '../../workspace/sides';
import { isWithin, type Problem, textsIn } from './manifest-problem';

const IMPORT = ['node', 'import', 'module-sync'];
const REQUIRE = ['node', 'require', 'module-sync'];
const BUNDLER = ['browser', 'import', 'module', 'svelte', 'production'];
const BUILD_SCRIPTS = ['build', 'prepare', 'prepack', 'prepublishOnly'];
/** The versions of Node whose `require` loads an ES module. */
const REQUIRES_ESM = '^20.19.0 || >=22.12.0';

const stemOf = (file = ''): string => withoutExtension(joinPath(file));

/** Whether a subpath can still be loaded in each way that it could. */
export function loading(sides: Sides, old: Package, now: Package, subpath: string): Problem[] {
  const { base, target } = sides;
  const [before, after] = [publishedManifest(old), publishedManifest(now)];
  const problem = (level: Level, says: string, ...keys: string[]): Problem[] => [
    {
      level: isInternalSubpath(subpath) ? RISKY : level,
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
  // Without `exports`, a subpath is no more than a path.
  const leadsThere = (file = ''): boolean => stemOf(file) === stemOf(subpath);
  if (subpath !== '.' && !exportsMap(after) && !olds.some(leadsThere)) news.fill(undefined);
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
  for (const [way, file] of news.entries()) {
    const level = missingFile(sides, [old, now], olds[way], file);
    if (level) return problem(level, leadsNowhere(file!, level), file!);
  }
  const unpacked = news.find(
    (file, way) => file && olds[way] && !isPacked(after, file) && isPacked(before, olds[way]),
  );
  if (unpacked)
    return problem(
      RISKY,
      `leads to \`${unpacked}\`, which \`files\` does not list. That may leave it out of the package`,
      'files',
    );
  if ([0, 1].some((way) => olds[way] && !news[way]))
    return problem(
      BREAKING,
      `can no longer be loaded by \`import\`${news[0] ? ' in a bundler' : ''}`,
    );

  const [was, is] = [olds[2], news[2]];
  // A file that is given to `require` alone is meant for it.
  const wasCommonJs =
    !!was && (!isEsModule(base.packages, old, was) || (was !== olds[0] && !was.endsWith('.mjs')));
  const isRetyped =
    was === is &&
    !!is &&
    target.has(joinPath(now.folder, is)) &&
    !isEsModule(base.packages, old, is);
  if (was && !is)
    return problem(wasCommonJs ? BREAKING : RISKY, 'can no longer be loaded by `require`');
  if (
    wasCommonJs &&
    is &&
    isEsModule(target.packages, now, is) &&
    (is === news[0] || is.endsWith('.mjs') || isRetyped)
  )
    return isWithin(textsIn(before.engines).node ?? '*', REQUIRES_ESM)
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
  return [before.script, after.script].map(stemOf).includes(stemOf(before.types))
    ? RISKY
    : BREAKING;
}

/** A file that git held has to be held still, or have a source. So does one beside it that takes its place. */
function missingFile(
  { base, target }: Sides,
  [old, now]: [Package, Package],
  was?: string,
  is?: string,
): Level | undefined {
  if (!was || !is || folderOf(joinPath(is)) !== folderOf(joinPath(was))) return undefined;
  const isHeld = [is, `${stemOf(is)}.ts`].some((file) => target.has(joinPath(now.folder, file)));
  if (isHeld || !base.has(joinPath(old.folder, was))) return undefined;
  if (!target.entryPoints.sourcesOf(now, is).every(isDeclaration)) return undefined;
  // The project may only have stopped committing what it builds.
  const isBuilt =
    /^(dist|build|out)\//.test(joinPath(is)) ||
    BUILD_SCRIPTS.some((name) => now.manifest.scripts?.[name]);
  return isBuilt && was === is ? RISKY : BREAKING;
}

const leadsNowhere = (file: string, level: Level): string =>
  `now leads to \`${file}\`, which does not exist${level === RISKY ? '. That breaks it unless the build writes that file' : ''}`;

const packedBy = new WeakMap<object, PathMatcher>();

/** npm packs `main` and package.json whatever `files` says. */
function isPacked({ files, main }: Manifest, file: string): boolean {
  if (
    !Array.isArray(files) ||
    [String(main), 'package.json'].some((each) => joinPath(each) === joinPath(file))
  )
    return true;
  const isListed = remember(packedBy, files, () =>
    globMatcher(files.map(String).filter((glob) => !glob.startsWith('!'))),
  );
  return isListed(joinPath(file));
}

export function commands(sides: Sides, old: Package, now: Package): Problem[] {
  const [olds, news] = [old, now]
    .map(publishedManifest)
    .map(({ bin, name = '' }) =>
      textsIn(typeof bin === 'string' ? { [posix.basename(name)]: bin } : bin),
    );
  return Object.entries(olds!).flatMap(([name, was]) => {
    const is = news![name];
    const problem = (level: Level, says: string): Problem => ({
      level,
      detail: `The command \`${name}\` ${says}.`,
      keys: ['bin'],
    });
    if (is === undefined) return problem(BREAKING, 'was removed');
    const level = missingFile(sides, [old, now], was, is);
    return level ? problem(level, leadsNowhere(is, level)) : [];
  });
}
