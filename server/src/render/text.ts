import { CATALOGUE } from '../findings/catalogue';
import type { Finding, TestFailure } from '../findings/finding';
import { blocks } from '../findings/report';
import type { Judgement } from '../gate/judgement';
import { listSome, splitLines } from '../support/text';
import { inertInLogs, printable, printableLines } from './escape';
import { groupByFile, linesText } from './grouped-findings';
import {
  FAILURE_CODES,
  failureOutput,
  figures,
  untestedNotes,
  headline,
  levelOf,
  outcomeText,
  placeText,
  withOwnBase,
} from './summary';

const STYLES = { block: 31, passed: 32, warn: 33, info: 36, overridden: 35, bold: 1, dim: 2 };
type Paint = (style: keyof typeof STYLES, text: string) => string;

const STATE_STYLES = {
  passed: 'passed',
  tests_not_run: 'warn',
  tests_failed: 'warn',
  blocked: 'block',
  could_not_judge: 'block',
} as const;

const MESSAGE_LINES = 8;
const FRAME_LINES = 5;
const FRAME_WIDTH = 160;

export function renderText(judgement: Judgement, useColour: boolean, isHook = false): string {
  const paint: Paint = (style, text) => (useColour ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text);
  const { report, commands, change, state } = judgement;
  const { inFull, byFile } = groupByFile(report.findings);
  const blocking = report.findings.find(blocks);
  const blocksOfLines = [
    [
      paint(
        change.isEmpty ? 'dim' : STATE_STYLES[state],
        printable(withOwnBase(headline(judgement, isHook), judgement)),
      ),
    ],
    ...FAILURE_CODES.flatMap((code) =>
      report.findings
        .filter((finding) => finding.code === code)
        .flatMap(({ failures = [], failure_count: count }) => [
          ...failures.map((failure) => describeFailure(failure, code, paint)),
          count ? [`And ${count - failures.length} more, of ${count}.`] : [],
        ]),
    ),
    ...inFull.map((finding) => describe(finding, judgement, paint)),
    ...[...byFile].map(([path, findings]) => describeFile(path, findings, judgement, paint)),
    commands.flatMap((command) => {
      // The failing tests are above already.
      const output = command.result?.failures?.length ? '' : failureOutput(command);
      return [
        printable(`Command ${command.name}: ${outcomeText(command)}`),
        ...(output ? printableLines(output).map((line) => `  │ ${line}`) : []),
      ];
    }),
    [
      ...figures(report),
      ...untestedNotes(judgement, withOwnBase('Run `gatepost check --run`.', judgement)),
    ].map(printable),
    isHook && blocking
      ? [`A person can lift a finding: gatepost override ${blocking.id} --reason "…"`]
      : [],
  ];
  const text = blocksOfLines
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(inertInLogs).join('\n'));
  return `${text.join('\n\n')}\n`;
}

const labelledLines = (paint: Paint, label: string, text?: string): string[] =>
  text
    ? printableLines(text).map(
        (line, index) => `  ${paint('dim', (index === 0 ? label : '').padEnd(9))} ${line}`,
      )
    : [];

const FAILURE_LABELS = {
  'acceptance.failed': ['block', 'FAIL'],
  'tests.already_failing': ['warn', 'ALREADY FAILING'],
  'tests.flaky': ['warn', 'FLAKY'],
} as const;

const describeFailure = (
  failure: TestFailure,
  code: keyof typeof FAILURE_LABELS,
  paint: Paint,
): string[] => [
  `${paint(FAILURE_LABELS[code][0], FAILURE_LABELS[code][1])} ${paint('bold', printable(failure.name))} ${printable(placeText(failure))}`.trimEnd(),
  ...printableLines(failure.message)
    .slice(0, MESSAGE_LINES)
    .map((line) => `  ${line}`),
  ...labelledLines(paint, 'expected:', failure.expected).slice(0, MESSAGE_LINES),
  ...labelledLines(paint, 'received:', failure.received).slice(0, MESSAGE_LINES),
];

function describe(finding: Finding, judgement: Judgement, paint: Paint): string[] {
  const level = levelOf(finding);
  const labelled = (label: string, text?: string): string[] => labelledLines(paint, label, text);
  return [
    [
      paint(level, level),
      paint('bold', finding.code),
      printable(placeText(finding)),
      paint('dim', `[${finding.id}]`),
    ]
      .filter(Boolean)
      .join(' '),
    `  ${printable(withOwnBase(finding.detail, judgement))}`,
    ...(finding.severity === 'info' ? [] : frame(finding, judgement, paint)),
    ...labelled('before:', finding.old_signature),
    ...labelled('after:', finding.new_signature),
    ...labelled('breaks:', finding.witness),
    ...labelled('run by:', listSome(finding.mutant?.covered_by ?? [])),
    ...labelled(
      'remedy:',
      blocks(finding) ? withOwnBase(CATALOGUE[finding.code].remedy, judgement) : undefined,
    ),
  ];
}

function describeFile(
  path: string,
  findings: Finding[],
  judgement: Judgement,
  paint: Paint,
): string[] {
  const width = findings.reduce((most, finding) => Math.max(most, linesText(finding).length), 0);
  const rows = findings.map((finding) => {
    const { severity, code, detail, id } = finding;
    const label = `${linesText(finding).padEnd(width)}  ${paint(severity, severity)} ${code}`;
    return `  ${label}  ${printable(withOwnBase(detail, judgement))} ${paint('dim', `[${id}]`)}`;
  });
  return [paint('bold', printable(path)), ...rows];
}

function frame(finding: Finding, { change }: Judgement, paint: Paint): string[] {
  const { path, line, end_line: last = line, column, end_column: endColumn } = finding;
  if (!path || !line || !last) return [];
  const lines = splitLines(change.target.read(path) ?? '').slice(
    line - 1,
    Math.min(last, line + FRAME_LINES - 1),
  );
  const gutter = (label: string): string =>
    paint('dim', `  ${label.padStart(String(last).length + 1)} │`);
  const rows = lines.map((text, index) =>
    `${gutter(String(line + index))} ${printable(text.slice(0, FRAME_WIDTH))}`.trimEnd(),
  );
  if (last - line >= FRAME_LINES) rows.push(gutter('…'));
  if (last === line && column && endColumn && endColumn <= FRAME_WIDTH && lines[0] !== undefined) {
    const indent = printable(lines[0].slice(0, column - 1)).replace(/[^\t]/gu, ' ');
    rows.push(
      `${gutter('')} ${indent}${paint(levelOf(finding), '^'.repeat(Math.max(1, endColumn - column)))}`,
    );
  }
  return rows;
}
