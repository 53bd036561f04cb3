import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fs.realpathSync(fileURLToPath(new URL('..', import.meta.url)));
const { npm_config_global: isGlobal, npm_config_global_prefix: prefix } = process.env;

// `npm install --global <git URL>` prepares its temporary clone with --global still in force. So it
// installs no dev dependencies there, and links the clone, soon deleted, where the package is to go.
if (isGlobal === 'true' && path.basename(root).startsWith('git-clone')) {
  if (!fs.existsSync(path.join(root, 'node_modules/esbuild')))
    execSync('npm ci --global=false --location=project --prefix=. --include=dev --ignore-scripts', {
      stdio: 'inherit',
    });
  const place = path.join(
    prefix,
    process.platform === 'win32' ? '' : 'lib',
    'node_modules/gatepost',
  );
  if (fs.existsSync(place) && fs.realpathSync(place) === root) {
    fs.unlinkSync(place);
    fs.mkdirSync(place);
  }
}

await import('./build.mjs');
