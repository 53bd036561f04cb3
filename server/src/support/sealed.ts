import fs from 'node:fs';
import v8 from 'node:v8';
import { attempt, writeAtomically } from './files';
import { digest } from './text';

const sealOf = (key: string, data: Buffer): string => `${digest(key, data)}\n`;

/** What was stored for the same `key`. A file that is missing, stale or damaged gives nothing. */
export function readSealed<Value>(file: string, key: string): Value | undefined {
  try {
    const bytes = fs.readFileSync(file);
    const start = bytes.indexOf('\n') + 1;
    const data = bytes.subarray(start);
    return bytes.toString('latin1', 0, start) === sealOf(key, data)
      ? (v8.deserialize(data) as Value)
      : undefined;
  } catch {
    return undefined;
  }
}

export function writeSealed(file: string, key: string, value: unknown): void {
  const data = v8.serialize(value);
  attempt(() => writeAtomically(file, Buffer.concat([Buffer.from(sealOf(key, data)), data])));
}
