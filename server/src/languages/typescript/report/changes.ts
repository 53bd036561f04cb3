import type { ApiChange, ApiRequest } from '../../api';
import { BREAKING } from '../../levels';
import type { Export } from '../compare/exports';
import type { Pairing } from '../compare/pairing';
import type { Fencing } from '../fencing';
import type { Draft, Scope } from './drafts';
import { exportChanges, keptExports } from './export-changes';
import { typeChanges } from './type-changes';
import { addWitnesses } from './witnesses';

/** Puts what the comparison found into words, for each set of exports that is fenced alike. */
export function changesOf(
  pairing: Pairing,
  exports: Export[],
  fencing: Fencing,
  request: ApiRequest,
): ApiChange[] {
  const { target } = pairing.both.sides;
  const scopes = new Map<string, Scope>();
  const add = (fence: ApiChange['fence'], record: Export, key = ''): void => {
    const { entry, before, after } = record.exposure;
    const owner = (entry?.owner ?? target.packages.owning((after ?? before)!))?.path ?? '';
    const id = `${fence} ${owner} ${key}`;
    if (!scopes.has(id)) scopes.set(id, { fence, owner, exports: [] });
    scopes.get(id)!.exports.push(record);
  };
  for (const record of exports) {
    const fence = fencing.of(record);
    if (fence === 'frozen') add(fence, record, record.name);
    // A frozen export of an entry point is public too: it decides the version bump.
    if (fence === 'public' || (fence === 'frozen' && record.exposure.entry)) add('public', record);
    else if (fence === 'internal') add(fence, record);
  }
  const kept = keptExports(exports);
  const drafts = [...scopes.values()].flatMap((scope) => [
    ...exportChanges(pairing, scope, kept),
    ...typeChanges(pairing, scope, fencing),
  ]);
  if (request.witnesses) addWitnesses(pairing.both, drafts.filter(isBreak));
  return drafts.map(({ change, hides }) => {
    if (request.only && hides) change.hides = hides();
    if (!request.fixes) delete change.observation.fixes;
    return change;
  });
}

const isBreak = ({ change }: Draft): boolean =>
  change.fence === 'public' && change.level === BREAKING;
