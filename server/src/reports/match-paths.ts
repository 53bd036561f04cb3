import path from 'node:path';
import type { ReportFile } from './report-files';
import { packageOf } from '../workspace/manifests';
import type { Snapshot } from '../git/snapshot';
import { isVendored } from '../support/file-kinds';
import { foldersAbove } from '../support/files';
import { append } from '../support/maps';
import type { ReportEntry } from './formats/model';

const { posix } = path;

interface Match {
  file: string;
  /** What was cut from the front of a path from elsewhere to make it fit. */
  prefix?: string;
}

/** Finds the repository file that each path of a report means. */
export class PathMatcher {
  private byName?: Map<string, string[]>;
  private goModules?: [name: string, folder: string][];

  /** `formerPaths`: where renamed files were, since a report may predate the rename. */
  constructor(
    private readonly snapshot: Snapshot,
    private readonly formerPaths: ReadonlySet<string> = new Set(),
  ) {}

  /** Entries that fit no file, or two equally, are left out. */
  match(report: ReportFile, entries: ReportEntry[]): Map<string, ReportEntry[]> {
    const matches = entries.map((entry) => this.matchOne(report, entry));
    // Where /ci/app/ is the other machine's root, /ci/app/gone/src/a.ts is not our src/a.ts.
    const prefixes = new Set(matches.flatMap((match) => match?.prefix ?? []));
    const isStray = (prefix = ''): boolean =>
      foldersAbove(prefix).some((above) => above && prefixes.has(above));

    const byFile = new Map<string, ReportEntry[]>();
    matches.forEach((match, index) => {
      if (match && !isStray(match.prefix)) append(byFile, match.file, entries[index]!);
    });
    return byFile;
  }

  /** One file's entries, without matching the thousands of others. Undefined where that takes `match`. */
  search(report: ReportFile, entries: ReportEntry[], file: string): ReportEntry[] | undefined {
    const name = posix.basename(file);
    // Other characters have several spellings.
    if (/[^\w.-]/.test(name)) return undefined;
    const found = entries
      .filter(({ path }) => path.endsWith(name))
      .map((entry) => ({ entry, ...this.matchOne(report, entry) }))
      .filter((match) => match.file === file);
    const isPlain = found.length > 0 && found.every(({ prefix }) => !prefix);
    return isPlain ? found.map(({ entry }) => entry) : undefined;
  }

  private has(file: string): boolean {
    return this.snapshot.blobId(file) !== undefined || this.formerPaths.has(file);
  }

  private matchOne(report: ReportFile, entry: ReportEntry): Match | undefined {
    const spelled = normalize(entry.path);
    if (!isAbsolute(spelled) && entry.sources?.length) {
      const found = entry.sources.flatMap(
        (source) => this.locate(report, posix.join(normalize(source), spelled)) ?? [],
      );
      if (found.length > 0)
        return new Set(found.map(({ file }) => file)).size === 1 ? found[0] : undefined;
    }
    return this.locate(report, spelled);
  }

  private locate(report: ReportFile, spelled: string): Match | undefined {
    const root = `${normalize(report.root)}/`;
    const isInRoot =
      root[1] === ':'
        ? spelled.toLowerCase().startsWith(root.toLowerCase())
        : spelled.startsWith(root);
    const exact = isInRoot
      ? [spelled.slice(root.length)]
      : isAbsolute(spelled)
        ? []
        : [
            ...this.inGoModule(spelled),
            ...foldersAbove(`${report.folder}/_`).map((folder) =>
              folder ? posix.join(folder, spelled) : spelled,
            ),
          ];
    const file = exact
      .flatMap((candidate) => [candidate, candidate.normalize('NFD')])
      .find((candidate) => this.has(candidate));
    if (file) return { file };
    return isInRoot || isVendored(spelled) ? undefined : this.bySuffix(report, spelled);
  }

  private inGoModule(spelled: string): string[] {
    if (!spelled.endsWith('.go')) return [];
    this.goModules ??= this.named('go.mod')
      .map((file): [string, string] => [
        /^module\s+"?([^\s"]+)/m.exec(this.snapshot.read(file) ?? '')?.[1] ?? '',
        posix.dirname(file),
      ])
      .sort(([a], [b]) => b.length - a.length);
    return this.goModules
      .filter(([name]) => spelled.startsWith(`${name}/`))
      .map(([name, folder]) => posix.join(folder, spelled.slice(name.length)));
  }

  private bySuffix(report: ReportFile, spelled: string): Match | undefined {
    const home = packageOf(this.snapshot, posix.join(report.folder, '_'));
    const endsWith = (long: string, short: string): boolean => `/${long}`.endsWith(`/${short}`);
    const bare = spelled.replace(/^(\.\.\/)+/, '');

    const fits = this.named(posix.basename(spelled)).flatMap((file) => {
      const fromPackage = file.slice(packageOf(this.snapshot, file).length).replace(/^\//, '');
      const isAtHome = home !== '' && file.startsWith(`${home}/`);
      const isWhole = endsWith(spelled, file);
      if (!isWhole && !endsWith(spelled, fromPackage) && !endsWith(file, bare)) return [];
      // The longest common ending wins; then a whole path; then the report's own package.
      const score = 4 * commonEnding(file, spelled) + (isAtHome ? 2 : 0) + (isWhole ? 1 : 0);
      return [{ file, score, prefix: isWhole ? spelled.slice(0, -file.length - 1) : undefined }];
    });
    const [best, second] = fits.sort((a, b) => b.score - a.score);
    return best && best.score !== second?.score ? best : undefined;
  }

  private named(name: string): string[] {
    if (!this.byName) {
      this.byName = new Map();
      for (const file of [...this.snapshot.list(), ...this.formerPaths])
        append(this.byName, posix.basename(file), file);
    }
    return this.byName.get(name) ?? [];
  }
}

const isAbsolute = (file: string): boolean => /^(\/|[a-z]:\/)/i.test(file);

function normalize(spelled: string): string {
  let file = spelled;
  if (/^file:/i.test(file)) {
    file = file.replace(/^file:(\/\/[^/]*)?/i, '').replace(/^\/(?=[a-z](:|%3A))/i, '');
    file = file.replace(/(%[0-9a-f]{2})+/gi, (escapes) =>
      Buffer.from(escapes.replaceAll('%', ''), 'hex').toString(),
    );
  }
  // macOS spells an accent as one character or as two, depending on who is asked.
  return posix.normalize(file.normalize('NFC').replaceAll('\\', '/')).replace(/(?<=.)\/$/, '');
}

function commonEnding(a: string, b: string): number {
  const theirs = b.split('/').reverse();
  const ours = a.split('/').reverse();
  const differs = ours.findIndex((part, index) => part !== theirs[index]);
  return differs < 0 ? ours.length : differs;
}
