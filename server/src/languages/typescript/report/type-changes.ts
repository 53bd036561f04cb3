import { ts } from 'ts-morph';
import type { Fact, Place } from '../../../findings/finding';
import { isComponent } from '../../../support/file-kinds';
import { append, remember, unique } from '../../../support/maps';
import { compareText } from '../../../support/text';
import type { ApiChange, Observation } from '../../api';
import { BREAKING, COMPATIBLE, levelOf } from '../../levels';
import type { Difference, Unit } from '../compare/difference';
import type { Export } from '../compare/exports';
import { Flows } from '../compare/flows';
import type { Pairing } from '../compare/pairing';
import { isComponentSymbol, isFrozen, isInternal, nameOf } from '../compare/symbols';
import type { Fencing } from '../fencing';
import { isAmbientBlock } from '../outline/statements';
import { pathOf } from '../parse';
import { type Attempt, type Draft, type Judged, namesOf, type Scope } from './drafts';
import { hiddenBehind } from './hidden';
import { foldInherited } from './inherited';
import { signatureFixes } from './fixes';
import { circumstancesOf, clearingMark } from './marks';
import { inComponent, lineOf, placeAfter, placeOfNode } from './places';
import { weighTogether } from './same-edit';
import { keyOf, nodeOf, type Subject, subjectOf } from './subjects';
import { useAttempts } from './witness-code';
import { signatureText } from './signature-text';
import { code, consequence, phrase, spokenName, whatChanged } from './wording';

const subjects = new WeakMap<Difference, Subject>();

/** Findings about the types of a scope's exports: one for each edited declaration or member. */
export function typeChanges(pairing: Pairing, scope: Scope, fencing: Fencing): Draft[] {
  const isKept = ({ before, after, exposure }: Export): boolean =>
    scope.fence === 'internal' ||
    !(
      exposure.entry?.isWithdrawn ||
      (before?.isInternal && !after?.isInternal && scope.fence === 'public')
    );
  const exports = scope.exports.filter(isKept);
  const flows = new Flows(pairing, exports);
  const names = exportedNames(exports);
  const groups = new Map<string, Judged[]>();
  for (const unit of flows.units())
    for (const difference of unit.differences) {
      const { use, direction } = flows.brokenUse(unit, difference);
      // A tag counts on a type that is only reached, too.
      const isReached = !names.has(unit);
      // A mark changes no type, frozen or not.
      const isMark = difference.kind === 'marked';
      const isHeld = !isMark && (difference.at.isFrozen || (isReached && isFrozen(unit.before)));
      const isHidden =
        difference.at.isInternal ||
        (isReached && isInternal(unit.before) && isInternal(unit.after));
      const fence = isHeld ? 'frozen' : isHidden ? 'internal' : scope.fence;
      if (fence === 'internal' ? use !== 'ordinary' : isMark && fence === 'frozen') continue;
      const subject = remember(subjects, difference, () => subjectOf(pairing, unit, difference));
      if (!subject.before && !subject.after) continue;
      const key = [fence, keyOf(pairing, subject), subject.member?.name ?? ''].join('\0');
      append(groups, key, { unit, difference, subject, use, direction, level: COMPATIBLE });
    }

  weighTogether(flows, [...groups.values()]);
  for (const each of [...groups.values()].flat())
    each.level = levelOf(each.use, circumstancesOf(pairing, flows, each));
  const sealing = new Map<ts.Symbol, Flows>();
  const ifSealed = (symbol: ts.Symbol): Flows =>
    remember(sealing, symbol, () => new Flows(pairing, exports, symbol));

  const alike = foldInherited(groups);

  const nameOfUnit = (unit: Unit): string =>
    names.get(unit) ??
    (isComponentSymbol(unit.after)
      ? spokenName('default', unit.after.valueDeclaration)
      : unit.after.name);
  const reachedFrom = new Map<Unit, Export[]>();
  return [...groups].flatMap(([key, judged]): Draft[] => {
    const [fence, declaration, member] = key.split('\0') as [ApiChange['fence'], string, string];
    // The worst, as the edited declaration itself shows it where it does.
    const isOwn = ({ unit, subject }: Judged): number =>
      Number(!!unit.after.declarations?.some((node) => node === subject.after));
    // A new required parameter makes those before it required too, and is the cause.
    const isCause = ({ difference }: Judged): number =>
      Number(difference.kind === 'requiredParameter');
    judged.sort(
      (a, b) =>
        b.level - a.level ||
        isOwn(b) - isOwn(a) ||
        isCause(b) - isCause(a) ||
        a.subject.trail.length - b.subject.trail.length,
    );
    const [worst] = judged as [Judged];
    const { subject, level, unit } = worst;
    const node = (subject.after ?? subject.before)!;
    const name = isOwn(worst)
      ? nameOfUnit(unit)
      : (names.get(node) ?? nameOf(node)?.getText() ?? nameOfUnit(unit));
    const path = pathOf(node);
    if (path !== undefined && fencing.isOff(path, name)) return [];

    const reaching = unique(judged.map((each) => each.unit)).flatMap((each) =>
      remember(reachedFrom, each, () => flows.reaching(each)),
    );
    const reaches = reaching.map((record) => names.get(record.units[0]!) ?? record.name);
    const frozen = scope.fence === 'frozen' ? scope.exports[0]!.name : undefined;
    const symbol = member ? `${name}.${member}`.replace('.[', '[') : name;
    const observation: Observation = {
      ...describe(
        pairing,
        judged,
        spokenName(name.replace(/^.*:/, ''), node),
        spokenName(nameOfUnit(unit)),
        fence,
        alike.get(key),
      ),
      ...(inComponent(
        pairing.both.sides,
        placeOf(pairing, worst),
        worst.difference.at.trail[0],
      ) ?? {
        path: (exports[0]!.exposure.after ?? exports[0]!.exposure.before)!,
      }),
      symbol: frozen !== undefined && frozen !== name ? frozen : symbol,
      reaches: fence === 'internal' ? [] : unique(reaches).filter((other) => other !== name),
    };
    const fixes =
      level === BREAKING || fence === 'frozen' ? signatureFixes(pairing, judged, fence) : [];
    const mark = fence === 'public' ? clearingMark(pairing, judged, ifSealed) : undefined;
    if (mark) observation.detail += ` ${mark.advice}`;
    if (mark?.fix) fixes.push(mark.fix);
    const packages = new Map(
      scope.fence === 'public' && fence !== 'internal' ? [[scope.owner, level]] : [],
    );
    const attempts = (): Attempt[] =>
      judged
        .filter((each) => each.level === BREAKING && !isComponentSymbol(each.unit.after))
        .filter(({ difference }) => !difference.at.trail.some(({ role }) => role))
        .slice(0, 2)
        .flatMap((each) => useAttempts(pairing.checker, flows, each));
    if (fixes.length > 0 && fence !== 'internal') observation.fixes = fixes;
    return [
      {
        change: {
          declaration,
          member,
          exports: namesOf(reaching),
          fence,
          level,
          packages,
          observation,
        },
        attempts,
        hides: () => hiddenBehind(pairing, judged),
      },
    ];
  });
}

/** For each unit and each declaration, the plainest name that it is exported under. */
function exportedNames(exports: Export[]): Map<Unit | ts.Node, string> {
  const names = new Map<Unit | ts.Node, string>();
  const rank = ({ name, after }: Export): number =>
    name.split('.').length * 2 + Number(name !== after?.symbol.name);
  for (const { name, units, after } of exports.toSorted(
    (a, b) => rank(b) - rank(a) || compareText(b.name, a.name),
  ))
    for (const key of [...units, ...(after?.symbol.declarations ?? [])]) names.set(key, name);
  return names;
}

function placeOf({ both }: Pairing, { subject, unit }: Judged): Place | undefined {
  const last = subject.trail.at(-1);
  const gone = last && !last.after && last === subject.member ? last.before : undefined;
  const oldPath = gone && pathOf(gone);
  const isAugmentation = !!ts.findAncestor(
    gone,
    (node) => ts.isModuleDeclaration(node) && isAmbientBlock(node),
  );
  if (isAugmentation && oldPath !== undefined && both.sides.differs(oldPath))
    return placeAfter(both.sides, oldPath, lineOf(gone!));
  const isOwn =
    oldPath !== undefined &&
    both.sides.differs(oldPath) &&
    subject.after &&
    pathOf(subject.after) === both.sides.newPath(oldPath);
  const node = [nodeOf(subject), ...(unit.after.declarations ?? [])].find(
    (each) => each && pathOf(each) !== undefined,
  );
  if (!isOwn) return node && placeOfNode(node);
  // Where the member was, if that is still inside its declaration.
  const place = placeAfter(both.sides, oldPath, lineOf(gone!));
  if (isComponent(oldPath)) return place;
  const first = lineOf(subject.after!);
  const lines = subject.after!.getText().split('\n').length;
  return place.line! > first && place.line! < first + lines ? place : placeOfNode(node!);
}

function describe(
  { checker }: Pairing,
  judged: Judged[],
  name: string,
  unitName: string,
  fence: ApiChange['fence'],
  others = 0,
): Pick<Fact, 'detail' | 'identity' | 'old_signature' | 'new_signature'> {
  const [worst] = judged as [Judged];
  const { subject, difference, level } = worst;
  const isBlamed = subject.trail.length === 0 && difference.at.trail.length > 0;
  const told = ({ difference: each, subject: { trail } }: Judged): Difference => ({
    ...each,
    kind: each.kind === 'requiredProperty' && level <= COMPATIBLE ? 'added' : each.kind,
    at: { ...each.at, trail },
  });
  const sayings = unique(
    judged
      .filter((each) => each.level === level && each.unit === worst.unit)
      .slice(0, 20)
      .map((each) => whatChanged(checker, name, told(each), 'forId')),
  );
  const what = isBlamed
    ? `${code(name)} changed, so ${whatChanged(checker, unitName, difference)}`
    : whatChanged(checker, name, told(worst));
  const ending =
    fence === 'frozen'
      ? `, but ${difference.at.isFrozen ? phrase(name, subject.trail.slice(0, 1)) : 'this type'} is frozen`
      : consequence(worst);

  const { member } = subject;
  const nodes = member ? [member.before, member.after] : [subject.before, subject.after];
  const [before, after] = nodes.map((node) => node && signatureText(checker, node));
  // The compiler orders a union by when it first met each member, which moving code can alter.
  const words = [...sayings, before, after].join(' ').match(/[\w$]+|[?[]/g) ?? [];
  return {
    detail: `${what.charAt(0).toUpperCase()}${what.slice(1)}${others > 0 ? `, like ${others} others that come from a dependency` : ''}${ending}.`,
    ...(before && { old_signature: before }),
    ...(after && { new_signature: after }),
    identity: [name, member?.name, ...words.sort()].join(' '),
  };
}
