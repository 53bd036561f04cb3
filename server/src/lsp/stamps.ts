import fs from 'node:fs';
import path from 'node:path';
import type { RepositoryPaths } from './engine/messages';

// The pages of an HTML report, which lie beside the reports that matter.
const PAGE_PARTS = /\.(html|css|js|png|svg|gif)$/;

/**
 * Notices changes by polling. File watchers miss what matters here (a commit that leaves the index
 * alone, a deleted coverage folder), and many clients have none.
 */
export class Stamps {
  private stamps = new Map<string, string>();

  /** From now on, watches exactly these. A new one counts as changed if written after `since`. */
  watch(files: Iterable<string>, since: number): void {
    const first = (file: string): string => {
      const { stamp, written } = stampOf(file);
      return written >= since ? 'unseen' : stamp;
    };
    this.stamps = new Map([...files].map((file) => [file, this.stamps.get(file) ?? first(file)]));
  }

  has(file: string): boolean {
    return this.stamps.has(file);
  }

  /** The paths that changed since the last call. */
  changed(): string[] {
    return [...this.stamps].flatMap(([file, before]) => {
      const { stamp } = stampOf(file);
      this.stamps.set(file, stamp);
      return stamp === before ? [] : [file];
    });
  }
}

/** A folder's stamp covers the files directly in it. */
function stampOf(file: string, isTop = true): { stamp: string; written: number } {
  try {
    const stat = fs.statSync(file, { throwIfNoEntry: false });
    if (!stat) return { stamp: '', written: 0 };
    const names = isTop && stat.isDirectory() ? fs.readdirSync(file) : [];
    const inside = names
      .filter((name) => !PAGE_PARTS.test(name))
      .map((name) => stampOf(path.join(file, name), false));
    return {
      stamp: [
        stat.ino,
        stat.size,
        stat.mtimeMs,
        stat.ctimeMs,
        ...inside.map((s) => s.stamp),
      ].join(),
      written: inside.reduce((latest, { written }) => Math.max(latest, written), stat.ctimeMs),
    };
  } catch {
    return { stamp: '', written: 0 };
  }
}

/** The files that staging, committing, merging and switching branch write. */
export function gitFiles({ gitDir, commonDir, indexFile }: RepositoryPaths): string[] {
  const head = path.join(gitDir, 'HEAD');
  const branch = fs.existsSync(head) && /^ref: (.+)/.exec(fs.readFileSync(head, 'utf8'))?.[1];
  const shared = ['packed-refs', 'reftable/tables.list', ...(branch ? [branch] : [])];
  return [
    indexFile,
    head,
    ...['MERGE_HEAD', 'reftable/tables.list'].map((name) => path.join(gitDir, name)),
    ...shared.map((name) => path.join(commonDir, name)),
  ];
}
