import fs from 'node:fs';
import path from 'node:path';
import { checkOut, imitateRepository } from '../git/checkout';
import type { Repository } from '../git/repository';
import {
  discard,
  listFolder,
  patiently,
  pruneFolder,
  relativeInside,
  remove,
} from '../support/files';
import { readSealed, writeSealed } from '../support/sealed';
import { digest } from '../support/text';
import { VERSION } from '../support/version';
import { folderOf } from '../workspace/paths';
import type { Contents, Mount } from './contents';
import { freeSlot, takeSlot } from './copy-slots';
import sitecustomize from './injected/sitecustomize.py?raw';
import { mirror, noteWritten, scan, type Written } from './mirror';
import { isEnvFile } from './surroundings';

/** Work that leaves files in the copy, such as a build. They stay for as long as its `key` does. */
export interface Product {
  name: string;
  key: string;
  /** For a build: the ignored folders that it writes anew, so that the user's are left out. */
  replaces?: string[];
  /** Whether it succeeded. Absent where it is not needed now, and only worth keeping. */
  make?: () => Promise<boolean>;
}

const BUILDS_KEPT = 3;
const COPYING = { recursive: true, verbatimSymlinks: true, mode: fs.constants.COPYFILE_FICLONE };

interface State {
  written: Written;
  /** By product: the stamps of the files that it left or deleted, and the empty folders. */
  made: Map<string, { key: string; files: Map<string, string | undefined>; empty: string[] }>;
  /** Links to the installed packages led back to the user's source, so they are copied. */
  copiesPackages?: boolean;
}

/**
 * A folder that commands may run in. It outlives the run, and is brought from tree to tree by writing
 * only what differs. It is not under the git directory: Vitest and Jest skip paths with `.git` in them.
 */
export class Copy {
  readonly root: string;
  private readonly slot: string;
  private readonly state: State;
  private readonly secrets = new Set<string>();

  constructor(private readonly repository: Repository) {
    this.slot = takeSlot(repository.root);
    this.root = path.join(this.slot, 'in', path.basename(repository.root));
    const stored = readSealed<State>(path.join(this.slot, 'state'), VERSION);
    this.state = stored ?? { written: new Map(), made: new Map() };
    process.once('exit', this.release);
  }

  get copiesPackages(): boolean {
    return this.state.copiesPackages === true;
  }

  set copiesPackages(value: boolean) {
    this.state.copiesPackages = value;
  }

  /** Makes it hold `contents` and these products. Whatever earlier commands left is gone. */
  async bring(contents: Contents, products: Product[]): Promise<void> {
    const { root } = this;
    const { written, made } = this.state;
    for (const file of contents.pieces.keys()) if (isEnvFile(file)) this.secrets.add(file);
    if (!fs.lstatSync(root, { throwIfNoEntry: false })?.isDirectory()) remove(root);
    fs.mkdirSync(root, { recursive: true });

    const wanted = [...contents.mounts.map((mount) => this.gitFolder(mount)), ...products];
    const found = scan(root);
    for (const [name, { key, files }] of made) {
      const isWanted = wanted.some((product) => product.name === name && product.key === key);
      if (!isWanted || [...files].some(([file, stamp]) => found.files.get(file) !== stamp))
        made.delete(name);
    }
    const kept = new Set([...made.values()].flatMap(({ files }) => [...files.keys()]));
    const pieces = new Map(contents.pieces);
    const replaced = products.flatMap(({ name, make, replaces = [] }) =>
      make || made.has(name) ? replaces : [],
    );
    for (const file of replaced.length > 0 ? contents.ignored : [])
      if (replaced.some((output) => `${file}/`.startsWith(`${output}/`))) pieces.delete(file);
    for (const folder of [...made.values()].flatMap(({ empty }) => empty))
      if (!pieces.has(folder)) pieces.set(folder, { version: '' });

    const declined = mirror(root, found, pieces, written, kept);
    for (const { repository, prefix, files } of contents.mounts) {
      const own = declined.flatMap((file): [string, string][] => {
        const entry = file.startsWith(prefix) && files.get(file.slice(prefix.length));
        return entry ? [[file.slice(prefix.length), entry]] : [];
      });
      if (own.length > 0) await checkOut(repository, new Map(own), path.join(root, prefix));
    }
    for (const file of declined) noteWritten(root, file, pieces.get(file)!.version, written);
    for (const product of wanted)
      if (product.make && !made.has(product.name)) await this.make(product, pieces);
  }

  /** What keeps a command from reaching the working tree through a search path. */
  environment(): NodeJS.ProcessEnv {
    const home = this.repository.root;
    const python = path.join(this.slot, 'python');
    fs.mkdirSync(python, { recursive: true });
    fs.writeFileSync(path.join(python, 'sitecustomize.py'), sitecustomize);
    fs.writeFileSync(path.join(python, 'places.json'), JSON.stringify([home, this.root]));
    const inCopy = (folder: string): string => {
      const inside = path.isAbsolute(folder) ? relativeInside(home, folder) : undefined;
      return inside === undefined ? folder : path.join(this.root, inside);
    };
    return {
      PYTHONPATH: [python, process.env.PYTHONPATH].filter(Boolean).join(path.delimiter),
      NODE_PATH: process.env.NODE_PATH?.split(path.delimiter).map(inCopy).join(path.delimiter),
    };
  }

  /** Leaves it for the next run, without the user's `.env` files. */
  readonly release = (): void => {
    process.off('exit', this.release);
    for (const file of this.secrets) {
      // A command may have put a link in the way, which must not be followed.
      const folder = path.join(this.root, path.dirname(file));
      if (fs.existsSync(folder) && fs.realpathSync.native(folder) === folder)
        discard(path.join(this.root, file));
    }
    writeSealed(path.join(this.slot, 'state'), VERSION, this.state);
    freeSlot(this.slot);
  };

  private gitFolder({ repository, prefix, state }: Mount): Product {
    return {
      name: `${prefix}.git`,
      key: digest(JSON.stringify(state), repository.commonDir),
      make: () =>
        imitateRepository(repository, state, path.join(this.root, prefix)).then(() => true),
    };
  }

  /** What it left is whatever nothing else accounts for. */
  private async make(
    { name, key, make, replaces }: Product,
    pieces: Contents['pieces'],
  ): Promise<void> {
    const { written, made } = this.state;
    const before = new Map<string, string | undefined>([
      ...[...written].map(([file, { stamp }]) => [file, stamp] as const),
      ...[...made.values()].flatMap(({ files }) => [...files]),
    ]);
    // A run goes to the base and back, and the base is what the last run built.
    const shelf = path.join(this.slot, 'built', digest(name).slice(0, 12));
    const earlier = path.join(shelf, key);
    const isShelved = fs.existsSync(earlier);
    if (isShelved) {
      fs.cpSync(earlier, this.root, COPYING);
      fs.utimesSync(earlier, new Date(), new Date());
    }
    const isDone = isShelved || (await make!());
    const { files: after, folders } = scan(this.root);
    const files = new Map<string, string | undefined>();
    for (const file of [...before.keys(), ...after.keys()])
      if (before.get(file) !== after.get(file)) files.set(file, after.get(file));
    const filled = new Set([...after.keys()].map(folderOf));
    const empty = folders.filter(
      (folder) => !filled.has(folder) && listFolder(path.join(this.root, folder)).length === 0,
    );
    if (!isDone) {
      for (const file of files.keys()) if (!before.has(file)) remove(path.join(this.root, file));
      return;
    }
    made.set(name, { key, files, empty: empty.filter((folder) => !pieces.has(folder)) });
    if (!replaces || isShelved) return;
    const draft = `${earlier}.tmp`;
    fs.mkdirSync(draft, { recursive: true });
    for (const [file, stamp] of files)
      if (stamp) fs.cpSync(path.join(this.root, file), path.join(draft, file), COPYING);
    patiently(() => fs.renameSync(draft, earlier));
    pruneFolder(shelf, BUILDS_KEPT);
  }
}
