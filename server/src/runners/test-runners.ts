import fs from 'node:fs';
import path from 'node:path';
import { allDependencies, manifestIn } from '../workspace/manifests';
import type { Snapshot } from '../git/snapshot';
import { foldersAbove, readOwnJson } from '../support/files';
import { runnerCall } from './test-script';

export type RunnerName = 'vitest' | 'jest';

export interface TestRunner {
  name: RunnerName;
  /** The package whose tests it runs. */
  folder: string;
}

const CONFIG_ENDINGS = ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs', 'json'];
const PROVIDERS = ['v8', 'istanbul'];

/** The runner that a package configures, calls in a script or depends on, in that order of proof. */
export function runnerIn(snapshot: Snapshot, folder: string): TestRunner | undefined {
  const manifest = manifestIn(snapshot, folder);
  const names: RunnerName[] = ['vitest', 'jest'];
  const isCalled = (name: RunnerName): boolean => runnerCall(manifest, name) !== undefined;
  const isConfigured = (name: RunnerName): boolean =>
    (name === 'jest' && manifest.jest !== undefined) ||
    CONFIG_ENDINGS.some((ending) =>
      snapshot.blobId(path.posix.join(folder, `${name}.config.${ending}`)),
    );
  const name =
    names.find(isCalled) ??
    names.find(isConfigured) ??
    names.find((name) => allDependencies(manifest).includes(name));
  return name && { name, folder };
}

/** Where Node would find a dependency from a package of the working tree. */
export function installedAt(root: string, folder: string, dependency: string): string | undefined {
  return foldersAbove(path.posix.join(folder, 'package.json'))
    .map((above) => path.join(root, above, 'node_modules', dependency))
    .find((place) => fs.existsSync(path.join(place, 'package.json')));
}

/** The runner's script, or undefined where it is not installed. */
export function runnerScript(root: string, { name, folder }: TestRunner): string | undefined {
  const place = installedAt(root, folder, name);
  type WithBin = { bin?: string | Record<string, string> };
  const bin = place && readOwnJson<WithBin>(path.join(place, 'package.json'), Boolean)?.bin;
  const script = typeof bin === 'object' ? bin[name] : bin;
  return place && script && path.join(place, script);
}

/** Vitest's installed coverage providers. Jest brings its own. */
export const vitestProviders = (root: string, folder: string): string[] =>
  PROVIDERS.filter((provider) => installedAt(root, folder, `@vitest/coverage-${provider}`));

/** What to install before this runner can measure coverage; undefined when nothing is lacking. */
export function missingPart(root: string, runner: TestRunner): string | undefined {
  const where = runner.folder ? ` in ${runner.folder}` : '';
  if (!runnerScript(root, runner))
    return `${runner.name} is not installed${where}. Install the project's dependencies.`;
  if (runner.name === 'vitest' && vitestProviders(root, runner.folder).length === 0)
    return `Vitest has no coverage provider${where}. Add the dev dependency @vitest/coverage-v8.`;
  return undefined;
}

export interface RunnerRequest {
  /** Paths from the package. Undefined runs every test. */
  relatedTo?: string[];
  /** Paths from the package to measure. Undefined leaves the choice to the project's settings. */
  measure?: string[];
  /** Paths from the repository root to measure as well. */
  measureOutside?: string[];
  flags: string[];
  /** Undefined runs without coverage. */
  reportFolder?: string;
  provider?: string;
}

// Brackets escape in every glob dialect and on every system; back-slashes do not.
const literalGlob = (file: string): string =>
  file.replace(/[*?[\]{}()+@|]/g, '[$&]').replace(/^!/, '?');

export function runnerArguments(name: RunnerName, request: RunnerRequest): string[] {
  const { reportFolder, provider, flags, measureOutside: outside = [] } = request;
  const related = request.relatedTo?.map((file) => `./${file}`);
  const globs = [
    ...(request.measure?.map(literalGlob) ?? []),
    ...outside.map((file) => `**/${literalGlob(file)}`),
  ];
  if (name === 'jest') {
    const coverage = [
      '--coverage',
      '--coverageReporters=json',
      `--coverageDirectory=${reportFolder}`,
      '--coverageThreshold={}',
      // By name, since Jest starts these at its `rootDir`, which need not be the package.
      ...globs.map((glob) => `--collectCoverageFrom=**/${path.posix.basename(glob)}`),
    ];
    return [
      ...flags,
      '--ci',
      '--passWithNoTests',
      '--watchman=false',
      ...(reportFolder ? coverage : ['--coverage=false']),
      ...(related ? ['--findRelatedTests', ...related] : []),
    ];
  }
  const coverage = [
    '--coverage.enabled=true',
    '--coverage.reporter=json',
    `--coverage.reportsDirectory=${reportFolder}`,
    '--coverage.reportOnFailure=true',
    '--coverage.thresholds=false',
    ...(outside.length > 0 ? ['--coverage.allowExternal'] : []),
    ...(provider ? [`--coverage.provider=${provider}`] : []),
    ...globs.map((glob) => `--coverage.include=${glob}`),
    // The project's exclusions would make a tested file look as if no test had loaded it.
    ...(globs.length > 0 ? ['--coverage.exclude=**/node_modules/**'] : []),
  ];
  return [
    ...(related ? ['related', ...related] : []),
    ...flags,
    '--run',
    '--passWithNoTests',
    '--allowOnly',
    ...(reportFolder ? coverage : ['--coverage.enabled=false']),
  ];
}
