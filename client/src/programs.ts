import path from 'node:path';

// How programs are started on each system. No editor is needed here, so plain tests reach it.

/** The change to `env` that lets a program find `program`. Windows may spell the variable `Path`. */
export function withOnPath(
  env: NodeJS.ProcessEnv,
  program: string,
  paths: path.PlatformPath = path,
): Record<string, string> {
  if (!paths.isAbsolute(program)) return {};
  const name = Object.keys(env).find((key) => key.toUpperCase() === 'PATH') ?? 'PATH';
  const folders = env[name]?.split(paths.delimiter) ?? [];
  const folder = paths.dirname(program);
  return folders.includes(folder) ? {} : { [name]: [...folders, folder].join(paths.delimiter) };
}

export interface TerminalProgram {
  shellPath: string;
  shellArgs: string[] | string;
  env: Record<string, string>;
}

/** Runs `script` with `node` in a terminal. The script finds `args` in GATEPOST_ARGUMENTS. */
export function terminalProgram(
  node: string,
  script: string,
  args: string[],
  platform = process.platform,
): TerminalProgram {
  // Encoded, because VS Code expands `${…}` in what a terminal is started with.
  const env = { GATEPOST_ARGUMENTS: Buffer.from(JSON.stringify(args)).toString('base64url') };
  if (platform !== 'win32') return { shellPath: node, shellArgs: [script], env };
  // Code.exe is a windowed program: it has a console only where a console program starts it.
  // cmd.exe expands a variable once, so a `%` or `&` in a path stays as it is.
  return {
    shellPath: process.env.ComSpec ?? 'cmd.exe',
    shellArgs: '/d /v:off /s /c ""%GATEPOST_NODE%" "%GATEPOST_SCRIPT%""',
    env: { ...env, GATEPOST_NODE: node, GATEPOST_SCRIPT: script },
  };
}
