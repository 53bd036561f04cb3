import { type Connection, type Diagnostic, DiagnosticSeverity } from 'vscode-languageserver';
import { blocks } from '../findings/report';
import type { Squiggle } from './engine/messages';
import type { View } from './view';

const SOURCE = 'gatepost';
const SEVERITIES = {
  block: DiagnosticSeverity.Error,
  warn: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
};
const STAGING = {
  staged: 'staged',
  unstaged: 'not staged',
  index_only: 'only in the staged text',
};

/** An override is for a staged finding that blocks. */
export const canBeOverridden = ({ finding, staging }: Squiggle): boolean =>
  staging !== 'unstaged' && blocks(finding);

export function diagnosticOf(view: View, name: string, { finding, staging }: Squiggle): Diagnostic {
  const { id, code, detail, old_signature, new_signature, overridden, related } = finding;
  const message = [
    `${detail} (${STAGING[staging]}${overridden ? ', overridden' : ''})`,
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
    data: { id, staging },
  };
}

function diagnosticsOf(view: View): Map<string, Diagnostic[]> {
  const byUri = new Map<string, Diagnostic[]>();
  for (const [name, { squiggles, text }] of view.analysis?.files ?? []) {
    const problems = view.analysis?.problems.filter(({ place }) => place?.path === name) ?? [];
    if (text === undefined || problems.length + squiggles.length === 0) continue;
    const file = view.file(name);
    byUri.set(file.uri, [
      ...problems.map(({ message, place = {} }) => ({
        range: file.rangeOf(place),
        severity: DiagnosticSeverity.Error,
        source: SOURCE,
        code: 'could_not_judge',
        message,
      })),
      ...squiggles.map((squiggle) => diagnosticOf(view, name, squiggle)),
    ]);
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
