import fs from 'node:fs';
import path from 'node:path';
import { discard } from '../support/files';
import { once } from '../support/once';
import { quoteWord } from '../support/shell-words';
import { temporaryFolder } from '../support/temporary';

/** The name and text of a `node` command that runs `program`, which may be an editor. */
export function nodeShim(program: string, platform = process.platform): [string, string] {
  if (platform !== 'win32')
    return ['node', `#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec ${quoteWord(program)} "$@"\n`];
  // A batch file is read in the console's code page, so a path with accents comes in a variable.
  return ['node.cmd', '@setlocal\r\n@set ELECTRON_RUN_AS_NODE=1\r\n@"%GATEPOST_NODE%" %*\r\n'];
}

const shimFolder = once((): string => {
  const folder = temporaryFolder();
  const [name, text] = nodeShim(process.execPath);
  fs.writeFileSync(path.join(folder, name), text, { mode: 0o755 });
  process.once('exit', () => discard(folder));
  return folder;
});

// Windows spells it `Path`.
const pathKey = (env: NodeJS.ProcessEnv): string =>
  Object.keys(env).findLast((name) => name.toUpperCase() === 'PATH') ?? 'PATH';

/** The PATH variable with these folders in front. */
export function pathWith(folders: string[], env = process.env): NodeJS.ProcessEnv {
  const key = pathKey(env);
  return { [key]: [...folders, env[key]].filter(Boolean).join(path.delimiter) };
}

/** An editor started from the Dock may have no `node` on its PATH. Commands then get this one. */
export async function withNodeOnPath(env: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  const { default: which } = await import('which');
  const key = pathKey(env);
  if (await which('node', { nothrow: true, path: env[key] })) return env;
  const folders = [env[key], shimFolder()].filter(Boolean);
  return { ...env, [key]: folders.join(path.delimiter), GATEPOST_NODE: process.execPath };
}
