import { CATALOGUE, CODES } from '../findings/catalogue';
import type { Finding, Place } from '../findings/finding';
import type { Judgement } from '../gate/judgement';
import { VERSION } from '../support/version';

const LEVELS = { block: 'error', warn: 'warning', info: 'note' };

// In a SARIF message, brackets make links and braces placeholders.
const message = (text: string): { text: string } => ({
  text: text.replace(/[[\]]/g, '\\$&').replace(/[{}]/g, '$&$&'),
});

const location = ({ path, line = 1, end_line, column, end_column }: Place): object => ({
  physicalLocation: {
    artifactLocation: {
      uri: path.split('/').map(encodeURIComponent).join('/'),
      uriBaseId: '%SRCROOT%',
    },
    region: { startLine: line, endLine: end_line, startColumn: column, endColumn: end_column },
  },
});

/** SARIF 2.1.0. */
export function renderSarif({ report, change }: Judgement): string {
  const rules = CODES.map((id) => ({
    id,
    shortDescription: { text: CATALOGUE[id].explanation },
    help: { text: CATALOGUE[id].remedy },
    defaultConfiguration: { level: LEVELS[CATALOGUE[id].severity] },
  }));
  const resultOf = (finding: Finding): object => {
    // Code scanning rejects a result with no location, so one about the whole change borrows a file.
    const path = finding.path ?? change.files[0]?.path;
    return {
      ruleId: finding.code,
      ruleIndex: CODES.indexOf(finding.code),
      level: LEVELS[finding.severity],
      message: message(finding.detail),
      locations: path === undefined ? undefined : [location({ ...finding, path })],
      relatedLocations: finding.related?.map((place, id) => ({
        id,
        ...location(place),
        message: message(place.note),
      })),
      partialFingerprints: { 'gatepost/v1': finding.id },
    };
  };
  const run = {
    tool: { driver: { name: 'Gatepost', version: VERSION, rules } },
    columnKind: 'utf16CodeUnits',
    // Code scanning ignores `suppressions`, and would show an overridden finding as an open alert.
    results: report.findings.filter(({ overridden }) => !overridden).map(resultOf),
    properties: {
      overridden: report.findings.filter(({ overridden }) => overridden).map(resultOf),
    },
  };
  return `${JSON.stringify({ $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] }, null, 2)}\n`;
}
