import { BREAKING, RISKY } from '../../languages/levels';
import { isManifest } from '../../support/file-kinds';
import { unique } from '../../support/maps';
import { exportsMap, publishedManifest } from '../../workspace/conditions';
import { isRecord, type Manifest } from '../../workspace/packages';
import { folderOf } from '../../workspace/paths';
import { placeOfText } from '../../workspace/places';
import type { Sides } from '../../workspace/sides';
import type { ApiFact } from './changes';
import { commands, loading } from './loading';
import { isWithin, type Problem, textsIn } from './manifest-problem';

/** What the changes to published package.json files do to those who install the package. */
export function manifestChanges(sides: Sides): ApiFact[] {
  const { base, target } = sides;
  // A file that goes away may be one that an unchanged manifest names.
  const paths = sides.files.flatMap(({ path, oldPath }) =>
    isManifest(path)
      ? path
      : target.has(oldPath)
        ? []
        : (base.packages.owning(oldPath)?.path ?? []),
  );
  return unique(paths).flatMap((path) => {
    const now = target.packages.at(folderOf(path));
    const old = now && sides.counterpartOf(now, target);
    if (!now?.isPublished || !old?.isPublished || old.name === undefined || !base.has(old.path))
      return [];
    const [before, after] = [publishedManifest(old), publishedManifest(now)];
    const problems = [
      ...Object.keys(exportsMap(before) ?? { '.': '' }).flatMap((subpath) =>
        loading(sides, old, now, subpath),
      ),
      ...commands(sides, old, now),
      ...requirements(before, after),
    ];
    if (!exportsMap(before) && exportsMap(after) && !exportsMap(after)!['./*'])
      problems.push({
        level: RISKY,
        detail: `The new \`exports\` closes every file of \`${old.name}\` that it does not list. That may break deep imports.`,
        keys: ['exports'],
      });
    if (old.name !== now.name)
      problems.push({
        level: RISKY,
        detail: `\`${old.name}\` now has ${now.name ? `the name \`${now.name}\`` : 'no name'}. Its users get no more releases until they change their imports.`,
        keys: ['name'],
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
      exports: [],
      // The first name in the sentence is that of the subpath, the command, the engine or the peer.
      place: `${path} ${keys.at(-1)} ${/`.*?`/.exec(detail)?.[0]}`,
    }));
  });
}

/** What users must have installed. */
function requirements(before: Manifest, after: Manifest): Problem[] {
  const problems: Problem[] = [];
  const risk = (detail: string, key: string): number =>
    problems.push({ level: RISKY, detail, keys: [key] });
  for (const [name, range] of Object.entries(textsIn(after.engines))) {
    const old = textsIn(before.engines)[name];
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
    name in textsIn(peerDependencies) &&
    !(isRecord(meta) && isRecord(meta[name]) && meta[name].optional);
  for (const [name, range] of Object.entries(textsIn(after.peerDependencies))) {
    const old = textsIn(before.peerDependencies)[name];
    if (isRequired(after, name) && !isRequired(before, name))
      risk(`Users now have to install the peer \`${name}\`.`, 'peerDependencies');
    else if (old !== undefined && !isWithin(old, range))
      risk(`The peer \`${name}\` now has to be ${range} instead of ${old}.`, 'peerDependencies');
  }
  return problems;
}
