import { GateError } from '../support/errors';
import { LIMITS, MEGABYTE } from '../support/limits';
import type { BlobStore, Content } from './blobs';

/** The regular files of a commit, the index or the working tree. Nothing else reads user source. */
export interface Snapshot {
  /** The repository's folder, where its dependencies are installed. */
  readonly root: string;
  /** From the root, with `/`, in no promised order. */
  list(): readonly string[];
  /** Equal ids mean equal content. Undefined where there is no such file. */
  blobId(path: string): string | undefined;
  /** Text with LF line ends and no byte-order mark. Undefined for absent and binary files. */
  read(path: string): string | undefined;
  /** Makes later reads of these paths cost at most one git call together. */
  preload(paths: Iterable<string>): void;
}

export const isRegularFile = (mode: string): boolean => mode.startsWith('100');

function textOf({ text, oversized }: Content, path: string): string | undefined {
  if (!oversized) return text;
  throw new GateError(
    `${path} is over the limit of ${LIMITS.sourceBytes / MEGABYTE} MB for a source file. Split it, or keep it out of git.`,
    { path },
  );
}

export class TreeSnapshot implements Snapshot {
  private readonly ids = new Map<string, string>();

  /** `listing` is the output of `ls-tree -r -z`. */
  constructor(
    private readonly blobs: BlobStore,
    listing: string,
  ) {
    for (const row of listing.split('\0')) {
      const tab = row.indexOf('\t');
      if (isRegularFile(row))
        this.ids.set(row.slice(tab + 1), row.slice('100644 blob '.length, tab));
    }
  }

  get root(): string {
    return this.blobs.root;
  }

  list(): readonly string[] {
    return [...this.ids.keys()];
  }

  blobId(path: string): string | undefined {
    return this.ids.get(path);
  }

  read(path: string): string | undefined {
    const id = this.ids.get(path);
    return id && textOf(this.blobs.get({ id, path }), path);
  }

  preload(paths: Iterable<string>): void {
    preload(this.blobs, this, paths);
  }
}

/** A file that differs from the snapshot below. `content` is set where git does not hold it. */
export interface OverlayFile {
  id: string;
  content?: Content;
}

/** A snapshot told by its differences from another: most files are the same in both. */
export class OverlaySnapshot implements Snapshot {
  private paths?: readonly string[];

  constructor(
    private readonly blobs: BlobStore,
    private readonly below: Snapshot,
    /** Null marks a path that is not a regular file here. */
    private readonly differences: ReadonlyMap<string, OverlayFile | null>,
  ) {}

  /** The same files in one layer, however many lie below. */
  flattened(): OverlaySnapshot {
    const { blobs, below, differences } = this;
    if (!(below instanceof OverlaySnapshot)) return this;
    const merged = new Map([...below.differences, ...differences]);
    return new OverlaySnapshot(blobs, below.below, merged).flattened();
  }

  get root(): string {
    return this.blobs.root;
  }

  list(): readonly string[] {
    return (this.paths ??= [
      ...this.below.list().filter((path) => !this.differences.has(path)),
      ...[...this.differences].flatMap(([path, file]) => (file ? [path] : [])),
    ]);
  }

  blobId(path: string): string | undefined {
    return this.differences.has(path) ? this.differences.get(path)?.id : this.below.blobId(path);
  }

  read(path: string): string | undefined {
    const file = this.differences.get(path);
    if (file === undefined) return this.below.read(path);
    return file ? textOf(file.content ?? this.blobs.get({ id: file.id, path }), path) : undefined;
  }

  preload(paths: Iterable<string>): void {
    preload(
      this.blobs,
      this,
      [...paths].filter((path) => !this.differences.get(path)?.content),
    );
  }
}

function preload(blobs: BlobStore, snapshot: Snapshot, paths: Iterable<string>): void {
  blobs.load(
    [...paths].flatMap((path) => {
      const id = snapshot.blobId(path);
      return id ? [{ id, path }] : [];
    }),
  );
}
