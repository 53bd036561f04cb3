import { ts } from 'ts-morph';
import type { Place } from '../../../findings/finding';
import { append } from '../../../support/maps';
import { placeOfText } from '../../../workspace/places';
import type { Observation } from '../../api';
import { levelOf, rarer, type Use } from '../../levels';
import type { Exported } from '../compare/export-tables';
import { type Export, isPromised } from '../compare/exports';
import { marksOf, newMark } from '../compare/marks';
import type { Pairing } from '../compare/pairing';
import { nameOf } from '../compare/symbols';
import { isEmbedded } from '../embedded';
import { EVERYTHING } from '../outline/outline';
import { pathOf } from '../parse';
import { type Draft, namesOf, type Scope } from './drafts';
import { aliasFix } from './fixes';
import { foreignGlobalOf, lossOfGlobal } from './lost-globals';
import { lostSubpath, lostSubpaths } from './lost-subpaths';
import { placeOfNode, placeOfRemoval } from './places';
import { keyOf } from './subjects';
import { importAttempts } from './witness-code';
import { signatureText } from './signature-text';
import { code, consequence, spokenName } from './wording';

const { Interface, Module, TypeAlias, Value, Variable } = ts.SymbolFlags;

interface Event {
  /** Part of the finding's identity. */
  kind: string;
  /** The most ordinary use that it breaks. */
  use: Use;
  says: string;
  place: Place;
  renamed?: Export;
}

const lastName = ({ name }: Export): string => name.split('.').at(-1)!;
const declarationOf = (exported?: Exported): ts.Node | undefined => exported?.sites.at(-1);

/** Declarations that some export still leads to, and names that were added to some file. */
export const keptExports = (exports: Export[]): Set<ts.Symbol | string> =>
  new Set(
    exports.flatMap((record) => (record.after ? [record.before?.symbol ?? lastName(record)] : [])),
  );

/** Findings about whether and how a name is exported, whatever its type. */
export function exportChanges(
  pairing: Pairing,
  scope: Scope,
  kept: Set<ts.Symbol | string>,
): Draft[] {
  const renames = renamesIn(scope.exports.filter((record) => !foreignGlobalOf(pairing, record)));
  const newNames = new Set(renames.values());
  const groups = new Map<string, [Export, Event][]>();
  const lost = lostSubpaths(scope);
  for (const record of scope.exports.filter(
    (each) => !newNames.has(each) && !lost.has(each.exposure),
  )) {
    const hasMoved =
      !record.after && (kept.has(record.before!.symbol) || kept.has(lastName(record)));
    if (scope.fence === 'internal' && (hasMoved || !record.before)) continue;
    const event = eventOf(pairing, scope, record, renames.get(record));
    const node = declarationOf(record.before) ?? declarationOf(record.after);
    if (!event || !node) continue;
    const declaration = keyOf(pairing, record.before ? { before: node } : { after: node });
    append(groups, declaration + '\0' + `export ${lastName(record)} ${event.kind}`, [
      record,
      event,
    ]);
  }

  const drafts = [...groups].map(([key, group]): Draft => {
    const [declaration = '', member = ''] = key.split('\0');
    const [record, event] = group.toSorted(([a], [b]) => a.name.length - b.name.length)[0]!;
    const [before, after] = [record.before, (event.renamed ?? record).after].map(declarationOf);
    const [oldSignature, newSignature] = [before, after].map(
      (node) => node && signatureText(pairing.checker, node),
    );
    const fix =
      scope.fence === 'public' &&
      event.renamed &&
      aliasFix(group.map(([each, { renamed }]) => [each, renamed]));
    const isKept = group.some(([each]) => isPromised(each));
    const use = isKept || event.kind === 'marked' ? event.use : rarer(event.use, 'unpromised');
    const level = levelOf(use);
    const observation: Observation = {
      detail: `${subjectOf(record)} ${event.says}${event.kind === 'unknown' ? '' : consequence({ use, level })}.`,
      ...event.place,
      symbol: record.name,
      ...(oldSignature && { old_signature: oldSignature }),
      ...(newSignature && { new_signature: newSignature }),
      identity: [record.name, event.kind, event.renamed?.name].join(' '),
      ...(fix && { fixes: [fix] }),
    };
    const packages = new Map(scope.fence === 'public' ? [[scope.owner, level]] : []);
    return {
      change: {
        declaration,
        member,
        exports: namesOf(group.map(([each]) => each)),
        fence: scope.fence,
        level,
        ...(use === 'undecided' && { hides: 'anything' as const }),
        packages,
        observation,
      },
      attempts: () => importAttempts(record),
    };
  });
  return [...drafts, ...[...lost.values()].map((records) => lostSubpath(pairing, scope, records))];
}

function subjectOf({ name, before }: Export): string {
  if (name === EVERYTHING) return code(before!.sites[0]!.getText().replace(/;$/, ''));
  return name === 'default' ? 'The default export' : code(spokenName(name));
}

function eventOf(
  pairing: Pairing,
  { fence }: Scope,
  record: Export,
  renamed?: Export,
): Event | undefined {
  const { sides } = pairing.both;
  const {
    before,
    after,
    exposure: { entry },
  } = record;
  const from = entry ? ` from ${code((entry.owner.name ?? '.') + entry.subpath.slice(1))}` : '';
  const breaks = fence === 'frozen' ? ', and it is frozen' : '';
  const at = (exported: Exported, which: number): Place => {
    const inRepository = exported.sites.filter(
      (site) => pathOf(site) !== undefined && !ts.isSourceFile(site),
    );
    const edited = inRepository.filter((site) => sides.differs(pathOf(site)!));
    if (edited.length === 0 && before && after)
      return placeOfRemoval(sides, pairing.impact.edits, record);
    const site = (edited.length > 0 ? edited : inRepository).at(which);
    return site ? placeOfNode(nameOf(site) ?? site) : { path: record.exposure.after!, line: 1 };
  };

  if (record.name === EVERYTHING)
    return {
      kind: 'unknown',
      use: 'undecided',
      says: `${after ? 'now gives only types' : 'was removed'}. That module is not installed, so which names are gone cannot be decided`,
      place: placeOfRemoval(sides, pairing.impact.edits, record),
    };
  if (!after) {
    const place = renamed
      ? at(renamed.after!, -1)
      : placeOfRemoval(sides, pairing.impact.edits, record);
    if (renamed)
      return {
        kind: 'removed',
        // An addition to another package follows that package's own moves.
        use:
          record.exposure.isAmbient &&
          record.name.includes(':') &&
          record.name.split(':').at(-1) === renamed.name.split(':').at(-1)
            ? 'merging'
            : 'ordinary',
        says: `was renamed to ${code(spokenName(renamed.name))}${breaks}`,
        place,
        renamed,
      };
    if (record.exposure.isAmbient)
      return { kind: 'removed', ...lossOfGlobal(pairing, record), place };
    if (!record.mayRemain)
      return {
        kind: 'removed',
        use: 'ordinary',
        says: `${record.name === 'default' ? 'was removed' : 'is no longer exported'}${from}${breaks}`,
        place,
      };
    return {
      kind: 'unknown',
      use: 'undecided',
      says: 'may now come from a module that cannot be found, so whether it is still exported cannot be decided',
      place,
    };
  }
  if (!before || (before.isInternal && !after.isInternal && fence === 'public'))
    return entry?.isWithdrawn
      ? undefined
      : {
          kind: 'added',
          use: 'none',
          says: record.exposure.isAmbient ? 'is now declared here' : `is now exported${from}`,
          place: at(after, -1),
        };
  const event = (kind: string, use: Use, says: string, which = 0): Event => ({
    kind,
    use,
    says,
    place: at(after, which),
  });
  if (entry?.isWithdrawn && fence !== 'internal')
    return {
      ...event(
        'withdrawn',
        'ordinary',
        `is no longer published, since the package is now private${breaks}`,
      ),
      place: placeOfText(sides.target, entry.owner.path, ['"private"']),
    };
  if (fence === 'frozen' && before.isFrozen && !after.isFrozen)
    return event('unfrozen', 'none', 'lost its `@frozen` tag', -1);
  if (fence !== 'internal' && after.isInternal && !before.isInternal)
    return event(
      'internal',
      'ordinary',
      `is now \`@internal\`, and so out of the public API${breaks}`,
      -1,
    );
  if (before.isUnknown !== after.isUnknown)
    return event(
      'unknown',
      'undecided',
      'moved to or from a module that cannot be found, so whether it changed cannot be decided',
    );
  if (before.isValue && !after.isValue)
    return event('value', 'ordinary', 'is now only a type, and no longer a value');
  if (before.isType && !after.isType) return event('type', 'ordinary', 'is no longer a type');
  const [was, is] = [before.symbol.flags, after.symbol.flags];
  if (before.isValue !== after.isValue || before.isType !== after.isType) {
    const meaning = before.isValue === after.isValue ? 'type' : 'value';
    // A class that was exported only as a type had both meanings all along.
    const use = meaning === 'value' && was & Value ? 'none' : 'merging';
    return event('meaning', use, `can now be used as a ${meaning} too`);
  }
  if (fence !== 'public') return undefined;
  // A declaration's own marks are compared with its type.
  const own = record.units.length > 0 ? marksOf(after.symbol) : [];
  const mark = newMark([...before.marks, ...own], after.marks);
  if (mark) return event('marked', 'newlyMarked', `is now ${code(`@${mark}`)}`);
  if (was & Interface && is & TypeAlias && ![...before.marks, ...after.marks].includes('sealed'))
    return event('merging', 'merging', 'is now a type alias, and no longer an interface', -1);
  if (
    was & Module &&
    !(is & Module) &&
    is & Variable &&
    !before.symbol.declarations?.some(ts.isSourceFile)
  )
    return event('merging', 'merging', 'is now an object, and no longer a namespace', -1);
  return undefined;
}

/** Removed exports whose declaration is there, once, under a name that was added. */
function renamesIn(exports: Export[]): Map<Export, Export> {
  const groups = new Map<object, Map<string, Export[]>>();
  for (const record of exports.filter(({ before, after }) => !before || !after)) {
    const node = declarationOf(record.before ?? record.after);
    if (!node || ts.isSourceFile(node) || isEmbedded(node.getSourceFile().fileName)) continue;
    const own = nameOf(node)?.getText();
    const words =
      node
        .getText()
        .replace(/^(export|default|declare|\s)+/, '')
        .match(/[\w$]+|[^\s;,'"]/g) ?? [];
    const scope = record.name.slice(0, -lastName(record).length);
    if (!groups.has(record.exposure)) groups.set(record.exposure, new Map());
    append(
      groups.get(record.exposure)!,
      scope + words.filter((word) => word !== own).join(' '),
      record,
    );
  }
  const renames = new Map<Export, Export>();
  for (const group of [...groups.values()].flatMap((byText) => [...byText.values()])) {
    const [removed, added] = [
      group.filter(({ after }) => !after),
      group.filter(({ before }) => !before),
    ];
    if (removed.length === 1 && added.length === 1) renames.set(removed[0]!, added[0]!);
  }
  return renames;
}
