import { ts } from 'ts-morph';
import { listSome } from '../../../support/text';
import type { Use } from '../../levels';
import type { Export } from '../compare/exports';
import type { Pairing } from '../compare/pairing';
import { code } from './wording';

/** The global of the language or of a dependency, like `Window`, that a declaration adds to. */
export const foreignGlobalOf = (
  { both }: Pairing,
  { exposure, name }: Export,
): ts.Symbol | undefined => (exposure.isAmbient ? both.foreignGlobal(name) : undefined);

/** What it means that a package no longer declares a global. */
export function lossOfGlobal(pairing: Pairing, record: Export): { use: Use; says: string } {
  const global = foreignGlobalOf(pairing, record);
  if (!global) return { use: 'ordinary', says: 'is no longer declared' };
  const type = pairing.checker.getDeclaredTypeOfSymbol(global);
  // A file that is no longer imported is still in the program, so its own members do not count.
  const remains = ({ name, declarations = [] }: ts.Symbol): boolean =>
    !!type.getProperty(name)?.declarations?.some((node) => !declarations.includes(node));
  // `interface CSS` adds nothing to the namespace of that name.
  const members = type.isClassOrInterface() ? record.before!.symbol.members : undefined;
  const lost = [...(members?.values() ?? [])]
    .filter((member) => member.flags & ts.SymbolFlags.ClassMember && !remains(member))
    .map(({ name }) => code(name));
  // Where every member remains, it was a stand-in for what a library or a dependency declares.
  return lost.length > 0
    ? { use: 'ordinary', says: `no longer has ${listSome(lost)}` }
    : {
        use: 'merging',
        says: 'is no longer declared here',
      };
}
