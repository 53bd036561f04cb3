import type { TestFailure } from '../findings/finding';
import { splitLines } from '../support/text';
import { nameOf } from '../workspace/paths';
import type { Parted } from './sides';

const SAYS_MISSING =
  /is not (a function|a constructor|defined)|not provide an export|not found|cannot (find|import)|failed to (load|resolve)|no (module named|attribute)|has no exported|undefined|not exist|ENOENT/i;
// The words of those messages, and of the languages.
const PLAIN = new Set(
  `a an and as async await class const constructor def default defined else export false file find for
  from func function id if import in index is js let load module name named new no not null of or requested return
  self src test the this throw to true ts type undefined url var`.split(/\s+/),
);

const wordsIn = (text = ''): Set<string> =>
  new Set(text.match(/[A-Za-z_$][\w$]*/g)?.filter((word) => !PLAIN.has(word)));

/** Tells the old tests that fail because what they tested has left the code, or has another name. */
export class Removals {
  /** Names that a file has lost, and those of files that are gone. */
  private readonly moved = new Set<string>();
  /** Words that a file lost as it shrank, and that no changed file has any more. */
  private readonly deleted = new Set<string>();

  constructor({ base, target, code }: Parted) {
    const remaining = wordsIn(code.map(({ path }) => target.read(path)).join('\n'));
    for (const { path, oldPath, status } of code.filter(({ status }) => status !== 'added')) {
      const [before = '', after = ''] = [base.read(oldPath), target.read(path)];
      const kept = wordsIn(status === 'modified' ? after : '');
      const name = status === 'modified' ? '' : oldPath.replace(/\/(index|__init__)\.\w+$/, '');
      for (const word of wordsIn(`${before} ${nameOf(name)}`)) {
        if (!kept.has(word)) this.moved.add(word);
        if (!remaining.has(word) && splitLines(after).length < splitLines(before).length)
          this.deleted.add(word);
      }
    }
  }

  /** Whether it failed for want of such a name. `output` is what the runner printed beside it. */
  isMissing({ name, path, message }: TestFailure, output: string): boolean {
    const said = (name === path ? `${message}\n${output}` : message).replaceAll(path ?? '\0', '');
    return splitLines(said).some(
      (line) =>
        SAYS_MISSING.test(line) &&
        !/assert|expect/i.test(line) &&
        [...wordsIn(line)].some((word) => this.moved.has(word)),
    );
  }

  /** Whether a test's code uses something that was deleted. */
  isUsedBy(code: string): boolean {
    return [...wordsIn(code)].some((word) => this.deleted.has(word));
  }
}
