import { LRUCache } from 'lru-cache';

// The base, the index, the saved text, and one to spare.
const VERSIONS_KEPT = 4;

/** What was made from each file's last few contents. A thousand saves cost no more than four. */
export class FileCache<Value extends object> {
  private readonly values: LRUCache<string, Value>;
  private readonly versions = new Map<string, string[]>();

  constructor(maxSize: number, sizeOf: (value: Value) => number) {
    this.values = new LRUCache({ maxSize, sizeCalculation: sizeOf });
  }

  get(file: string, version: string, make: () => Value): Value {
    const known = this.versions.get(file) ?? [];
    if (known[0] !== version) {
      const newestFirst = [version, ...known.filter((other) => other !== version)];
      for (const old of newestFirst.splice(VERSIONS_KEPT)) this.values.delete(`${old} ${file}`);
      this.versions.set(file, newestFirst);
    }
    const key = `${version} ${file}`;
    let value = this.values.get(key);
    if (!value) this.values.set(key, (value = make()));
    return value;
  }
}
