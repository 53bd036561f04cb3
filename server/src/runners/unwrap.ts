import type { Call } from './adapter';
import { optionNames } from './arguments';

export type Command = Call & { program: string };

export const MANAGER = /^(npm|pnpm|yarn|bun)$/;

export const NODE_VALUE =
  optionNames(`r require import loader experimental-loader C conditions env-file
  disable-warning test-reporter test-reporter-destination test-name-pattern test-skip-pattern test-timeout
  test-concurrency test-shard test-isolation test-global-setup test-coverage-\\w+ tsconfig`);
const COVERAGE_VALUE = optionNames(`r reporter x exclude n include e extension o reports?-dir
  temp-dir(ectory)? lines branches functions statements c config nycrc-path src i require`);

/**
 * Looks through what only sets the scene: `CI=1`, `cross-env`, `npx`, `c8`, `node --flag path/to/jest`.
 * `isScript` tells `yarn unit`, which runs a script, from `yarn jest`, which runs a program.
 */
export function unwrap(line: string[], isScript: (name: string) => boolean): Command {
  const words = [...line];
  const call: Call = { args: [], env: {} };
  const takeOptions = (takesValue?: RegExp): string[] => {
    const taken: string[] = [];
    while (words[0]?.startsWith('-'))
      taken.push(...words.splice(0, takesValue?.test(words[0]) ? 2 : 1));
    return taken;
  };
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, variable, value] = /^(\w+)=(.*)$/s.exec(word) ?? [];
    const program = word.replace(/^.*[\\/]|\.([cm]?js|cmd|exe)$/g, '').replace(/^_mocha$/, 'mocha');
    const [next = ''] = words;
    if (variable) call.env![variable] = value!;
    else if (/^(cross-env|env|npx|bunx)$/.test(program) && !/^-[^y-]/.test(next)) takeOptions();
    else if (MANAGER.test(program) && next === 'exec') words.splice(0, words[1] === '--' ? 2 : 1);
    else if (/^(pnpm|yarn)$/.test(program) && /^(?!run$|workspace)\w/.test(next) && !isScript(next))
      continue;
    else if (/^(c8|nyc)$/.test(program) && !/^(report|check-coverage)$/.test(next))
      call.coverageFlags = takeOptions(COVERAGE_VALUE);
    else if (program === 'node' && next === '--run')
      return { ...call, program: 'node --run', args: words.slice(1) };
    else if (program === 'node' || program === 'tsx') {
      call.nodeFlags = takeOptions(NODE_VALUE);
      if (program === 'tsx') call.loader = program;
      if (!/node_modules[\\/]/.test(words[0] ?? '') || call.nodeFlags.includes('--test'))
        return { ...call, program: 'node', args: words };
    } else return { ...call, program, args: words };
  }
  return { ...call, program: '' };
}
