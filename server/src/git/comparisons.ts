import fs from 'node:fs';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import { isScript } from '../support/file-kinds';
import { compareText, digest } from '../support/text';
import { type Content, readSmallFile, toContent } from './blobs';
import { changedFile, type Comparison } from './change';
import { splitNul } from './command';
import type { Commit, Repository } from './repository';
import {
  isRegularFile,
  type OverlayFile,
  OverlaySnapshot,
  type Snapshot,
  TreeSnapshot,
} from './snapshot';

interface DiffRow {
  oldMode: string;
  mode: string;
  oldId: string;
  id: string;
  letter: string;
  oldPath: string;
  path: string;
  content?: Content;
}

// Plumbing with raw output reads none of the settings that change how `git diff` looks.
const RAW = ['--raw', '-z', '--no-abbrev', '--find-renames', '-l5000', '--ignore-submodules=dirty'];
const STATUS = { A: 'added', D: 'deleted', R: 'renamed' } as const;

/** Compares a commit with a tree or with the working tree. */
export class Comparisons {
  private readonly snapshots = new LRUCache<string, Snapshot>({ max: 4 });
  private readonly betweenTrees = new LRUCache<string, Comparison>({ max: 4 });
  private foreseen = new Map<string, DiffRow[]>();

  constructor(private readonly repository: Repository) {}

  async withTree(base: string, tree: string): Promise<Comparison> {
    const key = `${base} ${tree}`;
    const known = this.betweenTrees.get(key);
    if (known) return known;
    const [snapshot, diff] = await Promise.all([
      this.snapshot(base),
      this.foreseen.get(key) ??
        this.repository.git.run(['diff-tree', '-r', ...RAW, base, tree]).then(parseDiff),
    ]);
    const comparison = this.compare(snapshot, diff);
    this.betweenTrees.set(key, comparison);
    return comparison;
  }

  /** Reads what these commits changed in two git calls, where each would take two of its own. */
  async foresee(commits: Commit[]): Promise<void> {
    const { git, blobs } = this.repository;
    const pairs = commits.flatMap(({ id, parents: [parent] }) => (parent ? [{ id, parent }] : []));
    const input = pairs.map(({ id, parent }) => `${id} ${parent}\n`).join('');
    const output = await git.run(['diff-tree', '--stdin', '--always', '-r', ...RAW], { input });
    // Each commit's rows follow its id.
    const fields = splitNul(output);
    this.foreseen = new Map();
    for (const { id, parent } of pairs.toReversed()) {
      const rows = fields.splice(fields.lastIndexOf(id)).slice(1);
      this.foreseen.set(`${parent} ${id}`, parseRows(rows));
    }
    const scripts = [...this.foreseen.values()].flat().filter(({ path }) => isScript(path));
    blobs.load(
      scripts.flatMap(({ oldMode, oldId, oldPath, mode, id, path }) => [
        ...(isRegularFile(oldMode) ? [{ id: oldId, path: oldPath }] : []),
        ...(isRegularFile(mode) ? [{ id, path }] : []),
      ]),
    );
  }

  /** With no `tree`, the target is the working tree. */
  withTarget(base: string, tree: string | undefined): Promise<Comparison> {
    return tree ? this.withTree(base, tree) : this.withWorktree(base);
  }

  /** Remembers the commit as its differences, so that a walk through history lists one tree only. */
  async withCommit(parent: string, commit: string): Promise<Comparison> {
    const comparison = await this.withTree(parent, commit);
    if (!this.snapshots.has(commit)) this.snapshots.set(commit, comparison.target);
    return comparison;
  }

  async withWorktree(base: string): Promise<Comparison> {
    const [snapshot, diff] = await Promise.all([
      this.snapshot(base),
      this.repository.withIndexCopy(async (git) => {
        // Intent-to-add lets git pair untracked files with deleted ones, and stores no content.
        const flags = ['--all', '--intent-to-add', '--sparse', '--ignore-errors'];
        await git(['add', ...flags], { allow: [1] });
        return git(['diff-index', ...RAW, base]);
      }),
    ]);
    return this.compare(
      snapshot,
      parseDiff(diff).flatMap((row) => this.fillFromDisk(row)),
    );
  }

  async snapshot(treeish: string): Promise<Snapshot> {
    const { git, blobs } = this.repository;
    const snapshot =
      this.snapshots.get(treeish) ??
      new TreeSnapshot(blobs, await git.ask('ls-tree', '-r', '-z', '--full-tree', treeish));
    this.snapshots.set(treeish, snapshot);
    return snapshot;
  }

  /** Git gives no id for a file that is not as in the index, and lists files that were only touched. */
  private fillFromDisk(row: DiffRow): DiffRow[] {
    if (row.letter === 'D' || /[^0]/.test(row.id)) return [row];
    const { root, blobs } = this.repository;
    const file = path.join(root, row.path);
    const stat = fs.lstatSync(file, { throwIfNoEntry: false });
    const bytes = stat?.isSymbolicLink() ? fs.readlinkSync(file, 'buffer') : readSmallFile(file);
    if (!bytes) {
      const id = digest(`${row.path} ${stat?.size} ${stat?.mtimeMs}`);
      return [{ ...row, id, content: { oversized: stat?.isFile() && looksLikeText(file) } }];
    }
    if (row.letter === 'M' && row.mode === row.oldMode && blobs.holds(bytes, row.oldId)) return [];
    // The id that staging will give, so that a finding keeps its id when its file is staged.
    return [{ ...row, id: blobs.objectId('blob', bytes), content: toContent(bytes, row.path) }];
  }

  private compare(base: Snapshot, rows: DiffRow[]): Comparison {
    const differences = new Map<string, OverlayFile | null>(rows.map((row) => [row.oldPath, null]));
    for (const { path, mode, id, content } of rows)
      differences.set(path, isRegularFile(mode) ? { id, content } : null);
    const target = new OverlaySnapshot(this.repository.blobs, base, differences).flattened();
    const files = rows
      .sort((a, b) => compareText(a.path, b.path))
      .map(({ letter, path, oldPath, oldId, id, mode }) => {
        const status = STATUS[letter as keyof typeof STATUS] ?? 'modified';
        const fingerprint = `${oldId} ${id} ${mode}`;
        return changedFile({ status, path, oldPath, fingerprint }, base, target);
      });
    return { base, target, files };
  }
}

const parseDiff = (output: string): DiffRow[] => parseRows(splitNul(output));

function parseRows(all: string[]): DiffRow[] {
  const fields = all.values();
  const next = (): string => fields.next().value as string;
  return Array.from(fields, (header) => {
    const [oldMode = '', mode = '', oldId = '', id = '', status = ''] = header.slice(1).split(' ');
    const letter = status.charAt(0);
    const oldPath = next();
    return { oldMode, mode, oldId, id, letter, oldPath, path: letter === 'R' ? next() : oldPath };
  });
}

function looksLikeText(file: string): boolean {
  const head = Buffer.alloc(8000);
  const handle = fs.openSync(file, 'r');
  try {
    return toContent(head.subarray(0, fs.readSync(handle, head)), file).text !== undefined;
  } finally {
    fs.closeSync(handle);
  }
}
