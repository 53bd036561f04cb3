import type { ts } from 'ts-morph';
import type { Place } from '../../../findings/finding';
import { append, unique } from '../../../support/maps';
import type { Difference } from '../compare/difference';
import type { Export } from '../compare/exports';
import { leadingTo } from '../compare/flows';
import type { Pairing } from '../compare/pairing';
import { nameOf } from '../compare/symbols';
import { pathOf } from '../parse';
import { placeOfNode, placeOfRemoval } from '../report/places';
import { keyOf } from '../report/subjects';

/** An export of a changed file that may have left callers behind. */
export interface Cause {
  /** The file in the base, and in the target. */
  paths: string[];
  name: string;
  isGone: boolean;
  isAmbient: boolean;
  place: Place;
  /** The declarations whose findings it belongs to. */
  declarations: string[];
}

/**
 * Whether code in the repository can stop compiling. Even an optional parameter can do that:
 *
 *     function parse(text: string, base?: string)   // `base` is new
 *     lines.map(parse);                             // passes an index as `base`
 */
export const mayHurt = ({ kind, at }: Difference): boolean =>
  kind === 'added'
    ? at.trail.at(-1)?.kind !== 'property' ||
      (at.trail.length === 1 && isRequired(at.trail[0]!.after))
    : !['madeWritable', 'opened', 'unfrozen', 'madeInternal', 'marked'].includes(kind);

export const isRequired = (node?: ts.Node): boolean =>
  !(node as ts.PropertyDeclaration | undefined)?.questionToken;

export const isLost = ({ before, after }: Export): boolean =>
  !!before && (!after || (before.isValue && !after.isValue) || (before.isType && !after.isType));

export function causesAmong(pairing: Pairing, exports: Export[]): Cause[] {
  const { sides } = pairing.both;
  const hurting = leadingTo(pairing.units, mayHurt);
  const isExported = new Set(exports.flatMap(({ units }) => units));
  const groups = new Map<string, Cause[]>();
  for (const record of exports) {
    const { before, after, exposure } = record;
    if (!before) continue;
    const hasLeft = exposure.before !== exposure.after;
    const isGone = isLost(record);
    // `f(options: Options)` is no cause when only the export `Options` changed: that one is.
    const units = new Set(record.units.filter((unit) => hurting.has(unit)));
    for (const { edges } of units)
      for (const { unit } of edges) if (hurting.has(unit) && !isExported.has(unit)) units.add(unit);
    const changed = [...units].filter(({ differences }) => differences.some(mayHurt));
    // `export { size as count }` keeps the export, and makes no name for its own file.
    const isRenamedInside = !!after && before.symbol.name !== after.symbol.name;
    if (!isGone && !hasLeft && !isRenamedInside && changed.length === 0) continue;

    const [old, now] = [before, after].map((side) =>
      side?.sites.findLast((site) => pathOf(site) !== undefined),
    );
    const nodes = changed.flatMap((unit) => unit.after.declarations?.slice(0, 1) ?? []);
    // What is added to another module is named like `./core:Context`.
    const name = record.name.replace(/^.*:/, '').split('.')[0]!;
    append(groups, `${exposure.before} ${name}`, {
      paths: unique([exposure.before!, exposure.after ?? exposure.before!]),
      name,
      isGone: isGone || changed.length === 0,
      isAmbient: exposure.isAmbient ?? false,
      place: now
        ? placeOfNode(nameOf(now) ?? now)
        : placeOfRemoval(sides, pairing.impact.edits, record),
      declarations: [
        ...(old ? [keyOf(pairing, { before: old })] : []),
        ...nodes.map((node) => keyOf(pairing, { after: node })),
      ],
    });
  }
  return [...groups.values()].map((group) => ({
    ...group[0]!,
    declarations: group.flatMap(({ declarations }) => declarations),
  }));
}
