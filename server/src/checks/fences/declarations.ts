import type { CommitMessage } from '../../git/change';
import type { Sides } from '../../workspace/sides';

const BREAKING_MESSAGE = /^\s*\w+(\([^\n)]*\))?!:|(^|\n)BREAKING[ -]CHANGE:/;

/** A commit whose message declares a break. */
export interface Declaration {
  /** Absent for the commit that is still to be made. */
  commit?: string;
  paths: string[];
}

export async function declarationsAmong(
  messages: CommitMessage[],
  pathsChangedBy: (commit: string) => Promise<string[]>,
): Promise<Declaration[]> {
  const declarations: Declaration[] = [];
  for (const { text, commit } of messages)
    if (BREAKING_MESSAGE.test(text))
      declarations.push({ commit, paths: commit ? await pathsChangedBy(commit) : [] });
  return declarations;
}

/**
 * The commit that declares a break of the package `name`, made in `file`. Release tools raise only
 * the packages that a commit touches. One that touches none, as an empty one, speaks for all.
 */
export function declarationFor(
  sides: Sides,
  declarations: Declaration[],
  name?: string,
  file?: string,
): Declaration | undefined {
  const publishedIn = ({ paths }: Declaration): (string | undefined)[] =>
    paths
      .flatMap((path) =>
        [sides.base, sides.target].flatMap(({ packages }) => packages.owning(path) ?? []),
      )
      .filter(({ isPublished }) => isPublished)
      .map((owner) => owner.name);
  return (
    declarations.find(({ paths }) => paths.some((path) => path === file)) ??
    declarations.find((each) => publishedIn(each).includes(name)) ??
    // A break in a file that no commit edited came from elsewhere.
    declarations.find((each) => publishedIn(each).length === 0 || !(file && sides.differs(file)))
  );
}
