import path from 'node:path';
import { loadBundle } from './code-cache';

// In desktop VS Code this process is Electron. The variable that makes it act as Node must not reach
// the user's tools, and a `.asar` in the repository is a file, not a folder to look into.
delete process.env.ELECTRON_RUN_AS_NODE;
Object.assign(process, { noAsar: true });

const engine = loadBundle(path.join(__dirname, 'engine.js')) as { main(): Promise<void> };
void engine.main();
