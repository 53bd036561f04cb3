import type { ts } from 'ts-morph';
import { append, remember, unique } from '../../../support/maps';
import { rarer } from '../../levels';
import { type Flows, isInHook, type Passage } from '../compare/flows';
import type { Judged } from './drafts';

// One edit can show in several types, some taken in and some handed out. Together they tell its use.

/** The declaration of the innermost member that differs, and the steps from there. */
function editOf({ subject: { before, trail } }: Judged): [ts.Node | undefined, string] {
  const last = trail.findLastIndex((step) => step.kind === 'property' && step.before);
  const rest = trail.slice(last + 1).map(({ kind, name, index }) => `${kind} ${index ?? name}`);
  return [trail[last]?.before ?? before, rest.join()];
}

/** Each group holds the differences that are reported for one declaration or member. */
export function weighTogether(flows: Flows, groups: Judged[][]): void {
  const all = groups.flat();
  const passages = new Map(all.map((each) => [each, flows.passagesAt(each.unit, each.difference)]));
  const edits = new Map<ts.Node | undefined, Map<string, Judged[]>>();
  for (const each of all.filter(({ difference }) => difference.kind !== 'removed')) {
    const [node, steps] = editOf(each);
    append(
      remember(edits, node, () => new Map<string, Judged[]>()),
      steps,
      each,
    );
  }
  for (const bySteps of edits.values())
    for (const edit of bySteps.values()) findLongerWays(edit, passages);

  // Users mostly pass such a union on, and one more string hurts only those who match on it:
  //   type Verb = 'get' | 'post';
  //   function send(verb: Verb): { verb: Verb };
  for (const group of groups) {
    const grown = group.filter(({ difference }) => difference.isMoreOfAKind);
    if (unique(grown.flatMap((each) => passages.get(each)!.map(({ flow }) => flow))).length === 2)
      for (const each of grown) each.use = rarer(each.use, 'matching');
  }
}

/**
 * The shortest way to a member sets its direction, whichever type carries it there.
 *
 *     interface Toast { id: string; icon: Icon }    // `icon` may now be `null`: it is taken in
 *     function show(toast: Omit<Toast, 'id'>, done: (toast: Toast) => void): void;
 */
function findLongerWays(edit: Judged[], passages: Map<Judged, Passage[]>): void {
  const harmless = edit
    .filter(({ use }) => use !== 'ordinary')
    .flatMap((each) => passages.get(each)!);
  for (const each of harmless.length > 0 ? edit : []) {
    const { use, difference, subject } = each;
    if (use !== 'ordinary' || difference.in === difference.out) continue;
    const isLonger = ({ whole, flow, calls }: Passage): boolean =>
      harmless.some(
        (other) =>
          other.flow !== flow &&
          (other.calls < calls || (whole === 'out' && isInHook(subject.trail))),
      );
    const own = passages.get(each)!;
    const hurt = own.filter(({ whole }) => difference[whole] === 'ordinary');
    const isMember = subject.trail.some(({ kind }) => kind === 'property');
    // An exported `Pick<Options, 'a'>` that no signature uses is the longest way of all.
    if (own.length === 0 || (isMember && hurt.length > 0 && hurt.every(isLonger)))
      each.use = 'longerWay';
  }
}
