import { isComponent } from '../../../support/file-kinds';
import type { CompileError } from '../program/own-program';
import { code } from '../report/wording';

/** Types that a framework's tools made up, and that no user wrote. */
const GENERATED = /__VLS_|\$\$|VNodeProps|ComponentPublicInstance|CreateComponentPublicInstance/;

/** The compiler's message as a sentence. In a template it is mostly about generated types. */
export function plainMessage({ place, message, reason }: CompileError): string {
  const text =
    isComponent(place.path) && GENERATED.test(message + reason) ? inUsersWords(reason) : message;
  return text.replace(/(?<![.?])$/, '.');
}

function inUsersWords(reason: string): string {
  const one = /^Property '(.+?)' is missing in type/.exec(reason)?.[1];
  if (one) return `The required prop ${code(one)} is missing`;
  const many = /is missing the following properties from type .*': (.*)/.exec(reason)?.[1];
  if (many) return `Required props are missing: ${many}`;
  const unknown = /'([^']+)' does not exist (in|on) type/.exec(reason);
  if (unknown) return `There is no ${unknown[2] === 'in' ? 'prop ' : ''}${code(unknown[1]!)}`;
  return GENERATED.test(reason) ? 'What the template gives no longer fits' : reason;
}
