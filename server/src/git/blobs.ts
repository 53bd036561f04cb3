import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import { GateError } from '../support/errors';
import { isScript } from '../support/file-kinds';
import { LIMITS, MEGABYTE } from '../support/limits';
import { once } from '../support/once';
import { decodeText, encodingOf } from '../support/text';
import type { GitCommand } from './command';

/** `text` is absent for binary and oversized content. */
export interface Content {
  text?: string;
  oversized?: boolean;
}

export interface BlobRef {
  id: string;
  path: string;
}

const FEW = 3;

/** The text of git's blobs, cached by id, so that nothing ever needs invalidating. */
export class BlobStore {
  private readonly cache = new LRUCache<string, Content>({
    maxSize: 128 * MEGABYTE,
    sizeCalculation: ({ text }) => (text?.length ?? 0) + 100,
  });

  private readonly isPartialClone = once(() =>
    /^(remote\..*\.promisor|extensions\.partialclone)$/m.test(
      this.git.runSync(['config', '--list', '--name-only'], '').toString(),
    ),
  );

  constructor(
    private readonly git: GitCommand,
    readonly root: string,
    private readonly hashName: string,
  ) {}

  objectId(type: 'blob' | 'tree', bytes: Uint8Array): string {
    return createHash(this.hashName)
      .update(`${type} ${bytes.length}\0`)
      .update(bytes)
      .digest('hex');
  }

  /** Whether a file's bytes are that blob, as stored or as checked out with CRLF. */
  holds(bytes: Buffer, id: string): boolean {
    if (this.objectId('blob', bytes) === id) return true;
    if (!bytes.includes('\r\n')) return false;
    const stored = Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
    return this.objectId('blob', stored) === id;
  }

  get(blob: BlobRef): Content {
    if (!this.cache.has(blob.id)) this.load([blob]);
    return this.cache.get(blob.id)!;
  }

  /** Takes each blob from disk where the file there hashes to it, and the rest in one git call. */
  load(blobs: BlobRef[]): void {
    const missing = blobs.filter((blob) => {
      if (this.cache.has(blob.id)) return false;
      const bytes = readSmallFile(path.join(this.root, blob.path));
      if (!bytes || !this.holds(bytes, blob.id)) return true;
      this.cache.set(blob.id, toContent(bytes, blob.path));
      return false;
    });
    if (missing.length === 0) return;

    const ids = missing.map(({ id }) => `${id}\n`).join('');
    // In a partial clone cat-file fetches absent blobs one by one. Packing them fetches all at once.
    if (missing.length > FEW && this.isPartialClone())
      this.git.runSync(['pack-objects', '--stdout', '--window=0', '--compression=0'], ids);
    const output = this.git.runSync(['cat-file', '--batch'], ids);
    let at = 0;
    for (const blob of missing) {
      const start = output.indexOf('\n', at) + 1;
      const size = Number(output.toString('latin1', at, start).split(' ')[2]);
      if (Number.isNaN(size))
        throw new GateError(
          `Git has no content for ${blob.path}. Run \`git fsck\`, or fetch again.`,
        );
      this.cache.set(blob.id, toContent(output.subarray(start, start + size), blob.path));
      at = start + size + 1;
    }
  }
}

/** Undefined for anything but a readable regular file within the size limit. */
export function readSmallFile(file: string): Buffer | undefined {
  try {
    const stat = fs.lstatSync(file);
    return stat.isFile() && stat.size <= LIMITS.sourceBytes ? fs.readFileSync(file) : undefined;
  } catch {
    return undefined;
  }
}

export function toContent(bytes: Buffer, file: string): Content {
  // A zero byte in a string literal must not hide a script. `.ts` is also a video format, though,
  // whose packets start with "G" every 188 bytes.
  const isVideo = bytes[0] === 0x47 && bytes[188] === 0x47 && bytes[376] === 0x47;
  const hasZero = encodingOf(bytes) === 'utf-8' && bytes.subarray(0, 8000).includes(0);
  if (hasZero && (!isScript(file) || isVideo)) return {};
  return bytes.length > LIMITS.sourceBytes ? { oversized: true } : { text: decodeText(bytes) };
}
