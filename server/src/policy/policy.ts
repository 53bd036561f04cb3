import type * as z from 'zod/mini';
import type { Snapshot } from '../git/snapshot';
import { GateError } from '../support/errors';
import { readBoard } from './board';
import { PolicyErrors } from './errors';
import { readJson } from './read-json';
import { parseRules, type Rule } from './rules';
import {
  type Config,
  configSchema,
  type Contract,
  contractSchema,
  POLICY_FILES,
  stateSchema,
} from './schemas';

export interface Policy {
  config: Config;
  contract?: Contract;
  rules: Rule[];
  /** One for each file that cannot be read. Such a file counts as absent above. */
  errors: GateError[];
}

/** Undefined where the snapshot has no such file. */
export function readPolicyText(snapshot: Snapshot, path: string): string | undefined {
  const text = snapshot.read(path);
  if (text === undefined && snapshot.blobId(path))
    throw new GateError(`${path} is not text. Save it as UTF-8.`, { path });
  return text;
}

export function readPolicyFile<Schema extends z.ZodMiniType>(
  snapshot: Snapshot,
  path: string,
  schema: Schema,
): z.output<Schema> | undefined {
  const text = readPolicyText(snapshot, path);
  return text === undefined ? undefined : readJson(schema, text, path);
}

export function loadPolicy(snapshot: Snapshot): Policy {
  const errors: GateError[] = [];
  const attempt = <T>(read: () => T): T | undefined => {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof GateError)) throw error;
      errors.push(error);
      return undefined;
    }
  };
  snapshot.preload(Object.values(POLICY_FILES));
  return {
    config:
      attempt(() => readPolicyFile(snapshot, POLICY_FILES.config, configSchema)) ??
      configSchema.parse({}),
    contract: attempt(() => readPolicyFile(snapshot, POLICY_FILES.contract, contractSchema)),
    rules: attempt(() => parseRules(readPolicyText(snapshot, POLICY_FILES.rules) ?? '')) ?? [],
    errors,
  };
}

const READERS = new Map<string, (text: string, path: string) => unknown>([
  [POLICY_FILES.config, (text, path) => readJson(configSchema, text, path)],
  [POLICY_FILES.contract, (text, path) => readJson(contractSchema, text, path)],
  [POLICY_FILES.state, (text, path) => readJson(stateSchema, text, path)],
  [POLICY_FILES.tasks, readBoard],
  [POLICY_FILES.rules, parseRules],
]);

/** Every error in this text, each with its line. None for a file that is no policy file. */
export function policyErrors(path: string, text: string): GateError[] {
  try {
    READERS.get(path)?.(text, path);
    return [];
  } catch (error) {
    if (error instanceof PolicyErrors) return error.all;
    throw error;
  }
}
