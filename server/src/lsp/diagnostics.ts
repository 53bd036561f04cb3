import {
  type Connection,
  type Diagnostic,
  DiagnosticSeverity,
  type Range,
} from 'vscode-languageserver';
import { failureText } from '../analysis/failures';
import { blocks } from '../findings/report';
import type { Squiggle } from '../analysis/analysis';
import { policyErrors } from '../policy/policy';
import { rangeOf } from './ranges';
import type { View } from './view';

const SOURCE = 'gatepost';
const SEVERITIES = {
  block: DiagnosticSeverity.Error,
  warn: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
};
const STAGING = {
  staged: 'staged',
  softened: 'staged, and its declaration is not staged',
  unstaged: 'not staged',
  index_only: 'only in the staged text',
};

const stagingText = (view: View, staging: Squiggle['staging']): string =>
  view.isBranch ? STAGING[staging].replaceAll('staged', 'committed') : STAGING[staging];

/** An override is for a staged finding that blocks. */
export const canBeOverridden = ({ finding, staging }: Squiggle): boolean =>
  staging !== 'unstaged' && blocks(finding);

export function diagnosticOf(view: View, name: string, { finding, staging }: Squiggle): Diagnostic {
  const { id, code, detail, old_signature, new_signature, overridden, related } = finding;
  const message = [
    `${view.advice(detail)} (${stagingText(view, staging)}${overridden ? ', overridden' : ''})`,
    // A sentence that gives the values needs no more.
    ...(/and now gets/.test(detail) ? [] : (finding.failures?.map(failureText) ?? [])),
    ...(old_signature ? [`was: ${old_signature}`] : []),
    ...(new_signature ? [`now: ${new_signature}`] : []),
  ];
  return {
    range: view.file(name).rangeOf(finding),
    severity: SEVERITIES[overridden ? 'info' : finding.severity],
    source: SOURCE,
    code,
    message: message.join('\n'),
    relatedInformation: related?.map((place) => ({
      location: view.locate(place),
      message: place.note,
    })),
    data: { id, staging: staging === 'softened' ? 'staged' : staging },
  };
}

/** A policy file is read as the user types. The faults of other files are as last saved. */
function faultsOf(view: View, name: string): Diagnostic[] {
  const fault = (range: Range, message: string): Diagnostic => ({
    range,
    severity: DiagnosticSeverity.Error,
    source: SOURCE,
    code: 'could_not_judge',
    // The mark itself says where, and the line may have moved since.
    message: message.startsWith(`${name}:`) ? message.replace(/^\S+: /, '') : message,
  });
  const { shownText, text, stagedText } = view.file(name);
  const typed = policyErrors(name, shownText);
  if (typed.length > 0)
    return typed.map(({ place = {}, message }) =>
      fault(rangeOf(place, shownText.split('\n')), message),
    );
  return (view.analysis?.problems ?? []).flatMap(({ place, message, isOnlyStaged }) => {
    if (place?.path !== name) return [];
    if (isOnlyStaged) {
      const each = policyErrors(name, stagedText ?? '');
      return (each.length > 0 ? each : [{ place, message }]).map((error) =>
        fault(
          view.locateStaged(error.place ?? place).range,
          `${error.message} (${stagingText(view, 'index_only')})`,
        ),
      );
    }
    const isMended = shownText !== text && policyErrors(name, text ?? '').length > 0;
    return isMended ? [] : fault(view.locate(place).range, message);
  });
}

function diagnosticsOf(view: View): Map<string, Diagnostic[]> {
  const byUri = new Map<string, Diagnostic[]>();
  for (const [name, { squiggles, text }] of view.analysis?.files ?? []) {
    if (text === undefined) continue;
    const marks = squiggles.map((squiggle) => diagnosticOf(view, name, squiggle));
    const diagnostics = [...faultsOf(view, name), ...marks];
    if (diagnostics.length > 0) byUri.set(view.uriOf(name), diagnostics);
  }
  return byUri;
}

/** Pushes what changed since the last time. */
export class DiagnosticPublisher {
  private readonly sent = new Map<string, Map<string, string>>();

  constructor(private readonly connection: Connection) {}

  /** `always` get an answer even if it is the same, so that a client can tell a save is judged. */
  publish(view: View, always: string[] = []): void {
    const before = this.sent.get(view.root) ?? new Map<string, string>();
    const now = diagnosticsOf(view);
    const sent = new Map<string, string>();
    // The saved file goes last: whoever waits for it then has the others too.
    const others = [...before.keys(), ...now.keys()].filter((uri) => !always.includes(uri));
    for (const uri of new Set([...others, ...always])) {
      const diagnostics = now.get(uri) ?? [];
      const text = JSON.stringify(diagnostics);
      if (diagnostics.length > 0) sent.set(uri, text);
      if (text !== before.get(uri) || always.includes(uri))
        void this.connection.sendDiagnostics({ uri, diagnostics });
    }
    this.sent.set(view.root, sent);
  }
}
