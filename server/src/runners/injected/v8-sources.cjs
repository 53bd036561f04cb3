// V8 counts by offsets in the text that ran, which a loader such as tsx made from the file on disk.
// This keeps that text. Asking only at exit leaves the tests at full speed.
const { readFileSync, mkdirSync, writeFileSync } = require('node:fs');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const v8 = require('node:v8');
const { threadId } = require('node:worker_threads');
const { isInside, request } = require('./events.cjs');

function fileOf(url) {
  const file = url.startsWith('file:') ? fileURLToPath(url) : url;
  return path.isAbsolute(file) && isInside(request.root, file) && !url.includes('node_modules')
    ? file
    : undefined;
}

function keepTexts() {
  // A debugger that detaches makes V8 forget its blocks, so the counts are written first.
  v8.takeCoverage();
  v8.stopCoverage();
  const session = new (require('node:inspector').Session)();
  const scripts = [];
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => scripts.push(params));
  session.post('Debugger.enable');
  const texts = [];
  for (const { url, scriptId } of scripts.filter(({ url }) => fileOf(url)))
    session.post('Debugger.getScriptSource', { scriptId }, (error, answer) => {
      if (!error && answer.scriptSource !== textOf(fileOf(url)))
        texts.push([url, answer.scriptSource]);
    });
  session.disconnect();
  const folder = path.join(__dirname, 'v8');
  mkdirSync(folder, { recursive: true });
  const name = `texts-${process.pid}-${threadId}.json`;
  writeFileSync(path.join(folder, name), JSON.stringify({ texts }));
}

function textOf(file) {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return undefined;
  }
}

// After every other exit handler, since those may run the project's code.
const { emit } = process;
process.emit = function (name, ...args) {
  const result = emit.call(this, name, ...args);
  try {
    if (name === 'exit') keepTexts();
  } catch {
    // The gate then says that it could not measure. The tests' result must stand.
  }
  return result;
};
