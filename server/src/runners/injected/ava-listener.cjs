// AVA takes no reporter, so this listens to what each of its workers tells the main process.
const { parentPort, workerData } = require('node:worker_threads');
const { stripVTControlCharacters } = require('node:util');
const { emit } = require('./events.cjs');

let file = workerData?.options?.file;

/** AVA shows a failed comparison as one text, with `-` before actual lines and `+` before expected. */
function valuesIn({ label, formatted } = {}) {
  if (!/^Difference/.test(label ?? '')) return {};
  const lines = stripVTControlCharacters(formatted).split('\n');
  const without = (mark) =>
    lines
      .filter((line) => !line.startsWith(mark))
      .map((line) => line.slice(2))
      .join('\n');
  return { expected: without('-'), received: without('+') };
}

function hear({ type, title = '', skip, todo, knownFailing, err = {} }) {
  if (type === 'worker-finished') emit({ finished: file });
  if (type === 'test-passed' || (type === 'selected-test' && (skip || todo)))
    emit({ test: { name: title, file, isSkipped: type !== 'test-passed' || knownFailing } });
  if (!/^(test-failed|hook-failed|uncaught-exception|unhandled-rejection)$/.test(type)) return;
  const details = err.formattedDetails ?? err.values ?? [];
  const texts = [err.message, ...details.flatMap(({ label, formatted }) => [label, formatted])];
  const message = [...texts, err.formattedError].filter(Boolean).join('\n');
  const place = { file: file ?? err.source?.file, line: err.source?.line, stack: err.stack };
  emit({ failure: { name: title, ...place, message, ...valuesIn(details[0]) } });
}

function overhear(channel, method, listen) {
  const original = channel[method];
  channel[method] = function (...args) {
    const message = args.find((arg) => arg?.ava)?.ava;
    if (message) listen(message);
    return original.apply(this, args);
  };
}

if (parentPort) overhear(parentPort, 'postMessage', hear);
else if (process.send) {
  overhear(process, 'send', hear);
  overhear(process, 'emit', ({ options }) => (file ??= options?.file));
}
