import type { Snapshot } from '../git/snapshot';
import { remember } from '../support/maps';
import { withSlashes } from './disk';
import { nameOf } from './paths';

/** The files of a snapshot, and where each would be on disk: the compiler needs absolute paths. */
export class Files {
  readonly root: string;
  private readonly names = new Map<string, string[]>();
  private listing?: readonly string[];

  constructor(readonly snapshot: Snapshot) {
    this.root = withSlashes(snapshot.root).replace(/\/$/, '');
  }

  files(): readonly string[] {
    return (this.listing ??= this.snapshot.list());
  }

  /** The names of the files directly in a folder. */
  namesIn(folder: string): string[] {
    const start = folder && `${folder}/`;
    return remember(this.names, folder, () =>
      this.files()
        .filter((path) => !path.includes('/', start.length) && path.startsWith(start))
        .map(nameOf),
    );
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
