import fs from 'node:fs';
import { LIBRARY } from '../support/repo';

export const FILE = 'src/index.ts';
export const PARSE = 'export function parse(text: string): number {\n  return text.length;\n}\n';
export const BROKEN = PARSE.replace('text: string', 'text: string, radix: number');
export const UNTESTED = 'export function twice(n: number): number {\n  return n * 2;\n}\n';

// Each test starts a server, and the DOM's types would be most of what it reads.
const compilerOptions = { ...LIBRARY['tsconfig.json'].compilerOptions, lib: ['ES5'] };
export const PUBLISHED = { ...LIBRARY, 'tsconfig.json': { compilerOptions }, [FILE]: PARSE };

/** Writes an LCOV report with these hits by line, as a test run just after the last edit would. */
export function writeReport(repo, hits, { source = FILE, to = 'coverage/lcov.info' } = {}) {
  const rows = Object.entries(hits).map(([line, count]) => `DA:${line},${count}\n`);
  repo.write({ [to]: `SF:${source}\n${rows.join('')}end_of_record\n` });
  return () => fs.rmSync(repo.path(to.split('/')[0]), { recursive: true });
}
