import type { Mutant } from '../languages/typescript/mutants';

export type NumberedMutant = Mutant & { id: number };

// A declaration, so that it exists even in a circular import. `process` reaches into every runner's
// sandbox, and is read once because a test may replace it.
const SWITCH = `function __gatepost(id) {
  __gatepost.ask = __gatepost.ask || (globalThis.process && globalThis.process.gatepostMutant);
  return !!__gatepost.ask && __gatepost.ask(id, globalThis);
}`;

/**
 * The file with all its mutants in it, each behind a switch:
 *   age >= 65   becomes   (__gatepost(1) ? (age > 65) : age >= 65)
 */
export function instrument(text: string, path: string, mutants: NumberedMutant[]): string {
  // Keeps the type of the expression, for a runner that checks the types of the tests.
  const cast = /\.[cm]?tsx?$/.test(path) ? ' as never' : '';
  const wraps = mutants.flatMap(({ id, span, statement, replacement }) =>
    replacement === ''
      ? [{ span, open: `{if (!__gatepost(${id})) `, close: '}' }]
      : [
          // Without semicolons, a line that begins with a bracket would continue the one above.
          ...(statement ? [{ span: statement, open: '{', close: '}' }] : []),
          { span, open: `(__gatepost(${id}) ? (${replacement})${cast} : `, close: ')' },
        ],
  );
  const isBlock = ({ close }: { close: string }): number => Number(close === '}');
  wraps.sort((a, b) => a.span[0] - b.span[0] || b.span[1] - a.span[1] || isBlock(b) - isBlock(a));

  const insertions = new Map<number, string>();
  for (const { span, open } of wraps)
    insertions.set(span[0], (insertions.get(span[0]) ?? '') + open);
  for (const { span, close } of wraps)
    insertions.set(span[1], close + (insertions.get(span[1]) ?? ''));
  let result = text;
  for (const [at, added] of [...insertions].sort(([a], [b]) => b - a))
    result = result.slice(0, at) + added + result.slice(at);
  // A negative id says that the file was loaded.
  const ending = `\n;${SWITCH}\n__gatepost(${-mutants[0]!.id});\n`;
  return result.replace(/^(#!.*\n)?/, '$&// @ts-nocheck\n') + ending;
}
