import { withoutLayout } from '../../git/loose-line-map';
import { append } from '../../support/maps';
import { splitLines } from '../../support/text';
import type { Routine, Statements } from '../statement-model';
import { blankComments } from './comments';
import { functionNameIn } from './declarations';
import { textExecutable } from './executable';

const TEXT = /"(?:\\.|[^"\\])*"/g;
const NAME = /[\p{L}_$][\p{L}\p{N}_$]*/gu;
const KEYWORD = /^(if|elif|for|while|switch|match|return|raise|throw|yield|defer|with)\b/;

/** Each line that can execute, as a statement. Indentation tells which function it is in. */
export function textStatements(text: string, file: string): Statements {
  const bodies: Statements['bodies'] = new Map();
  const executable = textExecutable(text, file);
  const open: { indent: number; label: string; routine: Routine }[] = [];
  splitLines(blankComments(text, file)).forEach((raw, index) => {
    const [indent, line] = [raw.search(/\S/), index + 1];
    // The end of a long header, or a brace on a line of its own, stands where the header does.
    if (indent < 0 || /[){]/.test(raw[indent]!)) return;
    while (open.length > 0 && indent <= open.at(-1)!.indent) open.pop();
    if (executable.has(line)) {
      const code = withoutLayout(raw);
      // What a string interpolates is code.
      const textless = code.replace(
        TEXT,
        (quoted) => `"${quoted.match(/\{[^{}]*\}/g)?.join() ?? ''}`,
      );
      const names = textless.match(NAME) ?? [];
      append(bodies, open[0]?.label ?? '', {
        kind: KEYWORD.exec(code)?.[0] ?? '',
        shape: textless.replace(NAME, '$'),
        names,
        scopes: [],
        texts: code.match(TEXT)?.join() ?? '',
        lines: [line],
        routine: open.at(-1)?.routine,
      });
    }
    const label = functionNameIn(raw.trim());
    if (label) open.push({ indent, label, routine: { name: open[0] ? label : '', line } });
  });
  return { bodies, declared: [] };
}
