import { once } from '../support/once';
import { execute } from './execute';

interface Bounds {
  /** The only folders that may change. */
  writable: string[];
  /** Whether other machines are out of reach. */
  isOffline: boolean;
}

/** Gives the words that run a command within bounds, whatever language it is written in. */
export type Confine = (words: string[], bounds: Bounds) => string[];

const bubblewrap: Confine = (words, { writable, isOffline }) => [
  ...['bwrap', '--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
  ...writable.flatMap((folder) => ['--bind', folder, folder]),
  ...['--unshare-pid', '--die-with-parent', '--cap-drop', 'ALL'],
  ...(isOffline ? ['--unshare-net'] : []),
  '--',
  ...words,
];

const seatbelt: Confine = (words, { writable, isOffline }) => {
  const folders = writable.map((_, at) => `(subpath (param "W${at}"))`).join(' ');
  const offline =
    '(deny network-outbound (remote ip))(allow network-outbound (remote ip "localhost:*"))';
  return [
    '/usr/bin/sandbox-exec',
    ...writable.flatMap((folder, at) => ['-D', `W${at}=${folder}`]),
    '-p',
    `(version 1)(allow default)(deny file-write*)(allow file-write* (subpath "/dev") ${folders})${isOffline ? offline : ''}`,
    ...words,
  ];
};

export const SYSTEM_SANDBOXES: Partial<Record<NodeJS.Platform, Confine>> = {
  linux: bubblewrap,
  darwin: seatbelt,
};

/** Undefined on Windows, and where it is not installed or not allowed to work. */
export const systemSandbox = once(async (): Promise<Confine | undefined> => {
  const confine = SYSTEM_SANDBOXES[process.platform];
  const command = confine?.(['/bin/sh', '-c', ':'], { writable: [], isOffline: true });
  const works =
    command && (await execute({ command, cwd: '/', timeoutSeconds: 30 })).exitCode === 0;
  return works ? confine : undefined;
});
