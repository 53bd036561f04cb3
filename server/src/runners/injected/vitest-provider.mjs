// A coverage provider for a Vitest that has none. It only writes down V8's counts and the text that
// ran; the gate maps them to source.
import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { Session } from 'node:inspector/promises';
import path from 'node:path';

// Vitest evaluates this module anew for each call, so its state lives on the process.
const state = (process[Symbol.for('gatepost.coverage')] ??= { folder: process.env.GATEPOST_V8 });

async function start() {
  if (state.session) return;
  state.session = new Session();
  state.session.connect();
  await state.session.post('Profiler.enable');
  await state.session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
}

async function take() {
  const { session, folder } = state;
  const counts = await session.post('Profiler.takePreciseCoverage');
  const isOwn = ({ url }) => url.startsWith('file:') && !url.includes('/node_modules/');
  // It stays attached: a debugger that detaches makes V8 forget its blocks.
  await session.post('Debugger.enable');
  await session.post('Debugger.setSkipAllPauses', { skip: true });
  const [result, texts] = [[], []];
  for (const script of counts.result.filter(isOwn)) {
    const { scriptId, url } = script;
    const answer = await session.post('Debugger.getScriptSource', { scriptId }).catch(() => ({}));
    result.push({ ...script, length: answer.scriptSource?.length });
    if (answer.scriptSource) texts.push([url, answer.scriptSource]);
  }
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, `${randomUUID()}.json`), JSON.stringify({ result, texts }));
  return { result };
}

const nothing = () => undefined;

export default {
  // Failing to measure must not fail the tests.
  startCoverage: () => start().catch(nothing),
  takeCoverage: () => take().catch(nothing),

  getProvider() {
    let options;
    return {
      name: 'V8',
      initialize: ({ config }) => void (options = config.coverage),
      resolveOptions: () => options,
      clean: nothing,
      onAfterSuiteRun: nothing,
      generateCoverage: nothing,
      reportCoverage: nothing,
    };
  },
};
