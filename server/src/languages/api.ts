import type { Fact } from '../findings/finding';
import type { VersionBump } from '../findings/report';
import type { CommitMessage, Comparison } from '../git/change';
import type { FenceEntry } from '../policy/schemas';

export interface FenceInput {
  /** For installed dependencies, and files on disk that the target lacks. */
  root: string;
  comparison: Comparison;
  /** The policy's `fences` entries on each side. */
  entries: { base: FenceEntry[]; target: FenceEntry[] };
  /** Commit messages, which may declare a break. */
  messages: CommitMessage[];
  /** Witnesses cost compiler time, so an editor asks for them in a second pass. */
  witnesses: boolean;
  /** Those of `paths` that git ignores. */
  ignored: (paths: string[]) => Promise<Set<string>>;
  /** Throws once the result is no longer wanted. Cheap; call it between pieces of compiler work. */
  checkpoint: () => void;
}

export interface FenceResult {
  facts: Fact[];
  bumps: VersionBump[];
}
