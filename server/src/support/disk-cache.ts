import fs from 'node:fs';
import path from 'node:path';
import v8 from 'node:v8';
import { attempt, readBytes, writeAtomically } from './files';
import { once } from './once';
import { digest } from './text';
import { VERSION } from './version';

/** Another build may work the same input out differently. The engine lies beside every bundle. */
const build = once(() => digest(VERSION, readBytes(path.join(__dirname, 'engine.js')) ?? ''));

/** Results that are dear to work out, kept between runs. One that is missing, stale or damaged is absent. */
export class DiskCache {
  constructor(private readonly folder: string) {}

  /** What was last stored under `name`, if that was for the same `key`. */
  get<Value>(name: string, key: string): Value | undefined {
    try {
      const bytes = fs.readFileSync(path.join(this.folder, name));
      const start = bytes.indexOf('\n') + 1;
      const data = bytes.subarray(start);
      return bytes.toString('latin1', 0, start) === seal(key, data)
        ? (v8.deserialize(data) as Value)
        : undefined;
    } catch {
      return undefined;
    }
  }

  set(name: string, key: string, value: unknown): void {
    const data = v8.serialize(value);
    attempt(() =>
      writeAtomically(
        path.join(this.folder, name),
        Buffer.concat([Buffer.from(seal(key, data)), data]),
      ),
    );
  }
}

const seal = (key: string, data: Buffer): string => `${digest(build(), key, data)}\n`;
