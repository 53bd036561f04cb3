import type { Fact } from '../findings/finding';
import type { Comparison } from '../git/change';
import type { FenceEntry } from '../policy/schemas';
import type { DiskCache } from '../support/disk-cache';
import type { Answers } from '../workspace/disk';
import type { Level } from './levels';

export interface ApiRequest {
  comparison: Comparison;
  /** The policy's `fences` entries on each side. */
  entries: { base: FenceEntry[]; target: FenceEntry[] };
  /** Witnesses cost compiler time, so an editor asks for them in a second pass. */
  witnesses: boolean;
  /** Quick fixes are compiled before they are offered, so only an editor asks for them. */
  fixes: boolean;
  /** False leaves out the search for stale callers, so that an editor can mark the cause first. */
  callers?: boolean;
  /** The only exports to compare, by their names. */
  only?: ReadonlySet<string>;
  /** Where each file's imports outlast the process. */
  cache?: DiskCache;
  /** Those of `paths` that git ignores. Without it, imports are not checked. */
  ignored?: (paths: string[]) => Promise<Set<string>>;
  /** Throws once the result is no longer wanted. Cheap; call it between pieces of compiler work. */
  checkpoint: () => void;
}

/** Something about the code, in words and with its place. The check gives it its code. */
export type Observation = Omit<Fact, 'code'>;

/** A change to an export. It holds nothing of the program that it came from. */
export interface ApiChange {
  /** The declaration that it is about, and the member of it. */
  declaration: string;
  member: string;
  /** The names of the exports that show it, without their members. */
  exports: string[];
  fence: 'internal' | 'public' | 'frozen';
  level: Level;
  /** The declarations behind it that the comparison did not get to. Listed only for `only`. */
  hides?: string[] | 'anything';
  /** By package.json, how much it hurts that package's users. */
  packages: Map<string, Level>;
  observation: Observation;
}

export interface StaleCaller {
  /** The declarations whose change left it behind. */
  declarations: string[];
  observation: Observation;
}

/** All that depends only on the two snapshots, the policy and what is installed. */
export interface ExportComparison {
  changes: ApiChange[];
  staleCallers: StaleCaller[];
  /** The files that the search for stale callers stopped before. */
  unchecked: string[];
}

export interface ApiAnalysis extends ExportComparison {
  syntaxErrors: Observation[];
  unstagedImports: Observation[];
  missingImports: Observation[];
  /** What it asked of the disk: the same change gives the same analysis while these hold. */
  onDisk: Answers[];
}
