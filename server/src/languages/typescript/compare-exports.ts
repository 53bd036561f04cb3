import { addNew, append, unique } from '../../support/maps';
import type { Sides } from '../../workspace/sides';
import type { ApiChange, ApiRequest, ExportComparison } from '../api';
import { jsonChanges } from '../json';
import { ambientExposures, unloadedExposures, withEntry } from './ambient-exposures';
import { type Cause, causesAmong } from './callers/causes';
import { importsOfClosedSubpaths } from './callers/closed-subpaths';
import { Clues } from './callers/clues';
import { findStaleCallers } from './callers/stale-callers';
import { type Export, exportsOf, type Exposure, formOf } from './compare/exports';
import { leadingTo } from './compare/flows';
import { Pairing } from './compare/pairing';
import { compareUnits } from './compare/units';
import { entryExposures, fileExposures } from './exposures';
import { Fencing } from './fencing';
import { editsOf } from './impact/edits';
import { Impact } from './impact/impact';
import { redirectedImporters } from './impact/importers';
import { EVERYTHING, type Names } from './outline/outline';
import { BothSides } from './program/both-sides';
import { changesOf } from './report/changes';
import { dropFixesThatFailToCompile } from './report/compiling-fixes';

const BUNDLE_SIZE = 100_000;

/** Cheap first: syntax, then the changed files' own exports, and only then all that they reach. */
export function compareExports(sides: Sides, request: ApiRequest): ExportComparison {
  const { base, target } = sides;
  const fencing = new Fencing(request.entries);
  const paths = unique(sides.files.flatMap(({ oldPath, path }) => [oldPath, path]));
  const sources = paths.filter(
    (path) =>
      (base.hasSignatures(path) || target.hasSignatures(path)) &&
      !isLooseBundle(sides, fencing, path),
  );
  const redirected = redirectedImporters(sides);
  const edits = editsOf(
    sides,
    unique([
      ...sources.filter((path) => sides.differs(path)),
      ...jsonChanges(sides).retyped,
      ...redirected.filter((path) => target.hasSignatures(path)),
    ]),
  );
  const reshaped = paths.filter(
    (path) =>
      target.shapesPackage(path) ||
      (sources.includes(path) && !(base.has(path) && target.has(path))),
  );
  const unloaded = unloadedExposures(sides, sources);
  if (edits.exports.size + edits.ambient.length + reshaped.length + unloaded.length === 0)
    return { changes: [], staleCallers: [], unchecked: [] };

  const impact = new Impact(sides, edits);
  const own = [...fileExposures(sides, edits.exports), ...ambientExposures(sides, edits.ambient)];
  const differing: Names = new Map();
  const added: Names = new Map();
  const causes: Cause[] = [];
  // Where few exports are asked about, to rule the others out would cost more than it saves.
  if (request.only) for (const [path, names] of edits.exports) addNew(differing, path, names);
  const first = compareEach(
    sides,
    impact,
    request.only ? [] : own,
    undefined,
    (pairing, exports) => {
      const changed = leadingTo(pairing.units, () => true);
      for (const record of exports.filter(
        (each) => differs(each) || each.units.some((unit) => changed.has(unit)),
      ))
        for (const path of [record.exposure.before, record.exposure.after])
          if (path !== undefined && !record.exposure.isAmbient)
            addNew(record.before ? differing : added, path, [record.name.split('.')[0]!]);
      causes.push(
        ...causesAmong(
          pairing,
          exports.filter((record) => fencing.of(record) !== 'off'),
        ),
      );
    },
  );
  // A moved file may have left its importers behind, though all that it exports is as before.
  for (const [path, names] of edits.exports)
    if (
      !target.has(path) ||
      sides.oldPath(path) !== path ||
      (names.has(EVERYTHING) && differing.has(path))
    )
      addNew(differing, path, names);
  impact.spread(differing, edits.ambient);
  impact.spreadAdded(added);

  const isFenced = (path: string): boolean =>
    edits.exports.has(path) ||
    ((base.hasSignatures(path) || target.hasSignatures(path)) &&
      (fencing.names(path) || !!base.snapshot.read(path)?.includes('@frozen')));
  const exposures = [
    ...entryExposures(sides, [...impact.exports.keys(), ...reshaped], impact.exports),
    ...fileExposures(sides, new Map([...impact.exports].filter(([path]) => isFenced(path)))),
    ...ambientExposures(sides, impact.ambientFiles()).map((exposure) => withEntry(sides, exposure)),
    ...unloaded,
  ];
  const changes: ApiChange[] = [];
  const clues = new Clues();
  compareEach(sides, impact, narrowed(exposures, request.only), first, (pairing, exports) => {
    // What is added to a module of the repository shows in that module's own exports.
    const own = exports.filter(({ name }) => !name.startsWith('.'));
    for (const change of changesOf(pairing, own, fencing, request)) changes.push(change);
    clues.learn(pairing, exports);
  });
  if (request.callers === false && !request.fixes)
    return { changes, staleCallers: [], unchecked: [] };
  const { staleCallers, unchecked } = findStaleCallers(sides, edits, causes, clues);
  const result = {
    changes,
    staleCallers: [...importsOfClosedSubpaths(sides, redirected), ...staleCallers],
    unchecked,
  };
  // A fix must not break the callers of what the policy leaves out, either.
  const forCallers = {
    ...request,
    entries: { base: [], target: [] },
    witnesses: false,
    fixes: false,
  };
  if (request.fixes)
    dropFixesThatFailToCompile(
      sides,
      result,
      (fix) => compareExports(fix, forCallers).staleCallers,
    );
  return result;
}

/** A large script that nothing leads to has no users to break, and would take long to compare. */
function isLooseBundle(sides: Sides, fencing: Fencing, path: string): boolean {
  const holders = sides.holding(path);
  const texts = holders.map(({ snapshot }) => snapshot.read(path)!);
  return (
    /\.[cm]?js$/.test(path) &&
    texts.some(({ length }) => length > BUNDLE_SIZE) &&
    !texts.some((text) => text.includes('@frozen')) &&
    !fencing.names(path) &&
    holders.every(
      ({ entryPoints, imports }) => !entryPoints.includes(path) && imports.to(path).length === 0,
    )
  );
}

function narrowed(exposures: Exposure[], only?: ReadonlySet<string>): Exposure[] {
  if (!only || only.has(EVERYTHING)) return exposures;
  return exposures.flatMap((exposure) => {
    const { names, isAmbient } = exposure;
    const wanted = [...only].filter((name) => names.has(name) || names.has(EVERYTHING));
    return isAmbient ? exposure : wanted.length > 0 ? { ...exposure, names: new Set(wanted) } : [];
  });
}

const differs = ({ before, after }: Export): boolean =>
  !before || !after || formOf(before) !== formOf(after);

/** One program for each tsconfig, one at a time, so that few checkers are alive. Gives the last. */
function compareEach(
  sides: Sides,
  impact: Impact,
  exposures: Exposure[],
  previous: BothSides | undefined,
  use: (pairing: Pairing, exports: Export[]) => void,
): BothSides | undefined {
  const anchorOf = ({ before, after }: Exposure): string => (after ?? before)!;
  const groups = new Map<string | undefined, Exposure[]>();
  for (const exposure of exposures)
    append(groups, sides.target.tsconfigs.governing(anchorOf(exposure)).path, exposure);
  for (const group of groups.values()) {
    const before: Names = new Map();
    const after: Names = new Map();
    for (const exposure of group) {
      if (exposure.before !== undefined) addNew(before, exposure.before, exposure.names);
      if (exposure.after !== undefined) addNew(after, exposure.after, exposure.names);
    }
    const demand = {
      before,
      after,
      anchor: anchorOf(group[0]!),
      globals: impact.globals,
    };
    previous = BothSides.of(sides, demand, previous);
    const pairing = new Pairing(previous, impact);
    const exports = group.flatMap((exposure) => exportsOf(pairing, exposure));
    compareUnits(pairing);
    use(pairing, exports);
  }
  return previous;
}
