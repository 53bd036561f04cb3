// Has V8 count what runs in this process or thread, and writes that down at its end. V8 counts by
// offsets in the text that ran, which a loader such as tsx made from the file, so that is kept too.
const { randomUUID } = require('node:crypto');
const { mkdirSync, readFileSync, writeFileSync } = require('node:fs');
const { Session } = require('node:inspector');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const vm = require('node:vm');
const { isMainThread } = require('node:worker_threads');
const { emit, isInside, request } = require('./events.cjs');

const session = new Session();
let isWhole = true;

/** Within the process, the answer comes before `post` returns. */
function ask(method, parameters) {
  let answer;
  session.post(method, parameters, (error, result) => (answer = result));
  return answer;
}

const start = () => ask('Profiler.startPreciseCoverage', { callCount: true, detailed: true });

try {
  session.connect();
  ask('Profiler.enable');
  start();
} catch {
  // The process of `node --test` that only starts the others has no inspector.
}

function fileOf(url) {
  const file = url.startsWith('file:') ? fileURLToPath(url) : url;
  const isOwn = path.isAbsolute(file) && isInside(request.root, file);
  return isOwn && !url.includes('node_modules') ? file : undefined;
}

function textOf(file) {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return undefined;
  }
}

function keepCounts() {
  const result = ask('Profiler.takePreciseCoverage').result.filter(({ url }) => fileOf(url));
  if (result.length > 0) ask('Debugger.enable');
  const texts = result.flatMap((script) => {
    const text = ask('Debugger.getScriptSource', { scriptId: script.scriptId })?.scriptSource;
    script.length = text?.length;
    return text && text !== textOf(fileOf(script.url)) ? [[script.url, text]] : [];
  });
  const folder = path.join(__dirname, 'v8');
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, `${randomUUID()}.json`), JSON.stringify({ result, texts }));
}

// Jest makes a context for each test file, and counting would keep them all in memory.
if (request.runner === 'jest')
  require('./observer.cjs').intercept(vm, 'createContext', (call) => {
    if (/node_modules[\\/](\.bin[\\/])?jest/.test(process.argv[1] ?? ''))
      attempt(() => {
        keepCounts();
        ask('Debugger.disable');
        ask('Profiler.stopPreciseCoverage');
        start();
      });
    return call();
  });

/** The gate then says that it could not measure. The tests' result must stand. */
function attempt(work) {
  try {
    work();
  } catch {
    isWhole = false;
  }
}

// After every other exit handler, since those may run the project's code.
const emitOnProcess = process.emit;
process.emit = function (name, ...args) {
  const result = emitOnProcess.call(this, name, ...args);
  if (name === 'exit') attempt(keepCounts);
  if (name === 'exit' && isWhole && isMainThread) emit({ counted: process.pid });
  return result;
};
