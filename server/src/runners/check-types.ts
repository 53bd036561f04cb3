import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { TypeCheck, TypeProblem } from '../evidence/test-runs';
import type { Change } from '../git/change';
import type { Snapshot } from '../git/snapshot';
import type { Tree } from '../sandbox/contents';
import { append } from '../support/maps';
import { redact } from '../support/redact';
import { splitLines } from '../support/text';
import { workspaceOf } from '../workspace/workspace';
import { isLack, type Lack } from './adapter';
import { changesVersions } from './blame';
import { cleaned, pathIn } from './events';
import { buildsFor, causeOf } from './preparation';
import type { Trials } from './trials';
import type { TypeChecker } from './type-checkers';

/** Runs a checker on the target and, only if that has errors, on the base. Always in the copy: it may write. */
export async function checkTypes(
  trials: Trials,
  change: Change,
  checker: TypeChecker,
): Promise<TypeCheck> {
  const { name, folder, before, isInTests, lack } = checker;
  const none = { name, isInTests, added: [], oldCount: 0 };
  if (lack) return { ...none, ...lack };
  const builds = buildsFor(workspaceOf(change.target), checker);

  const errorsIn = (tree: Tree, command: string): Promise<{ errors: TypeProblem[] } | Lack> =>
    trials.perform({ name, folder, command, tree, builds, before }, async (place) => {
      const chunks: Buffer[] = [];
      const outcome = await trials.line(checker, place, {
        onStdout: (chunk) => chunks.push(chunk),
      });
      const text = stripVTControlCharacters(
        `${Buffer.concat(chunks).toString()}\n${outcome.stderr}`,
      );
      const errors = readErrors(text, place.root, folder);
      // With a sibling's types missing, the errors would be about that.
      const [step, failure] = [...place.failed][0] ?? [checker, outcome];
      const isRead =
        outcome.exitCode === 0 ||
        (outcome.exitCode !== null && errors[0] && place.failed.size === 0);
      return isRead
        ? { errors }
        : {
            problem: `\`${redact(step.line)}\` ${causeOf(failure)}. Run it yourself, and mend what it reports.`,
          };
    });

  const now = await errorsIn(await trials.places.target(), checker.line);
  if (isLack(now)) return { ...none, problem: now.problem };
  const base = now.errors[0] && (await trials.places.base());
  const then = base && (await errorsIn(base, `${checker.line} (on the base)`));
  const old = then && !isLack(then) ? then.errors : [];
  const added = newAmong(change, now.errors, old);
  const oldCount = now.errors.length - added.length;
  return { ...none, added, oldCount, isBaseInDoubt: oldCount > 0 && changesVersions(change) };
}

const FORMATS = [
  // tsc and its kin, plain or `--pretty`. A message goes on in indented lines.
  /^(?:(?<file>.+?)(?:\((?<line>\d+),(?<column>\d+)\): |:(?<line2>\d+):(?<column2>\d+) - ))?error (?<message>TS\d+: .*(?:\n {2}.*)*)/gm,
  // svelte-check, for machines and for people.
  /^\d+ ERROR "(?<file>.+?)" (?<line>\d+):(?<column>\d+) "(?<message>.*)"$/gm,
  /^(?<file>.+):(?<line>\d+):(?<column>\d+)\nError: (?<message>.*)/gm,
];

export function readErrors(output: string, root: string, folder: string): TypeProblem[] {
  const text = output.replaceAll('\r\n', '\n');
  const errors = FORMATS.flatMap((format) => [...text.matchAll(format)]).map(({ groups = {} }) => {
    const { file, line = groups.line2, column = groups.column2, message = '' } = groups;
    return {
      ...(file && {
        path: pathIn(root, path.resolve(root, folder, file)) ?? file,
        line: Number(line),
        column: Number(column),
      }),
      message: cleaned(message.replace(/\s*\n\s*/g, ' '), `${root.replaceAll(path.sep, '/')}/`),
    };
  });
  return [...new Map(errors.map((error) => [JSON.stringify(error), error])).values()];
}

/** An old error may have moved, to another line or file, and its message may name a type that changed. */
function newAmong({ parents }: Change, errors: TypeProblem[], old: TypeProblem[]): TypeProblem[] {
  const { base, target, files } = parents[0]!;
  const renamed = new Map(files.map(({ oldPath, path }) => [oldPath, path]));
  const describe = (side: Snapshot, { path = '', line = 0, message }: TypeProblem): string[] => [
    side === base ? (renamed.get(path) ?? path) : path,
    (splitLines(side.read(path) ?? '')[line - 1] ?? '').replace(/[\s;,'"]/g, ''),
    message,
  ];
  const likenesses: ((parts: string[]) => string)[] = [
    (parts) => parts.join('\0'),
    ([file, code, message]) => [file, code, message!.split(':')[0]].join('\0'),
    ([, code, message]) => [code, message].join('\0'),
    ([file, , message]) => [file, message].join('\0'),
  ];
  const left = new Set(old.map((error) => describe(base, error)));
  return likenesses.reduce((rest, likeness) => {
    const candidates = new Map<string, string[][]>();
    for (const parts of left) append(candidates, likeness(parts), parts);
    return rest.filter(
      (error) => !left.delete(candidates.get(likeness(describe(target, error)))?.shift() ?? []),
    );
  }, errors);
}
