import { SaxesParser } from 'saxes';
import { LIMITS } from '../../support/limits';
import {
  emptyMeasurement,
  Malformed,
  markLine,
  type Measurement,
  numberOf,
  type ReportEntry,
} from './model';

type Attributes = Record<string, string | undefined>;

/** A line's number, whether it ran, and how many of its branches were taken and not taken. */
type LineRow = [line: number, hits: number, taken: number, untaken: number];

interface Dialect {
  /** The path of the file that this element starts, if it starts one. */
  file(tag: string, attributes: Attributes, packageName: string): string | undefined;
  /** Undefined for a `<line>` that is not about a statement. */
  line(attributes: Attributes, parents: string[]): LineRow | undefined;
}

const count = (value: string | undefined, name: string): number =>
  numberOf(value ?? 0, `the attribute ${name}`);

const DIALECTS = {
  cobertura: {
    file: (tag, { filename }) => (tag === 'class' ? filename : undefined),
    line(attributes, parents) {
      // Lines under <methods> repeat, and can contradict, the class's own.
      if (parents.includes('method')) return undefined;
      const [, taken = 0, all = 0] =
        /\((\d+)\/(\d+)\)/.exec(attributes['condition-coverage'] ?? '') ?? [];
      return [
        numberOf(attributes.number, 'a line number'),
        numberOf(attributes.hits, 'a hit count'),
        +taken,
        +all - +taken,
      ];
    },
  },
  clover: {
    file: (tag, { path, name }) => (tag === 'file' ? (path ?? name) : undefined),
    line({ num, type, count: hits, truecount, falsecount }) {
      if (type === 'method') return undefined;
      const [line, yes, no] = [
        numberOf(num, 'a line number'),
        count(truecount, 'truecount'),
        count(falsecount, 'falsecount'),
      ];
      // Istanbul counts taken and untaken arms. Clover itself has no `count` and counts outcomes.
      if (hits !== undefined) return [line, count(hits, 'count'), yes, no];
      return [line, yes + no, Math.sign(yes) + Math.sign(no), 2 - Math.sign(yes) - Math.sign(no)];
    },
  },
  jacoco: {
    file: (tag, { name }, packageName) =>
      tag === 'sourcefile' ? [packageName, name].filter(Boolean).join('/') : undefined,
    line: ({ nr, ci, cb, mb }) => [
      numberOf(nr, 'a line number'),
      count(ci, 'ci'),
      count(cb, 'cb'),
      count(mb, 'mb'),
    ],
  },
} satisfies Record<string, Dialect>;

/** saxes expands no declared entity and fetches no DTD. */
export function parseXml(text: string, format: keyof typeof DIALECTS): ReportEntry[] {
  const dialect: Dialect = DIALECTS[format];
  const files = new Map<string, number[]>();
  const sources: string[] = [];
  const parents: string[] = [];
  let packageName = '';
  let rows: number[] | undefined;

  const parser = new SaxesParser();
  parser.on('error', (error) => {
    throw new Malformed(`it is not complete XML (${error.message.replace(/\.$/, '')})`);
  });
  parser.on('opentag', ({ name, attributes }) => {
    if (name === 'package') packageName = attributes.name ?? '';
    const path = dialect.file(name, attributes, packageName);
    // Several classes may share a file.
    if (path !== undefined) files.set(path, (rows = files.get(path) ?? []));
    if (name === 'line') rows?.push(...(dialect.line(attributes, parents) ?? []));
    if (parents.push(name) > LIMITS.nesting)
      throw new Malformed(`it is nested over ${LIMITS.nesting} levels deep`);
  });
  parser.on('closetag', () => void parents.pop());
  for (const event of ['text', 'cdata'] as const)
    parser.on(event, (content) => {
      if (parents.at(-1) === 'source' && content.trim()) sources.push(content.trim());
    });
  parser.write(text.trimStart()).close();

  return [...files].map(([path, numbers]) => ({ path, sources, measure: () => measure(numbers) }));
}

/** The rows are kept flat: a large report has millions. */
function measure(numbers: number[]): Measurement {
  const measurement = emptyMeasurement();
  for (let at = 0; at < numbers.length; at += 4) {
    const [line, hits, taken, untaken] = numbers.slice(at, at + 4) as LineRow;
    markLine(measurement.lines, line, hits > 0);
    if (taken + untaken > 0) measurement.branches.push({ line, key: 'all', taken: untaken === 0 });
  }
  return measurement;
}
