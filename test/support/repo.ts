import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { Gate } from '../../server/src/gate/gate';
import { remove } from '../../server/src/support/files';

export const PROJECT = path.resolve(import.meta.dirname, '../..');
export const BIN = path.join(PROJECT, 'dist/gatepost.js');

const compilerOptions = {
  strict: true,
  target: 'ES2022',
  module: 'ESNext',
  moduleResolution: 'Bundler',
};

/** A private TypeScript package. */
export const APP = {
  '.gitignore': 'node_modules\ndist\ncoverage\n',
  'package.json': { name: 'sample', private: true, type: 'module' },
  'tsconfig.json': { compilerOptions, include: ['src'] },
};

/** A published package whose entry point is src/index.ts. */
export const LIBRARY = {
  ...APP,
  'package.json': { name: 'sample', version: '1.2.3', type: 'module', exports: './dist/index.js' },
  'tsconfig.json': {
    compilerOptions: { ...compilerOptions, rootDir: 'src', outDir: 'dist' },
    include: ['src'],
  },
};

/** A folder that is removed when the test ends. */
export function tempFolder() {
  const folder = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'gatepost-test-')));
  onTestFinished(() => remove(folder));
  return folder;
}

/** A real repository. File contents are text, bytes, an object for JSON, or null to delete. */
export class Repo {
  root = path.join(tempFolder(), 'my repo');

  /** `files`, if given, become the first commit. */
  constructor(files?) {
    fs.mkdirSync(this.root);
    this.git('init', '-q', '--template=');
    if (files) this.commit(files);
  }

  path(file) {
    return path.join(this.root, file);
  }

  git(...args) {
    return execFileSync('git', args, { cwd: this.root, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  read(file) {
    return fs.readFileSync(this.path(file), 'utf8');
  }

  write(files) {
    for (const [file, content] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(this.path(file)), { recursive: true });
      const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
      if (content === null) fs.rmSync(this.path(file));
      else
        fs.writeFileSync(
          this.path(file),
          isRaw ? content : JSON.stringify(content, null, 2) + '\n',
        );
    }
    return this;
  }

  stage(files) {
    this.write(files).git('--literal-pathspecs', 'add', '--all', '--', ...Object.keys(files));
    return this;
  }

  commit(files?, message = 'base') {
    if (files) this.stage(files);
    this.git('commit', '-q', '--allow-empty', '-m', message);
    return this;
  }

  /** Judges in this process, with a new gate. */
  async judge(options?) {
    return (await Gate.open(this.root)).check(options);
  }

  /** The report. A check that could not judge fails the test. */
  async check(options?) {
    const { report, checks } = await this.judge(options);
    const error = checks.find((check) => check.error)?.error;
    if (error) throw new Error(error.message);
    return report;
  }

  /** Runs the built bin. */
  cli(args, options = {}) {
    return spawnSync(process.execPath, [BIN, ...args], {
      cwd: this.root,
      encoding: 'utf8',
      maxBuffer: 1 << 28,
      ...options,
    });
  }
}

/** `code` of each finding whose code starts with `prefix`. */
export const codes = (report, prefix = '') =>
  report.findings.map((finding) => finding.code).filter((code) => code.startsWith(prefix));
