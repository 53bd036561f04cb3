import { spawnSync } from 'node:child_process';
import which from 'which';

// GNU time prints kilobytes with -f; the BSD one prints bytes with -l.
const time = which.sync('time', { nothrow: true });
const isGnu = time && spawnSync(time, ['--version']).status === 0;
export const measuresMemory = Boolean(time);

/** Runs programs one after another, as one piece of work. */
export function timed(cwd, ...commands) {
  const sample = { ms: 0, megabytes: 0, stdout: '', status: 0 };
  for (const command of commands) {
    const [program, ...args] = time
      ? [time, ...(isGnu ? ['-f', '%M peak'] : ['-l']), ...command]
      : command;
    const start = performance.now();
    const { stdout, stderr, status } = spawnSync(program, args, {
      cwd,
      encoding: 'utf8',
      maxBuffer: 1 << 30,
    });
    sample.ms += performance.now() - start;
    const [, peak = 0] = /(\d+) +(peak$|maximum resident)/m.exec(stderr) ?? [];
    Object.assign(sample, {
      stdout,
      stderr,
      status,
      megabytes: Math.max(sample.megabytes, peak / (isGnu ? 1024 : 1024 ** 2)),
    });
  }
  return sample;
}

/** Takes one sample of each contender in turn, so that the machine's load falls on all alike. */
export function inTurn(rounds, contenders) {
  const present = Object.entries(contenders).filter(([, sample]) => sample);
  // The first round fills the file cache and V8's code cache, and is not counted.
  const all = Array.from({ length: rounds + 1 }, () => present.map(([, sample]) => sample())).slice(
    1,
  );
  return Object.fromEntries(
    present.map(([name], index) => [name, summarize(all.map((round) => round[index]))]),
  );
}

export function summarize(samples) {
  const times = samples.map(({ ms }) => ms).sort((a, b) => a - b);
  const at = (share) => times[Math.ceil(share * times.length) - 1];
  return {
    median: at(0.5),
    p95: at(0.95),
    megabytes: Math.max(...samples.map(({ megabytes = 0 }) => megabytes)),
  };
}

/** `against` is the peer's name and figures; `by` is which of ours is held against its median. */
export function printRow(work, ours, [peer, theirs] = [], by = 'median') {
  const figures = ({ median, p95, megabytes }) =>
    `${median.toFixed(0)} ms (p95 ${p95.toFixed(0)})${megabytes ? `, ${megabytes.toFixed(0)} MB` : ''}`;
  const other = theirs ? `${peer}: ${figures(theirs)}` : peer ? `${peer} is not installed` : '';
  const ratio = theirs
    ? `${(ours[by] / theirs.median).toPrecision(3)}${by === 'median' ? '' : ` (${by})`}`
    : '';
  console.log(`| ${work} | ${figures(ours)} | ${other} | ${ratio} |`);
}

/** Git's arguments for a commit that needs none of the user's settings, and starts no upkeep. */
export const COMMIT = [
  ...['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0'],
  ...['commit', '--quiet', '--no-verify', '--no-gpg-sign', '-m'],
];
