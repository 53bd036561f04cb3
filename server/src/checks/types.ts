import type { TypeCheck } from '../evidence/test-runs';
import type { Fact } from '../findings/finding';
import type { Snapshot } from '../git/snapshot';
import { plural, splitLines } from '../support/text';
import { installFixes } from './commands';

/** `reported` are the facts of the fences. An error that is one of them is not told twice. */
export function checkTypeErrors(
  checks: TypeCheck[],
  target: Snapshot,
  reported: Fact[],
  fingerprint: string,
): Fact[] {
  const told = new Set(
    reported
      .filter(({ code }) => code === 'fence.stale_caller' || code.startsWith('source.'))
      .map(({ path, line }) => `${path}:${line}`),
  );
  const errors = new Map(
    checks.flatMap(({ added }) => added).map((error) => [JSON.stringify(error), error]),
  );
  const added = [...errors.values()]
    .filter(({ path, line }) => !told.has(`${path}:${line}`))
    .map(({ path = '', line = 0, column = 1, message }): Fact => {
      const text = splitLines(target.read(path) ?? '')[line - 1];
      const width = /^[\w$]+|^./.exec(text?.slice(column - 1) ?? '')?.[0].length ?? 1;
      return {
        code: 'source.type_error',
        // An error may lie in a dependency, or in generated code.
        detail: text === undefined && path ? `${path}:${line}: ${message}` : message,
        identity: `${message} ${text?.trim() ?? path}`,
        ...(text !== undefined && { path, line, column, end_column: column + width }),
      };
    });

  return [
    ...added,
    ...checks.flatMap(({ name, problem, install, oldCount, isBaseInDoubt }): Fact[] => {
      const [identity, count] = [`${name} ${fingerprint}`, plural(oldCount, 'error')];
      if (problem)
        return [
          {
            code: 'types.not_run',
            detail: `The types were not checked. ${problem}`,
            fixes: installFixes(install),
            identity,
          },
        ];
      if (isBaseInDoubt) {
        const detail = `The check "${name}" reports ${count} that the base has too, but only with the dependency versions of this change to go by.`;
        return [{ code: 'source.type_error', detail, identity }];
      }
      const detail = `The check "${name}" reports ${count} that the base has too.`;
      return oldCount > 0 ? [{ code: 'types.already_failing', detail, identity }] : [];
    }),
  ];
}
