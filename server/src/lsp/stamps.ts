import fs from 'node:fs';
import path from 'node:path';
import type { RepositoryPaths } from '../analysis/git-state';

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

function stampOf(file: string): { stamp: string; written: number } {
  try {
    const stat = fs.statSync(file, { throwIfNoEntry: false });
    if (stat)
      return {
        stamp: [stat.ino, stat.size, stat.mtimeMs, stat.ctimeMs].join(),
        written: stat.ctimeMs,
      };
  } catch {
    // Unreadable is as good as absent.
  }
  return { stamp: '', written: 0 };
}

/** The files that staging, committing, merging, switching branch and running a command write. */
export function gitFiles(paths: RepositoryPaths): string[] {
  const { gitDir, commonDir, indexFile, evidenceDir } = paths;
  const head = path.join(gitDir, 'HEAD');
  const branch = fs.existsSync(head) && /^ref: (.+)/.exec(fs.readFileSync(head, 'utf8'))?.[1];
  const shared = ['packed-refs', 'reftable/tables.list', ...(branch ? [branch] : [])];
  return [
    indexFile,
    head,
    ...['feedback.jsonl', 'results'].map((name) => path.join(evidenceDir, name)),
    ...['MERGE_HEAD', 'FETCH_HEAD', 'reftable/tables.list'].map((name) => path.join(gitDir, name)),
    ...shared.map((name) => path.join(commonDir, name)),
  ];
}
