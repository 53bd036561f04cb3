// Loaded into every Node process of a mutation run. Instrumented code asks it which mutant is on,
// and the gate reads what it writes; see MutationEvent in bench.ts.
const { executionAsyncResource } = require('node:async_hooks');
const { EventEmitter } = require('node:events');
const { workerData } = require('node:worker_threads');
const { emit, request } = require('./events.cjs');
const guard = require('./guard.cjs');

// Code that runs a hundred times as often as it ever did is in a loop that never ends.
const OFTEN = 10_000;
const ENDLESS = 100 * OFTEN;

const { id: active = 0, isHot = false } = request.mutant ?? {};
const state = { active, isHot, calls: 0, isProbing: !active, onHit: undefined, emit, guard };
const counts = new Map();
const told = new Set();

// AVA deletes it before the tests load.
const avaFile = workerData?.options?.file;

let mochaTest;
const { emit: emitEvent } = EventEmitter.prototype;
if (request.runner === 'mocha' && !active)
  EventEmitter.prototype.emit = function (name, test) {
    if (name === 'test' && test?.titlePath) mochaTest = test;
    return emitEvent.apply(this, arguments);
  };

/** The test file and the test that are running, as far as the runner shows them. */
function whereabouts(scope) {
  const vitest = scope.__vitest_worker__;
  const jest = scope[Symbol.for('$$jest-matchers-object')]?.state;
  if (vitest) return [vitest.filepath, vitest.current?.type === 'test' ? vitest.current.name : ''];
  if (jest) return [jest.testPath, jest.currentTestName];
  if (mochaTest) return [mochaTest.file, mochaTest.titlePath().join(' > ')];
  const resource = executionAsyncResource();
  const test = resource.constructor?.name === 'Test' ? resource.name : '';
  return [avaFile ?? process.argv[1], test];
}

function note(id, scope) {
  const count = (counts.get(id) ?? 0) + 1;
  counts.set(id, count);
  if (count === OFTEN) emit({ hot: id });
  if (state.onHit) return state.onHit(id, count >= OFTEN);
  const [file, test] = whereabouts(scope);
  const key = `${id} ${file} ${test}`;
  if (!told.has(key)) emit({ hit: id, file, test });
  told.add(key);
}

process.gatepostMutant = (id, scope) => {
  if (state.isProbing) note(id, scope);
  if (id !== state.active) return false;
  if (++state.calls === 1 && active) {
    guard.noteMutant();
    emit({ hit: id });
  }
  if (state.calls > ENDLESS && !state.isHot) throw new Error('This mutant never ends.');
  return true;
};
process.gatepostMutant.state = state;
