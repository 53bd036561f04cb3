const { emit, valuesOf } = require('./events.cjs');

const Mocha = require(require('./mocha.json'));

// A file that cannot load ends the run before any reporter hears of it.
const { loadFilesAsync } = Mocha.prototype;
Mocha.prototype.loadFilesAsync = function (...args) {
  let file;
  this.suite.on('pre-require', (_, next) => (file = next));
  return loadFilesAsync.apply(this, args).catch((error) => {
    emit({ failure: { name: '', file, stack: error?.stack, message: error?.message } });
    throw error;
  });
};

// Mocha takes one reporter, so this one also prints what the usual one would.
const { Spec } = Mocha.reporters;

module.exports = class Reporter extends Spec {
  constructor(runner, options) {
    // Before Spec's own listener, which turns the two values into text.
    runner.on('fail', (test, error) => {
      const name = test.titlePath().join(' > ');
      const file = test.file ?? test.parent?.file;
      const { stack, message } = error;
      emit({ failure: { name, file, stack, message, ...valuesOf(error) } });
    });
    super(runner, options);
    for (const event of ['pass', 'pending'])
      runner.on(event, (test) => {
        const name = test.titlePath().join(' > ');
        emit({ test: { name, file: test.file, isSkipped: event === 'pending' } });
      });

    let current;
    const reach = (file) => {
      if (current && file !== current) emit({ finished: current });
      current = file;
    };
    runner.on('start', () => emit({ total: options.files?.length }));
    runner.on('test end', (test) => reach(test.file));
    runner.on('end', () => reach(undefined));
  }
};
