import type { Change } from '../git/change';
import { GitRefusal } from '../git/command';
import { holds, listTree, listWorkingTree } from '../git/listing';
import type { Repository } from '../git/repository';
import { BOOKKEEPING } from '../policy/schemas';
import { GateError } from '../support/errors';
import { remember } from '../support/maps';
import { once } from '../support/once';
import { assertRoom, clearAbandonedFolders, temporaryRoot } from '../support/temporary';
import { packageFolders } from '../workspace/manifests';
import { joinPath } from '../workspace/paths';
import { Contents, type Tree } from './contents';
import { Copy, type Product } from './copy';
import { ignoredFiles } from './ignored-files';
import { learnEnvFiles, type Surroundings, surroundingsOf } from './surroundings';

interface InCopy {
  root: string;
  env: NodeJS.ProcessEnv;
}

/** Where the trees of one change can be run: the target in place, if it is what is on disk, and any in the copy. */
export class Places {
  private copy?: Copy;
  private lastTurn: Promise<unknown> = Promise.resolve();
  private contents = new WeakMap<Tree, Promise<Contents>>();
  private disk = once(() => listWorkingTree(this.repository));
  /** As of now: a run in place may have changed them. */
  surroundings = once(() => this.survey());

  constructor(
    private readonly repository: Repository,
    private readonly change: Change,
    private readonly carry: string[],
  ) {}

  readonly target = once(async (): Promise<Tree> => {
    const { repository, change } = this;
    return change.tree
      ? { files: await listTree(repository, change.tree), staged: change.tree }
      : { files: (await this.disk()).files, staged: await repository.indexTree() };
  });

  /** Undefined before the first commit. */
  readonly base = once(async (): Promise<Tree | undefined> => {
    const { tree } = this.change.baseCommit ?? {};
    return tree === undefined
      ? undefined
      : { files: await listTree(this.repository, tree), staged: tree };
  });

  /** Undefined where the working tree is not the target, before or after `work`. */
  async inPlace<Result>(work: (root: string) => Promise<Result>): Promise<Result | undefined> {
    const isTarget = async (): Promise<boolean> => {
      // Loading execa takes as long as git does to answer.
      const [disk, { files }] = await Promise.all([
        this.disk(),
        this.target(),
        this.prepare(),
        import('execa'),
      ]);
      return holds(disk, files, BOOKKEEPING);
    };
    if (!(await isTarget())) return undefined;
    const result = await guarded(() => work(this.repository.root));
    this.disk = once(() => listWorkingTree(this.repository));
    this.surroundings = once(() => this.survey());
    return (await isTarget()) ? result : undefined;
  }

  /** One at a time, in the order asked. */
  inCopy<Result>(
    tree: Tree,
    products: (copy: InCopy) => Promise<Product[]>,
    work: (copy: InCopy) => Promise<Result>,
  ): Promise<Result> {
    const turn = async (): Promise<Result> => {
      await this.prepare();
      const copy = (this.copy ??= new Copy(this.repository));
      const place = { root: copy.root, env: copy.environment() };
      const contents = await remember(this.contents, tree, () => this.contentsOf(tree, copy));
      await copy.bring(contents, await products(place)).catch((error: unknown) => {
        // Git does not hold the text that was unstaged.
        if (this.change.tree || !(error instanceof GitRefusal)) throw error;
        throw new GateError('The working tree changed while the gate ran. Run it again.');
      });
      return work(place);
    };
    const result = this.lastTurn.then(() => guarded(turn));
    this.lastTurn = result.catch(() => undefined);
    return result;
  }

  /** From now on the copy has installed packages of its own. False if it had them already. */
  copyPackages(): boolean {
    if (!this.copy || this.copy.copiesPackages) return false;
    this.contents = new WeakMap();
    return (this.copy.copiesPackages = true);
  }

  release(): void {
    this.copy?.release();
    this.copy = undefined;
  }

  private readonly prepare = once(async () => {
    clearAbandonedFolders();
    assertRoom(temporaryRoot());
    await learnEnvFiles(this.repository, await this.surroundings());
  });

  private survey(): Promise<Surroundings> {
    return surroundingsOf(this.repository, this.carry);
  }

  private async contentsOf(tree: Tree, copy: Copy): Promise<Contents> {
    const { repository, change, carry } = this;
    const ignored = copy.copiesPackages
      ? await ignoredFiles(repository, [...carry, 'node_modules'])
      : await this.surroundings();
    // They are needed even where nobody told git to ignore them.
    const modules = packageFolders(change.target).map((folder) => joinPath(folder, 'node_modules'));
    const installed = [...new Set([...ignored.installed, ...modules])];
    return new Contents(repository.root, copy.root).add(repository, tree, await this.disk(), {
      ...ignored,
      installed,
    });
  }
}

/** Whatever else went wrong or right, a full disk is the thing to report. */
async function guarded<Result>(work: () => Promise<Result>): Promise<Result> {
  const result = await work().catch((error: unknown) => {
    assertRoom(temporaryRoot(), error);
    throw error;
  });
  assertRoom(temporaryRoot());
  return result;
}
