import path from 'node:path';
import { loadBundle } from './code-cache';

const engine = loadBundle(path.join(__dirname, 'engine.js')) as { main(): Promise<void> };
void engine.main();
