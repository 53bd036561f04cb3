import type { Snapshot } from '../git/snapshot';
import { withSlashes } from './disk';

/** The files of a snapshot, and where each would be on disk: the compiler needs absolute paths. */
export class Files {
  readonly root: string;
  private listing?: readonly string[];

  constructor(readonly snapshot: Snapshot) {
    this.root = withSlashes(snapshot.root).replace(/\/$/, '');
  }

  files(): readonly string[] {
    return (this.listing ??= this.snapshot.list());
  }

  has(path: string): boolean {
    return this.snapshot.blobId(path) !== undefined;
  }

  absolute(path: string): string {
    return `${this.root}/${path}`;
  }

  /** Undefined outside the repository. */
  relative(file: string): string | undefined {
    if (file === this.root) return '';
    return file.startsWith(`${this.root}/`) ? file.slice(this.root.length + 1) : undefined;
  }
}
