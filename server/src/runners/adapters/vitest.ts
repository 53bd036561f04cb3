import path from 'node:path';
import { type Adapter, type Lack, type LaunchRequest } from '../adapter';
import { fitsCommandLine, optionNames, readArguments } from '../arguments';
import provider from '../injected/vitest-provider.mjs?raw';
import reporter from '../injected/vitest-reporter.mjs?raw';
import {
  detectByName,
  installedAt,
  installedManifest,
  installLine,
  JAVASCRIPT,
  startNode,
  where,
} from '../node-tools';

const RULES = {
  one: optionNames(`c config r root dir mode environment pool project exclude t test-name-pattern
    test-timeout hook-timeout max-workers min-workers retry bail shard workspace reporter
    output-file\\S* coverage\\.(provider|reporter|include|exclude|reports-directory)`),
  dropped: optionNames(`w watch run ui open u update reporter output-file\\S* bail
    (no-)?coverage coverage\\.(enabled|reporter|reports-directory|thresholds\\S*)`),
};

const OWN_PROVIDER = '--coverage.provider=custom';
// Tests that run outside Node have no V8 to ask.
const OTHER_RUNTIMES = [
  '@vitest/browser',
  '@vitest/browser-playwright',
  '@vitest/browser-webdriverio',
  '@cloudflare/vitest-pool-workers',
];

export const vitest: Adapter = {
  name: 'vitest',
  language: JAVASCRIPT,
  findsRelated: true,
  isCalled: (program, [verb]) =>
    program === 'vitest' && !/^(bench|list|typecheck)$/.test(verb ?? ''),
  detect: detectByName('vitest', /^vitest\.(config|workspace)\.\w+$/),

  async launch(request) {
    const { suite, work, measure, relatedTo, only, bail, isUnaided } = request;
    const node = await startNode(request, 'vitest');
    if ('problem' in node) return node;
    const [verb = ''] = readArguments(suite.args, RULES).operands;
    const at = /^(run|watch|dev)$/.test(verb) ? suite.args.indexOf(verb) : Infinity;
    const args = readArguments(suite.args.toSpliced(at, 1), RULES);
    const coverage = measure.length > 0 ? coverageFlags(request, args.names) : [];
    const isMeasured = Array.isArray(coverage) && coverage.length > 0;
    const isOwnProvider = isMeasured && coverage.includes(OWN_PROVIDER);
    const report = isOwnProvider ? 'v8-by-helper' : { report: 'coverage/coverage-final.json' };
    const flags = [
      '--run',
      ...(suite.script ? [] : ['--passWithNoTests']),
      '--reporter=default',
      ...(request.reporter && !isUnaided ? [`--reporter=${request.reporter}`] : []),
      ...(isUnaided ? [] : [`--reporter=${path.join(work, 'reporter.mjs')}`]),
      `--bail=${Number(!!bail)}`,
      ...(isMeasured ? coverage : ['--coverage.enabled=false']),
    ];
    const files = only ?? relatedTo;
    const chosen = [...node.words, only ? 'run' : 'related', ...(files ?? []), ...args.options];
    if (suite.script && !args.names.some((name) => /^--pass-?with/i.test(name)))
      chosen.push('--passWithNoTests');
    // `related` takes no filters, so a script that has some runs whole.
    const isChosen = files && args.operands.length === 0 && fitsCommandLine([...chosen, ...flags]);
    const isShortcut = !!isChosen && !only;
    return {
      command: [...(isChosen ? chosen : [...node.words, ...args.all]), ...flags],
      env: node.env,
      helpers: { 'reporter.mjs': reporter, 'provider.mjs': provider },
      refusal: /Failed to load custom (Reporter|CoverageProviderModule) from .*gatepost/,
      isShortcut,
      coverage: isMeasured ? report : undefined,
      lack: Array.isArray(coverage) ? undefined : coverage,
    };
  },
};

function coverageFlags(request: LaunchRequest, given: string[]): string[] | Lack {
  const { suite, home, work, measure } = request;
  const { folder } = suite;
  const providers = ['v8', 'istanbul'].filter((name) =>
    installedAt(home, folder, `@vitest/coverage-${name}`),
  );
  if (providers.length === 0) {
    const version = /^[\w.-]+$/.exec(installedManifest(home, folder, 'vitest').version ?? '')?.[0];
    const isInNode = !OTHER_RUNTIMES.some((name) => installedAt(home, folder, name));
    // The gate's own provider leans on how these versions wrap a module.
    if (isInNode && /^[1-5]\./.test(version ?? ''))
      return [
        '--coverage.enabled=true',
        OWN_PROVIDER,
        `--coverage.customProviderModule=${path.join(work, 'provider.mjs')}`,
      ];
    // A provider works only with the Vitest of its own version.
    const install = installLine(home, folder, `@vitest/coverage-v8@${version ?? 'latest'}`)!;
    const problem = `Vitest has no coverage provider${where(folder)}. Run \`${install.command}\`.`;
    return { problem, install };
  }
  const isSole = providers.length === 1 && !given.includes('--coverage.provider');
  return [
    '--coverage.enabled=true',
    '--coverage.reporter=json',
    `--coverage.reportsDirectory=${path.join(work, 'coverage')}`,
    '--coverage.reportOnFailure=true',
    '--coverage.thresholds=false',
    ...(isSole ? [`--coverage.provider=${providers[0]}`] : []),
    ...(measure.some((file) => !file.startsWith(folder && `${folder}/`))
      ? ['--coverage.allowExternal']
      : []),
  ];
}
