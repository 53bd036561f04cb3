// Copied beside each reporter. The gate reads what `emit` writes; see RunEvent in events.ts.
const fs = require('node:fs');
const path = require('node:path');
const { inspect } = require('node:util');

// Taken now, since a test may replace them.
const { appendFileSync } = fs;
const { stringify } = JSON;

exports.request = JSON.parse(fs.readFileSync(path.join(__dirname, 'request.json'), 'utf8'));

exports.emit = (event) => {
  try {
    appendFileSync(path.join(__dirname, 'events.jsonl'), `${stringify(event)}\n`);
  } catch {
    // A process that outlives the run, or may not write, must still work.
  }
};

exports.isInside = (folder, file) => {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
};

/** The two sides of a failed comparison, as text. */
exports.valuesOf = (error) =>
  error?.expected === undefined && error?.actual === undefined
    ? {}
    : { expected: inspect(error.expected), received: inspect(error.actual) };
