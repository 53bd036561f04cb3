import { CATALOGUE, type Code, type CodeEntry, CODES, isCode } from '../findings/catalogue';
import { GateError } from '../support/errors';
import { didYouMean } from '../support/nearest';

export function explain(text: string): { code: Code } & CodeEntry {
  const code = text.trim().toLowerCase();
  if (!isCode(code))
    throw new GateError(`There is no finding code "${text}".${didYouMean(code, CODES)}`);
  return { code, ...CATALOGUE[code] };
}

/** docs/codes.md */
export function codesPage(): string {
  const rows = CODES.map((code) => {
    const { severity, explanation } = CATALOGUE[code];
    return `| \`${code}\` | ${severity} | ${explanation} |`;
  });
  return [
    '# Finding codes',
    '',
    '<!-- Made from server/src/findings/catalogue.ts by `npx vitest run test/docs.test.ts --update`. -->',
    '',
    'A `block` finding fails the gate, a `warn` finding fails it only with `--strict`, and `info` never does.',
    '[`severity`](configuration.md) changes the default of any code but `policy.weakened`. `gatepost explain CODE` gives the remedy.',
    '',
    '| Code | Default | Meaning |',
    '| --- | --- | --- |',
    ...rows,
    '',
  ].join('\n');
}
