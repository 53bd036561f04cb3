import { append } from '../../../support/maps';
import { placeOfText } from '../../../workspace/places';
import { levelOf } from '../../levels';
import { type Export, type Exposure, isPromised } from '../compare/exports';
import type { Pairing } from '../compare/pairing';
import { type Draft, namesOf, type Scope } from './drafts';
import { importAttempts } from './witness-code';
import { code, consequence } from './wording';

/** Up to here, each export of a subpath that is gone has a finding of its own. */
const MOST_NAMED = 3;

export function lostSubpaths({ fence, exports }: Scope): Map<Exposure, Export[]> {
  const lost = new Map<Exposure, Export[]>();
  for (const record of fence === 'public' ? exports : [])
    if (record.exposure.entry && record.exposure.after === undefined)
      append(lost, record.exposure, record);
  return new Map([...lost].filter(([, records]) => records.length > MOST_NAMED));
}

export function lostSubpath({ both }: Pairing, scope: Scope, records: Export[]): Draft {
  const { owner, subpath } = records[0]!.exposure.entry!;
  const name = (owner.name ?? '.') + subpath.slice(1);
  const use = records.some(isPromised) ? 'ordinary' : 'unpromised';
  const level = levelOf(use);
  const observation = {
    detail: `${code(name)} is gone, with its ${records.length} exports${consequence({ use, level })}.`,
    ...placeOfText(both.sides.target, owner.path, [`"${subpath}"`, '"exports"', '"main"']),
    reaches: records.map((record) => record.name),
    identity: name,
  };
  const packages = new Map([[scope.owner, level]]);
  return {
    change: {
      declaration: owner.path,
      member: `export ${subpath}`,
      exports: namesOf(records),
      fence: 'public',
      level,
      packages,
      observation,
    },
    attempts: () => importAttempts(records[0]!),
  };
}
