import fs from 'node:fs';
import path from 'node:path';
import { failureOf, type Judgement } from '../gate/judgement';
import { renderGithub } from '../render/github';
import { renderMarkdown } from '../render/markdown';
import { renderMutationReport } from '../render/mutation-report';
import { renderSarif } from '../render/sarif';
import { renderText } from '../render/text';
import { errorCode, GateError } from '../support/errors';
import { EXIT, inertJson, say, useColour } from './context';

export const RENDERERS = {
  text: renderText,
  json: ({ report }: Judgement) => `${JSON.stringify(report, null, 2)}\n`,
  markdown: renderMarkdown,
  sarif: renderSarif,
  github: renderGithub,
  'mutation-report': renderMutationReport,
};

export interface Output {
  format?: keyof typeof RENDERERS;
  output?: string;
  /** Git refuses the commit if this blocks. */
  isHook?: boolean;
}

/** Prints the verdict and sets the exit code. Throws where the gate could not judge. */
export function report(
  judgement: Judgement,
  { format = 'text', output, isHook }: Output = {},
): void {
  const failure = failureOf(judgement);
  if (failure) throw new GateError(failure.message);
  const text = RENDERERS[format](judgement, output === undefined && useColour(), isHook);
  if (output !== undefined) writeOutput(output, text);
  else if (format === 'markdown') say(text);
  else process.stdout.write(format === 'text' || format === 'github' ? text : inertJson(text));
  process.exitCode = judgement.report.passed ? EXIT.passed : EXIT.blocked;
}

export function writeOutput(file: string, text: string): void {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  } catch (error) {
    throw new GateError(
      `${file} cannot be written (${errorCode(error)}). Choose another --output.`,
    );
  }
}
