import type { Scope, Statement } from '../../languages/statement-model';
import { remember } from '../../support/maps';

/** How many of the blocks around a use declare its name. */
function depthOf(name: string, innermost: Scope | undefined): number {
  let depth = 0;
  for (let scope = innermost; scope; scope = scope.outer) depth += Number(scope.names.has(name));
  return depth;
}

/**
 * Tells a renamed variable from another variable in its place. In a rename a declaration of the old
 * name goes, one of the new name comes, and every use follows.
 */
export class Renames {
  /** By name: how many more declarations the change leaves, outside functions. */
  private readonly gains = new Map<string, number>();
  private readonly chosen = new Map<object, Map<string, string>>();

  constructor(before: string[], after: string[]) {
    for (const name of before) this.gains.set(name, (this.gains.get(name) ?? 0) - 1);
    for (const name of after) this.gains.set(name, (this.gains.get(name) ?? 0) + 1);
  }

  /** The names of a statement that no rename can have touched. */
  fixedNames({ names, scopes }: Statement): string {
    return names
      .map((name, at) => (this.gains.get(name) || depthOf(name, scopes[at]) ? '' : name))
      .join(' ');
  }

  /** Whether renames make `now` of `old`, with those accepted for `body` before. If so, they stand. */
  accept(old: Statement, now: Statement, body: object): boolean {
    const proposed: [Map<string, string>, string, string][] = [];
    const agrees = (owner: object, key: string, name: string): boolean => {
      const choices = remember(this.chosen, owner, () => new Map<string, string>());
      const earlier = proposed.find((other) => other[0] === choices && other[1] === key)?.[2];
      if (earlier === undefined) proposed.push([choices, key, name]);
      return (earlier ?? choices.get(key) ?? name) === name;
    };
    const isRenamed = old.names.every((was, at) => {
      const [is, before, after] = [now.names[at]!, old.scopes[at], now.scopes[at]];
      if (was === is) return true;
      const isLocal =
        depthOf(was, before) > depthOf(was, after) && depthOf(is, after) > depthOf(is, before);
      const isDeclared = this.gains.get(was)! < 0 && this.gains.get(is)! > 0;
      return (
        (isLocal || isDeclared) &&
        agrees(declaring(was, before) ?? body, `from ${was}`, is) &&
        agrees(declaring(is, after) ?? body, `to ${is}`, was)
      );
    });
    if (isRenamed) for (const [choices, key, name] of proposed) choices.set(key, name);
    return isRenamed;
  }
}

const declaring = (name: string, scope: Scope | undefined): Scope | undefined =>
  !scope || scope.names.has(name) ? scope : declaring(name, scope.outer);
