import path from 'node:path';
import { format } from 'node:util';
import events from './events.cjs';

const { emit, valuesOf } = events;

// It prints nothing: the `spec` reporter runs beside it.
export default async function* report(source) {
  const names = [];
  const files = new Set();
  // Of a file that does not load, Node says only "test failed". The cause is in what it printed.
  const printedErrors = new Map();
  for await (const { type, data } of source) {
    // Each file is a test too, named by its path.
    const isFile = data?.nesting === 0 && data.file === path.resolve(data.name ?? '');
    if (type === 'test:enqueue' && isFile) emit({ total: files.add(data.file).size });
    if (type === 'test:complete' && isFile) emit({ finished: data.file });
    const printed = type === 'test:stderr' && /^\w*Error\b.*/m.exec(data.message)?.[0];
    if (printed) printedErrors.set(path.resolve(data.file), printed);
    if (type === 'test:start') names.splice(data.nesting, Infinity, data.name);
    if (type !== 'test:pass' && type !== 'test:fail') continue;

    const name = isFile ? '' : [...names.slice(0, data.nesting), data.name].join(' > ');
    if (type === 'test:pass' || data.todo) {
      const isSkipped = !!(data.skip || data.todo);
      if (data.details.type !== 'suite' || isSkipped)
        emit({ test: { name, file: data.file, isSkipped } });
      continue;
    }
    const { error } = data.details;
    if (/^(subtestsFailed|cancelledByParent)$/.test(error.failureType)) continue;
    const cause = error.cause ?? error;
    const { stack } = cause;
    const message = (isFile && printedErrors.get(data.file)) || (cause.message ?? format(cause));
    emit({
      failure: { name, file: data.file, line: data.line, stack, message, ...valuesOf(cause) },
    });
  }
  yield '';
}
