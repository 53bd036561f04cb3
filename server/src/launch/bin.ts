import path from 'node:path';
import { loadBundle } from './code-cache';

// In desktop VS Code this process is Electron. The variable that makes it act as Node must not reach
// the user's tools, and a `.asar` in the repository is a file, not a folder to look into.
delete process.env.ELECTRON_RUN_AS_NODE;
Object.assign(process, { noAsar: true });

type Bundle = Record<string, (args?: string[]) => Promise<void>>;
const load = (name: string): Bundle => loadBundle(path.join(__dirname, name)) as Bundle;

// An agent waits for this before every shell command, so it must not load the engine.
const [command, ...args] = process.argv.slice(2);
if (command === 'agent-hook' && args[1] === 'shell') void load('guard.js').guard!(args);
else void load('engine.js').main!();
