import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command, InvalidArgumentError, Option } from 'commander';
import which from 'which';
import { inTurn, measuresMemory, printRow, summarize, timed } from './measure.mjs';
import { openServer } from './saves.mjs';
import { Subject } from './subject.mjs';
import { addTests, timeTestRun } from './test-run.mjs';

function toCount(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

function toRepository(text) {
  const folder = path.resolve(process.env.INIT_CWD ?? '.', text);
  if (!fs.existsSync(path.join(folder, '.git')))
    throw new InvalidArgumentError('Name the root of a git repository.');
  return folder;
}

const options = new Command('npm run bench --')
  .description(
    'Times Gatepost beside diff-cover, tsc and API Extractor, which it finds on the PATH.',
  )
  .option(
    '--repo <path>',
    'a real repository, which is cloned; by default one is generated',
    toRepository,
  )
  .option(
    '--file <path>',
    'the file whose first exported function is edited; by default the first public one',
  )
  .option(
    '--core <path[#Interface]>',
    'the interface that gains a member; with --repo, the core part needs it',
  )
  .option('--tsconfig <path>', 'what tsc builds', 'tsconfig.json')
  .option('--entry <path>', "API Extractor's entry, from the output folder", 'index.d.ts')
  .option('--rounds <count>', 'samples of each', toCount, 10)
  .option('--saves <count>', 'saves in the endurance run', toCount, 2000)
  .addOption(
    new Option('--only <parts...>', 'run just these').choices([
      'check',
      'run',
      'server',
      'endurance',
      'core',
      'scale',
    ]),
  )
  .parse()
  .opts();

const project = fileURLToPath(new URL('../..', import.meta.url));
const bin = path.join(project, 'dist/gatepost.js');
const tsc = [process.execPath, path.join(project, 'node_modules/typescript/bin/tsc')];
const [diffCover, extractor] = ['diff-cover', 'api-extractor'].map((name) =>
  which.sync(name, { nothrow: true }),
);
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'gatepost-bench-')));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));
const wants = (part) => options.only?.includes(part) ?? (part !== 'scale' || !options.repo);
const few = Math.ceil(options.rounds / 3);

/** A time counts only with a verdict, and with the finding that the edit must cause. */
const check =
  (subject, expected = '', isRepeat = false) =>
  () => {
    if (!isRepeat)
      for (const name of ['fences', 'result-fences', 'result-coverage', 'result-tests'])
        fs.rmSync(path.join(subject.root, '.git/gatepost/cache', name), { force: true });
    const sample = timed(subject.root, [process.execPath, bin, 'check', '--format', 'json']);
    if (sample.status > 1 || !sample.stdout.includes(expected))
      throw new Error(`No ${expected || 'verdict'}: ${sample.stderr}`);
    return sample;
  };

const peer =
  (subject, ...commands) =>
  () => {
    const sample = timed(subject.root, ...commands);
    if (sample.status !== 0)
      throw new Error(`${commands.at(-1)[0]} failed: ${sample.stdout}${sample.stderr}`);
    return sample;
  };

const coverPeer = (subject) =>
  diffCover &&
  peer(subject, [diffCover, 'coverage/lcov.info', '--compare-branch=HEAD', '--ignore-unstaged']);

function apiPeer(subject) {
  if (!extractor) return undefined;
  const out = path.join(subject.root, '.git/declarations');
  const config = {
    projectFolder: subject.root,
    mainEntryPointFilePath: path.join(out, options.entry),
    compiler: {
      overrideTsconfig: {
        compilerOptions: {
          target: 'ES2022',
          module: 'ESNext',
          moduleResolution: 'Bundler',
          skipLibCheck: true,
        },
        files: [path.join(out, options.entry)],
      },
    },
    apiReport: { enabled: true, reportFolder: out, reportTempFolder: path.join(out, 'temp') },
    ...Object.fromEntries(
      ['docModel', 'dtsRollup', 'tsdocMetadata'].map((part) => [part, { enabled: false }]),
    ),
  };
  subject.write('.git/api-extractor.json', JSON.stringify(config));
  const emit = [
    '--declaration',
    '--emitDeclarationOnly',
    '--noEmit',
    'false',
    '--composite',
    'false',
    '--incremental',
    'false',
    '--outDir',
    out,
  ];
  return peer(
    subject,
    [...tsc, '-p', options.tsconfig, ...emit],
    [extractor, 'run', '--local', '--config', '.git/api-extractor.json'],
  );
}

function firstPublicFunction(subject) {
  for (const file of subject.sources()) {
    const edits = subject.editsOf(file);
    if (!edits) continue;
    subject.stage({ [file]: edits.signature() });
    const isPublic = check(subject)().stdout.includes('fence.breaking');
    subject.stage({});
    if (isPublic) return file;
  }
  throw new Error('No public function states its return type. Name a file with --file.');
}

async function timeOneRepository() {
  const place = path.join(scratch, 'subject');
  const subject = options.repo ? Subject.clone(options.repo, place) : Subject.generate(place, 500);
  const file = options.file ?? firstPublicFunction(subject);
  const edits = subject.editsOf(file);
  console.log(`| *${subject.sources().length} source files; editing ${file}* | | | |`);

  const peers = {};
  if (wants('check') || wants('server')) {
    for (const [work, staged] of [
      ['check, no JS or TS changed', { 'NOTES.md': 'A note.\n' }],
      ['check, one body edit', { [file]: edits.body() }],
    ]) {
      subject.stage(staged);
      const { ours, theirs } = inTurn(options.rounds, {
        ours: check(subject),
        theirs: coverPeer(subject),
      });
      printRow(work, ours, (peers.cover = ['diff-cover', theirs]));
    }
    subject.stage({ [file]: edits.signature() });
    const { ours, theirs } = inTurn(few, {
      ours: check(subject, 'fence.breaking'),
      theirs: apiPeer(subject),
    });
    printRow(
      'check, one signature edit',
      ours,
      (peers.api = ['API Extractor (with tsc emit)', theirs]),
    );
    const again = inTurn(options.rounds, {
      ours: check(subject, 'fence.breaking', true),
      theirs: coverPeer(subject),
    });
    printRow('check again, the same signature edit', again.ours, ['diff-cover', again.theirs]);
  }

  // A body edit causes no finding of its own, so each carries a marker that must come back.
  const marked = (mark) =>
    edits
      .body(mark)
      .replace(`debug(${mark});`, `$&${' '.repeat(mark % 50)} // eslint-disable-line`);
  const kinds = {
    body: (mark) => [
      marked(mark),
      (all) =>
        all.some(
          ({ code, range }) =>
            code === 'suppression.added' &&
            range.start.character === 22 + String(mark).length + (mark % 50),
        ),
    ],
    signature: (mark) => [
      edits.signature(mark),
      (all) =>
        all.some(
          ({ code, message }) => code === 'fence.breaking' && message.includes(`added${mark}:`),
        ),
    ],
  };
  if (wants('server') || wants('endurance')) {
    subject.stage({});
    let idleSaves = 0;
    const server = await openServer(bin, subject, file);
    // The first of these is also the first since the server started.
    for (const kind of wants('server') ? ['signature', 'body', 'signature'] : []) {
      const ms = await server.save(...kinds[kind](90 + idleSaves++), 5000);
      printRow(`save after 5 s idle, ${kind} edit`, summarize([{ ms }]));
    }
    for (const [kind, against] of wants('server')
      ? [
          ['body', peers.cover],
          ['signature', peers.api],
        ]
      : []) {
      const samples = [];
      for (let mark = 0; mark < 4 * options.rounds + 3; mark++)
        samples.push({
          ms: await server.save(...kinds[kind](mark), 500),
          megabytes: server.megabytes(),
        });
      printRow(`save to diagnostics, ${kind} edit`, summarize(samples.slice(3)), against, 'p95');
    }
    if (wants('endurance')) {
      const samples = [];
      const memory = [];
      for (let save = 1; save <= options.saves; save++) {
        samples.push({
          ms: await server.save(...kinds[save % 5 ? 'body' : 'signature'](100 + save)),
        });
        if (save % 10 === 0) memory.push(server.megabytes());
      }
      // Memory rises and falls with each collection, so one reading says little.
      const [half, whole] = [memory.length / 2, memory.length].map((end) => {
        const last = memory.slice(Math.max(0, end - 20), end);
        return (last.reduce((sum, one) => sum + one) / last.length).toFixed(0);
      });
      printRow(
        `${options.saves} saves in a row; ${half} MB half-way, ${whole} MB at the end`,
        summarize(samples),
      );
    }
    await server.close();
  }

  if (wants('core') && (options.core || !options.repo)) {
    const [core, name] = (options.core ?? file).split('#');
    subject.stage({});
    subject.stage({ [core]: subject.withMember(core, name) });
    // The compiler's exit code does not matter: it has done its work either way.
    const compile = () =>
      timed(subject.root, [
        ...tsc,
        '-p',
        options.tsconfig,
        '--noEmit',
        '--composite',
        'false',
        '--incremental',
        'false',
      ]);
    const { ours, theirs } = inTurn(few, { ours: check(subject, 'fence.'), theirs: compile });
    printRow('check, a core type gains a member', ours, ['tsc --noEmit', theirs]);
  }
}

function timeGrowth() {
  const [small, twin, large] = [2000, 2000, 20_000].map((count, at) =>
    Subject.generate(path.join(scratch, `scale-${at}`), count),
  );
  const compare = (work, label, smaller, larger) => {
    const { ours, theirs } = inTurn(few, { ours: check(larger), theirs: check(smaller) });
    printRow(work, ours, [label, theirs]);
  };
  const editing = (subject, count, kind) => {
    subject.stage({});
    const files = subject
      .sources()
      .filter((file) => file !== 'src/index.ts')
      .slice(0, count);
    return Object.fromEntries(files.map((file) => [file, subject.editsOf(file)[kind]()]));
  };
  for (const kind of ['body', 'signature']) {
    for (const subject of [small, large]) subject.stage(editing(subject, 1, kind));
    compare(`20,000 files, one ${kind} edit`, '2,000 files', small, large);
  }
  for (const kind of ['body', 'signature']) {
    small.stage(editing(small, 100, kind));
    twin.stage(editing(twin, 1000, kind));
    compare(`1,000 files with a ${kind} edit`, '100 files', small, twin);
  }
  small.stage(editing(small, 1, 'body'), 10e6);
  twin.stage(editing(twin, 1, 'body'), 100e6);
  compare('a report of 100 MB', '10 MB', small, twin);
}

console.log(
  `Node ${process.version}, ${os.availableParallelism()} × ${os.cpus()[0]?.model}, load ${os.loadavg()[0].toFixed(1)}.`,
);
if (!measuresMemory)
  console.log('The `time` program is not installed, so peak memory is not measured.');
console.log(
  '\n| Work | Gatepost: median, peak memory | Against | Ratio |\n| --- | --- | --- | --- |',
);
if (['check', 'server', 'endurance', 'core'].some(wants)) await timeOneRepository();
if (wants('run')) {
  const place = path.join(scratch, 'tested');
  const subject = options.repo ? Subject.clone(options.repo, place) : Subject.generate(place, 100);
  if (!options.repo) addTests(subject, project);
  await timeTestRun(subject, options.file ?? firstPublicFunction(subject), bin, few);
}
if (wants('scale')) timeGrowth();
