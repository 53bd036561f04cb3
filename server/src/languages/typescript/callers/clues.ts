import { ts } from 'ts-morph';
import { append, remember } from '../../../support/maps';
import { needsName } from '../../levels';
import { type Difference, EFFECTS, type Position, type Unit } from '../compare/difference';
import type { Export } from '../compare/exports';
import type { Pairing } from '../compare/pairing';
import { outlineNames } from '../compare/symbols';
import { pathOf } from '../parse';
import { isLost, isRequired, mayHurt } from './causes';
import type { Start } from './trail';
import { givenWord, overridingWord, readWord } from './uses';

/** Which code can stop compiling: what reads or calls a thing, and what supplies one. */
interface Users {
  reading: boolean;
  supplying: boolean;
}

const NEW_MEMBERS = ['requiredProperty', 'propertyMadeRequired', 'madeAbstract', 'added'];

/**
 * Words that code hurt by the change must hold, learnt from the comparison of the two sides.
 *
 *     interface User { name: string; age: number }   // `age` changed: a use says `age`
 *     const user: User = { name };                   // `age` is new: it says `User` or `name`
 */
export class Clues {
  /** For members that changed. What merely holds one of those is not hurt. */
  readonly members: Start[] = [];
  /** What is gone, or changed as a whole, as a union or a function does. */
  readonly wholes: Start[] = [];
  /** Those, and the declarations of the members that changed. */
  readonly sources: Start[] = [];
  private readonly compared = new Set<string>();

  /** Whether all that the change does to a declaration is among the words. */
  knows(path: string, local: string): boolean {
    return this.compared.has(`${local} ${path}`);
  }

  learn(pairing: Pairing, exports: Export[]): void {
    const names = new Map<Unit, string>();
    for (const record of exports) {
      const { exposure, name, units } = record;
      for (const unit of units) remember(names, unit, () => name.split('.')[0]!);
      if (
        record.before &&
        !exposure.entry &&
        (isLost(record) || exposure.before !== exposure.after)
      )
        this.addWhole([startOfExport(record)]);
    }
    const holders = new Map<Unit, [Unit, Position][]>();
    for (const unit of pairing.units) {
      for (const edge of unit.edges) append(holders, edge.unit, [unit, edge.at]);
      // A class that was only met as a type still has a constructor to compare.
      if (names.has(unit) || !unit.after.valueDeclaration) this.noteCompared(unit);
    }

    const seen = new Map<Unit, Users>();
    const spread = (
      unit: Unit,
      at: Position,
      part: Users,
      origin: string,
      isMember: boolean,
    ): void => {
      const users = usersOfWhole(at, part);
      if (isMember) return this.addMember(unit, wordsOfMember(at.trail[0]!.name!, users), origin);
      const { reading = false, supplying = false } = seen.get(unit) ?? {};
      if ((reading || !users.reading) && (supplying || !users.supplying)) return;
      seen.set(unit, {
        reading: reading || users.reading,
        supplying: supplying || users.supplying,
      });
      // No one supplies another's function, but anyone may name a type.
      if (users.reading || unit.meaning === 'type') this.addWhole(startsOf(unit, origin));
      for (const [holder, where] of holders.get(unit) ?? [])
        spread(holder, where, users, origin, isInMember(where));
    };
    for (const unit of pairing.units)
      for (const difference of unit.differences.filter(mayHurt)) {
        const origin = names.get(unit) ?? unit.after.name;
        this.sources.push(...startsOf(unit, origin));
        const { kind, at } = difference;
        const builders = isNewMember(difference) ? wordsOfBuilders(pairing, unit, difference) : [];
        this.addMember(unit, builders ?? [], origin);
        const users = {
          reading: !isNewMember(difference) || !builders,
          supplying:
            kind === 'added' ||
            (EFFECTS[kind].in !== 'none' && !needsName(EFFECTS[kind].in) && at.use !== 'none'),
        };
        const isMember = isInMember(at) && (!!builders || at.trail.length > 1);
        // Code that only builds the type, and leaves a new member out, holds the words above.
        if (isMember && !users.reading && at.polarity === 1) continue;
        spread(unit, at, users, origin, isMember);
      }
  }

  private addWhole(starts: Start[]): void {
    for (const list of [this.wholes, this.sources]) list.push(...starts);
  }

  private addMember(unit: Unit, words: string[], origin: string): void {
    for (const { path } of startsOf(unit, origin))
      for (const word of words) this.members.push({ path, word, origin });
  }

  private noteCompared({ after: { declarations = [] } }: Unit): void {
    // What a namespace holds is compared only where it is exported.
    for (const node of declarations.filter((each) => !ts.isModuleDeclaration(each)))
      for (const local of topLevelNames(node) ?? []) this.compared.add(`${local} ${pathOf(node)}`);
  }
}

const topLevelNames = (node: ts.Node): string[] | undefined =>
  ts.findAncestor(node.parent, ts.isModuleDeclaration) ? undefined : outlineNames(node);

const startsOf = ({ after: { declarations = [], name } }: Unit, origin: string): Start[] =>
  declarations.flatMap((node) => {
    const [path, locals] = [pathOf(node), topLevelNames(node)];
    if (path === undefined) return [];
    return (locals ?? [name]).map((word) => ({ path, word, origin, isShared: !locals }));
  });

function startOfExport({ exposure: { before, isAmbient }, name }: Export): Start {
  const [origin = ''] = name.split('.');
  const word = name.split(/[.:]/).at(-1)!;
  return { path: before!, word, origin, isShared: isAmbient || word !== name };
}

const wordsOfMember = (name: string, { reading, supplying }: Users): string[] => [
  ...(reading ? [readWord(name)] : []),
  ...(supplying ? [givenWord(name)] : []),
];

const isInMember = ({ trail: [first] }: Position): boolean =>
  first?.kind === 'property' && !first.name!.startsWith('[');

const isNewMember = ({ kind, at }: Difference): boolean =>
  NEW_MEMBERS.includes(kind) && ['property', 'index'].includes(at.trail.at(-1)?.kind ?? '');

/** Whoever calls `f(mode: Mode)` supplies a `Mode`, and is not hurt when that gains a member. */
function usersOfWhole({ polarity, use, ignoresDirection }: Position, part: Users): Users {
  const either = part.reading || part.supplying;
  // The comparison cannot follow the direction through a conditional type, for one.
  if (polarity === 0 || (use !== 'ordinary' && use !== 'none') || ignoresDirection)
    return { reading: either, supplying: either };
  return polarity > 0 ? part : { reading: part.supplying, supplying: part.reading };
}

/** Code that leaves a new member out cannot name it. Undefined where it need name nothing else. */
function wordsOfBuilders(
  { checker }: Pairing,
  { after }: Unit,
  { kind, at }: Difference,
): string[] | undefined {
  // Another member of the union still takes what this one did.
  if (at.use === 'none') return [];
  const { holder, name = '' } = at.trail.at(-1)!;
  const [longest] = (holder ? checker.getPropertiesOfType(holder) : [])
    .filter(({ valueDeclaration: node }) => isRequired(node) && isPublic(node))
    .map((member) => member.name)
    .filter((word) => /^[\w$][\w$-]*$/.test(word))
    .sort((a, b) => b.length - a.length);
  const others = [overridingWord(name), ...(longest === undefined ? [] : [givenWord(longest)])];
  if (kind === 'added') return ['implements', ...others];
  return longest === undefined ? undefined : [after.name, ...others];
}

const isPublic = (node?: ts.Declaration): boolean =>
  !node || !(ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier);
