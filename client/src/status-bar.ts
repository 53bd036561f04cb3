import * as vscode from 'vscode';
import { VIEW_ID } from './panel/panel';
import type { Server } from './server';
import { IDLE_REASONS, lookOf, subjectOf, tally, VERDICTS, worst } from './situation';

const LINKS = { 'Show log': 'gatepost.showLog', Restart: 'gatepost.restart' };

interface Look {
  text: string;
  lines: string[];
  command?: string;
  background?: 'warning' | 'error';
}

/** One item: the verdict, or why there is none. */
export class StatusBar implements vscode.Disposable {
  readonly item = vscode.window.createStatusBarItem('gatepost', vscode.StatusBarAlignment.Left);

  constructor(private readonly server: Server) {
    this.item.name = 'Gatepost';
    server.onChange(() => this.update());
  }

  dispose(): void {
    this.item.dispose();
  }

  private update(): void {
    const look = this.look();
    if (!look) return this.item.hide();
    const tooltip = new vscode.MarkdownString();
    tooltip.isTrusted = { enabledCommands: Object.values(LINKS) };
    for (const line of look.lines) tooltip.appendText(line).appendMarkdown('\n\n');
    const links = Object.entries(LINKS).map(([title, command]) => `[${title}](command:${command})`);
    this.item.tooltip = tooltip.appendMarkdown(links.join(' | '));
    this.item.text = look.text;
    this.item.command = look.command ?? `${VIEW_ID}.focus`;
    this.item.backgroundColor =
      look.background && new vscode.ThemeColor(`statusBarItem.${look.background}Background`);
    this.item.show();
  }

  private look(): Look | undefined {
    const { phase, repositories, problem } = this.server.situation;
    const command = LINKS['Show log'];
    if (phase === 'untrusted')
      return { text: '$(circle-slash) Gate: off', lines: [IDLE_REASONS.untrusted] };
    if (phase === 'stopped') {
      const lines = [IDLE_REASONS.stopped];
      return { text: '$(error) Gate: stopped', lines, command, background: 'error' };
    }

    const verdict = this.verdict();
    if (this.server.hasJustCrashed) {
      const text = verdict ? `${verdict} (restarted)` : '$(loading~spin) Gate: restarting';
      const lines = ['The Gatepost server crashed and was restarted. Click to see its log.'];
      return { text, lines, command, background: 'warning' };
    }
    const lines = repositories.map((state) =>
      [
        `${state.name}: ${lookOf(state).label.toLowerCase()}`,
        subjectOf(state),
        state.error ?? tally(state),
      ]
        .filter(Boolean)
        .join(' · '),
    );
    if (problem?.kind === 'unusable') lines.push(problem.message);
    return verdict ? { text: verdict, lines } : undefined;
  }

  private verdict(): string | undefined {
    const { repositories, problem } = this.server.situation;
    const state = worst(repositories);
    const look = problem?.kind === 'unusable' ? VERDICTS.could_not_judge : state && lookOf(state);
    const subject = state?.branch ? 'Branch' : state?.amend ? 'Amend' : 'Gate';
    return look && `$(${look.icon}) ${subject}: ${look.label.toLowerCase()}`;
  }
}
