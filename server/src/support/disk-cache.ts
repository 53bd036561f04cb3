import path from 'node:path';
import { readBytes } from './files';
import { once } from './once';
import { readSealed, writeSealed } from './sealed';
import { digest } from './text';
import { VERSION } from './version';

/** Another build may work the same input out differently. The engine lies beside every bundle. */
const build = once(() => digest(VERSION, readBytes(path.join(__dirname, 'engine.js')) ?? ''));

/** Results that are dear to work out, kept between runs. One that is missing, stale or damaged is absent. */
export class DiskCache {
  constructor(private readonly folder: string) {}

  /** What was last stored under `name`, if that was for the same `key`. */
  get<Value>(name: string, key: string): Value | undefined {
    return readSealed(path.join(this.folder, name), build() + key);
  }

  set(name: string, key: string, value: unknown): void {
    writeSealed(path.join(this.folder, name), build() + key, value);
  }
}
