// A coverage provider for a Vitest that has none. It only writes down V8's counts and the text that
// ran; the gate maps them to source.
import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { Session } from 'node:inspector/promises';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

// Vitest evaluates this module anew for each call, so its state lives on the process.
const state = (process[Symbol.for('gatepost.coverage')] ??= {});
const folder = path.join(path.dirname(fileURLToPath(import.meta.url)), 'v8');

function keep(data) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, `${randomUUID()}.json`), JSON.stringify(data));
}

async function start() {
  if (state.session) return;
  state.session = new Session();
  state.session.connect();
  await state.session.post('Profiler.enable');
  await state.session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
}

async function take() {
  const { session } = state;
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
  keep({ result, texts });
  const unmapped = texts.filter(([, text]) => !text.includes('//# sourceMappingURL='));
  return { result: [], unmapped: unmapped.map(([url]) => url) };
}

/** Vitest 5 keeps source maps out of the text that it runs, so Vite is asked for them. */
async function keepMaps({ projects }, runs) {
  const maps = new Map();
  for (const { coverage, environment, projectName = '' } of runs) {
    const vite = projects.find(({ name }) => name === projectName)?.vite?.environments?.[
      environment
    ];
    for (const url of (vite && coverage?.unmapped) ?? []) {
      const key = `${projectName} ${environment} ${url}`;
      if (maps.has(key)) continue;
      const file = fileURLToPath(url).replaceAll(path.sep, '/');
      const result = await vite.transformRequest(file).catch(nothing);
      maps.set(key, result?.map?.sources && [url, result.code, result.map]);
    }
  }
  keep({ maps: [...maps.values()].filter(Boolean) });
}

const nothing = () => undefined;

export default {
  // Failing to measure must not fail the tests.
  startCoverage: () => start().catch(nothing),
  takeCoverage: () => take().catch(nothing),

  getProvider() {
    let vitest;
    const runs = [];
    return {
      name: 'V8',
      initialize: (context) => void (vitest = context),
      resolveOptions: () => vitest.config.coverage,
      clean: nothing,
      onAfterSuiteRun: (run) => void runs.push(run),
      generateCoverage: () => keepMaps(vitest, runs).catch(nothing),
      reportCoverage: nothing,
    };
  },
};
