import { readOwnJson, writeAtomically } from '../support/files';
import { digest } from '../support/text';

export interface SealedFile<Value> {
  read(): Value | undefined;
  write(value: Value): void;
}

/** A JSON file with a digest of what it vouches for. One that is damaged reads as absent. */
export function sealedFile<Value extends object>(
  file: string,
  contentOf: (value: Value) => Parameters<typeof digest>,
): SealedFile<Value> {
  const sealOf = (value: Value): string => digest(...contentOf(value));
  return {
    read: () => readOwnJson<Value & { seal: string }>(file, (one) => one.seal === sealOf(one)),
    write: (value) => writeAtomically(file, JSON.stringify({ ...value, seal: sealOf(value) })),
  };
}
