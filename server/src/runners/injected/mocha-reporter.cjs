const { emit, valuesOf } = require('./events.cjs');

// Mocha takes one reporter, so this one also prints what the usual one would.
const { Spec } = require(process.env.GATEPOST_MOCHA).reporters;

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
