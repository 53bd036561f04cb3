// The first thing that every Node process of a run loads. It takes itself out of the environment, so
// that tests do not see it, and puts itself into each process and thread that this one starts.
const childProcess = require('node:child_process');
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const threads = require('node:worker_threads');
const { emit, isInside, request } = require('./events.cjs');

const optionFor = (name) => `--require ${JSON.stringify(path.join(__dirname, name))}`;
const OWN = optionFor('observer.cjs');
const COUNTS = optionFor('v8-counts.cjs');

const without = (options = '') => options.replaceAll(OWN, '').replaceAll(COUNTS, '').trim();
const isCounted = process.env.NODE_OPTIONS?.includes(COUNTS);
if (without(process.env.NODE_OPTIONS)) process.env.NODE_OPTIONS = without(process.env.NODE_OPTIONS);
else delete process.env.NODE_OPTIONS;

/** Vitest and Jest count what runs in their own workers, but not in a process that a test starts. */
function withObserver(options, isThread) {
  const isInTest = !isThread && (process.env.VITEST_WORKER_ID || process.env.JEST_WORKER_ID);
  // Reading V8's counts resets them, so a gate that a test starts is left to count its own run.
  const isNested = /gatepost[\\/]+observer\.cjs/.test(without(options));
  const counts = !isNested && (isCounted || (isInTest && request.measure.length > 0));
  return [OWN, counts && COUNTS, without(options)].filter(Boolean).join(' ');
}

/** Has `around(call, args)` called in place of a function, which keeps its name and properties. */
exports.intercept = (owner, name, around) => {
  if (typeof owner[name] !== 'function') return;
  owner[name] = new Proxy(owner[name], {
    apply: (original, self, args) =>
      around((others = args) => Reflect.apply(original, self, others), args, self),
  });
};

/** A guard may refuse a program, by throwing, and is then told whether it failed. */
exports.beforeStart = () => undefined;

// Taken now, since a test may replace them.
const { existsSync, readFileSync } = fs;

/** Node reads the nearest package.json for any `--require`, and does not start if that is broken. */
function canPreloadIn(folder) {
  const manifest = path.join(folder, 'package.json');
  if (!existsSync(manifest))
    return path.dirname(folder) === folder || canPreloadIn(path.dirname(folder));
  try {
    JSON.parse(readFileSync(manifest, 'utf8').replace(/^\uFEFF/, ''));
    return true;
  } catch {
    return false;
  }
}

const canObserve = (words, cwd) =>
  // Node's permission model would refuse to load this file.
  !words.some((word) => /--(experimental-)?permission\b/.test(word)) &&
  canPreloadIn(path.resolve(cwd?.protocol ? fileURLToPath(cwd) : String(cwd ?? '')));

exports.intercept(childProcess.ChildProcess.prototype, 'spawn', (call, [options], child) => {
  const words = [options.file, ...(options.args ?? []).slice(1)];
  const isObserved = canObserve(words, options.cwd);
  const onEnd = exports.beforeStart(words, isObserved);
  if (onEnd) child.once('exit', (code) => onEnd(code !== 0));
  if (!isObserved || !options.envPairs) return call();
  const isOptions = (pair) => pair.startsWith('NODE_OPTIONS=');
  const given = options.envPairs.find(isOptions)?.replace(/^\w+=/, '');
  const others = options.envPairs.filter((pair) => !isOptions(pair));
  return call([{ ...options, envPairs: [...others, `NODE_OPTIONS=${withObserver(given)}`] }]);
});

for (const name of ['spawnSync', 'execFileSync', 'execSync'])
  exports.intercept(childProcess, name, (call, [file, ...rest]) => {
    const args = Array.isArray(rest[0]) ? rest[0] : [];
    const options = rest.find((one) => one && typeof one === 'object' && one !== args) ?? {};
    const isLine = name === 'execSync' || options.shell;
    const words = (isLine ? ['sh', '-c', [file, ...args].join(' ')] : [file, ...args]).map(String);
    const isObserved = canObserve(words, options.cwd);
    const onEnd = exports.beforeStart(words, isObserved);
    const env = options.env ?? process.env;
    const observed = { ...options, env: { ...env, NODE_OPTIONS: withObserver(env.NODE_OPTIONS) } };
    let hasFailed = true;
    try {
      const result = isObserved
        ? call(name === 'execSync' ? [file, observed] : [file, args, observed])
        : call();
      hasFailed = name === 'spawnSync' && result.status !== 0;
      return result;
    } finally {
      onEnd?.(hasFailed);
    }
  });

threads.Worker = new Proxy(threads.Worker, {
  construct(Worker, [file, options = {}], kind) {
    const { env = process.env, execArgv } = options;
    const observed =
      typeof env === 'object' && env
        ? { env: { ...env, NODE_OPTIONS: withObserver(env.NODE_OPTIONS, true) } }
        : execArgv && { execArgv: [...execArgv, '--require', __filename] };
    return Reflect.construct(Worker, [file, { ...options, ...observed }], kind);
  },
});

const measured = new Set(isCounted ? request.measure : []);
const isCopy = request.home !== request.root;

/** Loaders read a module's text through these, whether Node or a runner then runs it. */
function noteRead(call, [given]) {
  const file = given?.protocol === 'file:' ? fileURLToPath(given) : given;
  if (typeof file !== 'string' || /[\\/]node_modules[\\/]/.test(file)) return call();
  if (measured.delete(file)) emit({ loaded: { file, pid: process.pid } });
  const isSource = /\.([cm]?[jt]s|[jt]sx|vue|svelte)$/.test(file) && path.isAbsolute(file);
  if (isCopy && isSource && isInside(request.home, file) && !isInside(request.root, file))
    emit({ stray: file });
  return call();
}

if (isCopy || measured.size > 0) {
  for (const name of ['readFileSync', 'readFile']) exports.intercept(fs, name, noteRead);
  exports.intercept(fs.promises, 'readFile', noteRead);
}

for (const name of request.preloads) require(`./${name}`);
syncBuiltinESMExports();
