import { append, unique } from '../../../support/maps';
import { BREAKING, RISKY } from '../../api';
import type { Step } from '../compare/difference';
import { type Flows, isInHook, type Passage } from '../compare/flows';
import type { Judged } from './drafts';

// One edit can show in several types, some taken in and some handed out. These rules see them together.

/**
 * Users mostly pass such a union on, and seldom match on every member.
 *
 *     type Verb = 'get' | 'post';                  // gains 'query': risky
 *     function send(verb: Verb): { verb: Verb };
 *
 * Nor do they match on all of a union that they cannot name, in what a callback is given.
 *
 *     function watch(then: (event: { cause: 'add' | 'remove' }) => void): void;
 */
export function softenGrownUnions(flows: Flows, judged: Judged[]): void {
  const grown = judged.filter(({ difference }) => difference.isMoreOfAKind);
  const passages = grown.flatMap(({ unit, difference }) => flows.passagesAt(unit, difference));
  const isTwoWay = unique(passages.map(({ flow }) => flow)).length === 2;
  const isNamed = grown.some(
    ({ unit, difference }) => difference.at.trail.length === 0 && flows.isExported(unit),
  );
  const isInEvent =
    !isNamed &&
    passages.length > 0 &&
    passages.every(({ isThroughInput }) => isThroughInput) &&
    grown.every(({ difference: { at } }) => at.trail.at(-1)?.kind !== 'parameter');
  if (isTwoWay || isInEvent) for (const each of grown) each.level = Math.min(each.level, RISKY);
}

const pathOf = (trail: readonly Step[]): string =>
  trail.map(({ kind, name, index }) => `${kind} ${index ?? name}`).join();

/**
 * The shortest way to a member sets its direction, whichever type carries it there. And an option
 * that now accepts more may give more back, as may exported defaults: users spread or set those.
 *
 *     interface Toast { id: string; icon: Icon }                  // `icon` may now be `null`: risky
 *     function show(toast: Omit<Toast, 'id'>, done: (toast: Toast) => void): void;
 */
export function softenEchoes(flows: Flows, all: Judged[]): void {
  const byName = new Map<string | undefined, Judged[]>();
  for (const each of all.filter(({ difference }) => difference.kind !== 'removed'))
    append(byName, each.subject.trail.findLast(({ kind }) => kind === 'property')?.name, each);

  for (const [member, group] of byName) {
    const harmless = group
      .filter(({ level }) => level < BREAKING)
      .flatMap((twin) =>
        flows.passagesAt(twin.unit, twin.difference).map((way) => ({ twin, way })),
      );
    for (const each of group.filter(({ level }) => level === BREAKING)) {
      const { unit, difference, subject } = each;
      const isSameEdit = (twin: Judged): boolean =>
        twin.subject.before === subject.before &&
        pathOf(twin.subject.trail) === pathOf(subject.trail);
      const isEcho = ({ whole, flow, calls, isReadBack, isInDefaults }: Passage): boolean =>
        (isInDefaults && flow === 'out') ||
        harmless.some(
          ({ twin, way }) =>
            way.flow !== flow &&
            ((isReadBack && flow === 'out' && twin.difference.in !== twin.difference.out) ||
              ((way.calls < calls || (whole === 'out' && isInHook(subject.trail))) &&
                isSameEdit(twin))),
        );
      const passages = flows.passagesAt(unit, difference);
      const hurt = passages.filter(({ whole }) => difference[whole] === BREAKING);
      // An exported `Pick<Options, 'a'>` that no signature uses is the longest way of all.
      const isLonger =
        passages.length > 0
          ? member !== undefined && hurt.length > 0 && hurt.every(isEcho)
          : harmless.some(({ twin }) => isSameEdit(twin));
      if (isLonger && Math.min(difference.in, difference.out) < BREAKING) each.level = RISKY;
    }
  }
}
