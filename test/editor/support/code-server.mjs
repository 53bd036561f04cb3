import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';

const SETTINGS = {
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'files.autoSave': 'off',
  'git.openRepositoryInParentFolders': 'never',
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'security.workspace.trust.startupPrompt': 'never',
  'telemetry.telemetryLevel': 'off',
  'typescript.disableAutomaticTypeAcquisition': true,
  'update.mode': 'none',
  'window.dialogStyle': 'custom',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
};

function findProgram(variable, ...names) {
  if (process.env[variable]) return process.env[variable];
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  return names
    .flatMap((name) => folders.map((folder) => path.join(folder, name)))
    .find((file) => fs.existsSync(file));
}

/** Undefined where there is none, and desktop VS Code is to be downloaded. */
export const CODE_SERVER = findProgram('CODE_SERVER', 'code-server');

/** Makes a throw-away profile in `folder`, and returns the flags that select it. */
export function createProfile(folder, settings = {}) {
  const user = path.join(folder, 'data', 'User');
  fs.mkdirSync(user, { recursive: true });
  fs.writeFileSync(path.join(user, 'settings.json'), JSON.stringify({ ...SETTINGS, ...settings }));
  return [
    `--user-data-dir=${path.join(folder, 'data')}`,
    `--extensions-dir=${path.join(folder, 'extensions')}`,
  ];
}

/** Starts code-server on a free loopback port, with its home in `folder`, and a browser for it. */
export async function startCodeServer(folder, flags, vsix) {
  const browserPath = findProgram('CHROMIUM', 'chromium', 'chromium-browser', 'google-chrome');
  if (!browserPath) throw new Error('Chromium was not found. Put it on the PATH or set CHROMIUM.');
  const config = path.join(folder, 'config.yaml');
  fs.writeFileSync(config, 'auth: none\n');
  const env = {
    ...process.env,
    // conda-forge's script runs the first `node` on the PATH, and needs its own.
    PATH: path.dirname(CODE_SERVER) + path.delimiter + process.env.PATH,
    HOME: folder,
    XDG_DATA_HOME: folder,
    XDG_RUNTIME_DIR: folder,
    EXTENSIONS_GALLERY: '{}',
    NODE_OPTIONS: `--require ${JSON.stringify(path.join(import.meta.dirname, 'as-desktop.cjs'))}`,
    // The first would hand over to an open editor; the second would override --bind-addr.
    VSCODE_IPC_HOOK_CLI: undefined,
    PORT: undefined,
  };
  const args = [`--config=${config}`, ...flags];
  if (vsix) {
    // That script also splits its arguments at spaces, which the checkout's path may hold.
    const copy = path.join(folder, path.basename(vsix));
    fs.copyFileSync(vsix, copy);
    execFileSync(CODE_SERVER, [...args, '--install-extension', copy], { env });
  }

  const quiet = ['--disable-telemetry', '--disable-update-check', '--disable-proxy'];
  const server = spawn(CODE_SERVER, [...args, ...quiet, '--bind-addr=127.0.0.1:0'], {
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const killServer = () => {
    try {
      process.kill(-server.pid, 'SIGKILL');
    } catch {
      // It has ended by itself.
    }
  };
  process.once('exit', killServer);

  const host = await new Promise((resolve, reject) => {
    let output = '';
    const read = (chunk) => {
      const address = /listening on http:\/\/(127\.0\.0\.1:\d+)\//.exec((output += chunk));
      if (address) resolve(address[1]);
    };
    server.stdout.on('data', read);
    server.stderr.on('data', read);
    server.on('error', reject);
    server.on('exit', (code) => reject(new Error(`code-server exited (${code}):\n${output}`)));
  });
  const browser = await chromium.launch({
    executablePath: browserPath,
    args: ['--disable-gpu', '--disable-quic', '--disable-background-networking'],
  });
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, locale: 'en-US' });
  return { host, page, stop: () => browser.close().finally(killServer) };
}
