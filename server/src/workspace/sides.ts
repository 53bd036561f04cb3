import type { ChangedFile, Comparison } from '../git/change';
import type { Snapshot } from '../git/snapshot';
import { isModule } from '../support/file-kinds';
import { Disk } from './disk';
import type { Package } from './packages';
import { type Workspace, workspaceOf } from './workspace';

/** The base and the target as workspaces, and how their files correspond. */
export class Sides {
  /** What has been read of the installed dependencies. */
  readonly disk = new Disk();
  readonly base: Workspace;
  readonly target: Workspace;
  readonly files: readonly ChangedFile[];
  /** Whether one import may mean different files on the two sides. */
  readonly mayResolveApart: boolean;
  private readonly byOldPath: Map<string, ChangedFile>;
  private readonly byNewPath: Map<string, ChangedFile>;

  constructor(
    comparison: Comparison,
    /** Throws once the result is no longer wanted. */
    readonly checkpoint: () => void = () => undefined,
  ) {
    this.base = workspaceOf(comparison.base);
    this.files = comparison.files;
    const isEdit = ({ status, path }: ChangedFile): boolean =>
      status === 'modified' &&
      !/\.json$|\.config\.|pnpm-workspace/.test(path) &&
      this.base.has(path) &&
      comparison.target.blobId(path) !== undefined;
    const edited = this.files.map(({ path }) => path).filter(isModule);
    this.target = workspaceOf(
      comparison.target,
      this.files.every(isEdit) ? { workspace: this.base, edited } : undefined,
    );
    this.mayResolveApart = this.files.some(
      ({ status, path }) => status !== 'modified' || path.endsWith('.json'),
    );
    this.byOldPath = new Map(this.files.map((file) => [file.oldPath, file]));
    this.byNewPath = new Map(this.files.map((file) => [file.path, file]));
  }

  differs(path: string): boolean {
    return this.base.snapshot.blobId(path) !== this.target.snapshot.blobId(path);
  }

  /** The change to a file of the target. */
  changeAt(path: string): ChangedFile | undefined {
    return this.byNewPath.get(path);
  }

  /** Where a file of the base is in the target, renames followed. */
  newPath(oldPath: string): string {
    return this.byOldPath.get(oldPath)?.path ?? oldPath;
  }

  oldPath(newPath: string): string {
    return this.byNewPath.get(newPath)?.oldPath ?? newPath;
  }

  /** The same package on the other side: in the same place, or moved there under its name. */
  counterpartOf(owner: Package, own: Workspace): Package | undefined {
    const other = own === this.base ? this.target : this.base;
    const inPlace = other.packages.at(owner.folder);
    if (inPlace?.name === owner.name || owner.name === undefined) return inPlace;
    const moved = other.packages.named(owner.name);
    return moved && own.packages.at(moved.folder)?.name !== owner.name ? moved : inPlace;
  }

  /** The sides on which a file has to be looked at: one, unless it changed. */
  holding(path: string): Workspace[] {
    const sides = this.differs(path) ? [this.base, this.target] : [this.target];
    return sides.filter((side) => side.isCompilable(path));
  }
}

/** `snapshot`, with each path of `swaps` holding what `donor` has at the path given for it. */
export function patched(
  snapshot: Snapshot,
  donor: Snapshot,
  swaps: ReadonlyMap<string, string>,
): Snapshot {
  if (swaps.size === 0) return snapshot;
  const blobId = (path: string): string | undefined =>
    swaps.has(path) ? donor.blobId(swaps.get(path)!) : snapshot.blobId(path);
  return {
    root: snapshot.root,
    blobId,
    list: () => [
      ...snapshot.list().filter((path) => !swaps.has(path)),
      ...[...swaps.keys()].filter(blobId),
    ],
    read: (path) => (swaps.has(path) ? donor.read(swaps.get(path)!) : snapshot.read(path)),
    preload: (paths) => snapshot.preload(paths),
  };
}
