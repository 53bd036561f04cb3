import { isAscii } from 'node:buffer';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import vm from 'node:vm';

const DIGEST_BYTES = 20;
const digest = (data: string | Buffer): Buffer => createHash('sha1').update(data).digest();
const loaded = new Map<string, { exports: unknown }>();

/** Like `require`, with V8's compiled code kept between runs, which is most of the start-up. */
export function loadBundle(file: string): unknown {
  const known = loaded.get(file);
  if (known) return known.exports;

  const { size, mtimeMs, ctimeMs } = fs.statSync(file);
  const build = Buffer.from(`${process.version} ${process.arch} ${size} ${mtimeMs} ${ctimeMs}`);
  const cacheFile = path.join(cacheFolder(), digest(file + process.versions.v8).toString('hex'));
  const cache = readCache(cacheFile, build);
  const cachedData = cache?.subarray(1);
  const bytes = fs.readFileSync(file);
  // Decoding megabytes of UTF-8 takes several times longer than copying them.
  const source = bytes.toString(isAscii(bytes) ? 'latin1' : 'utf8');
  const script = new vm.Script(
    `(function(exports,require,module,__filename,__dirname){${source}\n})`,
    {
      filename: file,
      cachedData,
    },
  );
  process.once('exit', () => {
    // A cache holds the functions that had run. One from `--version` gives way to one from
    // parsing, and that to one from type checking, which is told by the time that it takes.
    const didWork = Number(loaded.size > 1) + Number(process.cpuUsage().user > 1_000_000);
    if (!cache || script.cachedDataRejected || didWork > cache[0]!)
      writeCache(cacheFile, build, script, didWork);
  });

  const folder = path.dirname(file);
  const nodeRequire = createRequire(file);
  const require = (name: string): unknown =>
    name.startsWith('./') ? loadBundle(path.join(folder, name)) : nodeRequire(name);
  const module = { exports: {} };
  loaded.set(file, module);
  const run = script.runInThisContext() as (...args: unknown[]) => void;
  run(module.exports, require, module, file, folder);
  return module.exports;
}

// The cache holds code, so it lives in the user's own folder and never in a shared temporary one.
function cacheFolder(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  return path.join(XDG_CACHE_HOME || LOCALAPPDATA || path.join(os.homedir(), '.cache'), 'gatepost');
}

// V8 checks only the source's length, and crashes on damaged data.
const seal = (build: Buffer, data: Buffer): Buffer =>
  createHash('sha1').update(build).update(data).digest();

function readCache(file: string, build: Buffer): Buffer | undefined {
  try {
    const bytes = fs.readFileSync(file);
    const data = bytes.subarray(DIGEST_BYTES);
    return seal(build, data).equals(bytes.subarray(0, DIGEST_BYTES)) ? data : undefined;
  } catch {
    return undefined;
  }
}

function writeCache(file: string, build: Buffer, script: vm.Script, didWork: number): void {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    const data = Buffer.concat([Buffer.of(didWork), script.createCachedData()]);
    const draft = `${file}.${process.pid}`;
    fs.writeFileSync(draft, Buffer.concat([seal(build, data), data]));
    fs.renameSync(draft, file);
  } catch {
    // Without a cache the next start is slower, and nothing else.
  }
}
