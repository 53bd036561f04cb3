import { readJson } from '../policy/read-json';
import { parseRules } from '../policy/rules';
import {
  boardSchema,
  configSchema,
  contractSchema,
  POLICY_FILES,
  stateSchema,
} from '../policy/schemas';
import { GateError } from '../support/errors';

const READERS: Record<string, (text: string, path: string) => unknown> = {
  [POLICY_FILES.config]: (text, path) => readJson(configSchema, text, path),
  [POLICY_FILES.contract]: (text, path) => readJson(contractSchema, text, path),
  [POLICY_FILES.tasks]: (text, path) => readJson(boardSchema, text, path),
  [POLICY_FILES.state]: (text, path) => readJson(stateSchema, text, path),
  [POLICY_FILES.rules]: (text) => parseRules(text),
};

/** None for a file that is no policy file. */
export function policyErrors(path: string, text: string): GateError[] {
  try {
    if (Object.hasOwn(READERS, path)) READERS[path]!(text, path);
    return [];
  } catch (error) {
    if (error instanceof GateError) return [error];
    throw error;
  }
}
