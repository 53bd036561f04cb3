import type { Snapshot } from '../git/snapshot';
import { loadPolicy } from '../policy/policy';
import { POLICY_FILES } from '../policy/schemas';
import { scriptsLeftOut } from '../runners/left-out';
import { GateError } from '../support/errors';
import { unique } from '../support/maps';
import { manifestIn, packageFolders } from '../workspace/manifests';
import { JsonFile } from './json-edits';

/** What `init` says of the further test scripts, which it never adds unasked: they may need services. */
export function suiteOffers(snapshot: Snapshot): string[] {
  const { scripts } = loadPolicy(snapshot).config.tests;
  const names = packageFolders(snapshot).flatMap((folder) =>
    scriptsLeftOut(snapshot, folder, scripts),
  );
  return unique(names).map(
    (name) =>
      `The script ${name} runs other tests, and is left out. To include it, run \`gatepost init --suite ${name}\`.`,
  );
}

/** The policy's text with these scripts among `tests.scripts`. Its comments and layout stay. */
export function withSuites(text: string, names: string[], snapshot: Snapshot): string {
  const known = packageFolders(snapshot).flatMap((folder) =>
    Object.keys(manifestIn(snapshot, folder).scripts ?? {}),
  );
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new GateError(`There is no script "${unknown}" in any package.json. Check its spelling.`);
  const file = new JsonFile(POLICY_FILES.config, text);
  if (!file.at(['tests', 'scripts'], 'array')) file.add(['tests', 'scripts'], ['test']);
  for (const name of names)
    if (!file.at(['tests', 'scripts'])!.children!.some(({ value }) => value === name))
      file.add(['tests', 'scripts', -1], name);
  return file.text;
}
