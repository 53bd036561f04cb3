import fs from 'node:fs';
import path from 'node:path';
import type { Repository } from '../git/repository';
import { ignoredPaths } from '../git/working-tree';
import { listFolder } from '../support/files';
import { globMatcher, normalizeGlob } from '../support/globs';
import { MEGABYTE } from '../support/limits';

/** What lies beside a checkout. Paths are from the root. */
export interface IgnoredFiles {
  /** Files, links and folders that a copy gets. */
  carried: Map<string, fs.Stats>;
  /** `node_modules` folders and Python's virtual environments. */
  installed: string[];
  /** Those that are too large, or that `carry` takes out. */
  absent: string[];
}

const MOST_FILES = 10_000;
const MOST_BYTES = 500 * MEGABYTE;

/** What tools keep for themselves, at any depth. */
export const CACHE =
  /(^|\/)(\.[\w.-]*cache|\.[^/]+\/cache|__pycache__|\.(vite|vite-temp|vitest|turbo|nx|next|tmp|nyc_output|DS_Store|git)|[^/]*\.tsbuildinfo)$/;
// Reports, logs and an editor's state. Within ignored output, such names may well be code.
const BY_PRODUCT =
  /(^|\/)(coverage|\.coverage|htmlcov|test-results|playwright-report|\.idea|\.vscode-test|\.husky\/_)(\/|$)|\.(log|sw[op])$/;

/** Undefined for what has just been deleted, or may not be read. */
export function statOf(place: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(place, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** As in .gitignore, a bare name matches at any depth: packages have their own `.env`. */
const matcherOf = (globs: string[]): ((file: string) => boolean) =>
  globMatcher(globs.map((glob) => (glob.includes('/') ? glob : `**/${glob}`)));

export async function ignoredFiles(repository: Repository, carry: string[]): Promise<IgnoredFiles> {
  const globs = carry.map(normalizeGlob);
  const asked = globs.filter((glob) => !glob.startsWith('!'));
  const isAsked = matcherOf(asked);
  const isRefused = matcherOf(globs.flatMap((glob) => /^!(.+)/.exec(glob)?.[1] ?? []));
  const mayHoldAsked = (folder: string): boolean =>
    asked.some((glob) => glob.startsWith(`${folder}/`) || /\*.*\//.test(glob));
  const found: IgnoredFiles = { carried: new Map(), installed: [], absent: [] };

  const entries = (await ignoredPaths(repository)).map((entry) => entry.replace(/\/$/, ''));
  // Git also lists a folder that holds nothing but ignored entries, just before them.
  for (const entry of entries.filter((one, at) => !entries[at + 1]?.startsWith(`${one}/`))) {
    const walk = (isWanted: (file: string) => boolean, isBounded: boolean): boolean =>
      collect(
        repository.root,
        entry,
        found,
        isBounded,
        (file) => isWanted(file) && !isRefused(file),
      );
    if (isAsked(entry)) walk(() => true, false);
    else if (BY_PRODUCT.test(entry) && !mayHoldAsked(entry)) continue;
    else if (isRefused(entry) || !walk((file) => !CACHE.test(file) || isAsked(file), true)) {
      found.absent.push(entry);
      if (mayHoldAsked(entry)) walk((file) => isAsked(file) || mayHoldAsked(file), false);
    }
  }
  return found;
}

/** Adds `entry` and all below it. If it `isBounded` and proves too large, adds nothing and gives false. */
export function collect(
  root: string,
  entry: string,
  into: Pick<IgnoredFiles, 'carried' | 'installed'>,
  isBounded: boolean,
  isWanted: (file: string) => boolean,
): boolean {
  const files = new Map<string, fs.Stats>();
  const installed: string[] = [];
  let bytes = 0;
  const waiting = [entry];
  for (const file of waiting) {
    const place = path.join(root, file);
    const stat = isWanted(file) ? statOf(place) : undefined;
    if (!stat || !(stat.isFile() || stat.isDirectory() || stat.isSymbolicLink())) continue;
    const names = stat.isDirectory() ? listFolder(place).map(({ name }) => name) : [];
    if (path.basename(file) === 'node_modules' || names.includes('pyvenv.cfg')) {
      installed.push(file);
      if (isBounded) continue;
    }
    files.set(file, stat);
    bytes += stat.size;
    for (const name of names) waiting.push(`${file}/${name}`);
    if (isBounded && (waiting.length > MOST_FILES || bytes > MOST_BYTES)) return false;
  }
  for (const [file, stat] of files) into.carried.set(file, stat);
  into.installed.push(...installed);
  return true;
}
