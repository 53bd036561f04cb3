import * as vscode from 'vscode';
import type { Services } from './services';

type Provider = vscode.McpServerDefinitionProvider & vscode.Disposable;

/** Offers `gatepost mcp` to VS Code's agents, once for each repository. */
export function registerMcpServers({ server, cli, context }: Services): Provider {
  const { version } = context.extension.packageJSON as { version: string };
  const changed = new vscode.EventEmitter<void>();
  let known = '';
  server.onChange(() => {
    const roots = server.situation.repositories.map(({ root }) => root).join();
    if (roots !== known) changed.fire();
    known = roots;
  });

  const provider: vscode.McpServerDefinitionProvider = {
    onDidChangeMcpServerDefinitions: changed.event,
    provideMcpServerDefinitions: () =>
      server.situation.repositories.map(({ root, name }, _, all) => {
        const label = all.length === 1 ? 'Gatepost' : `Gatepost (${name})`;
        const args = [cli.bin, 'mcp'];
        const definition = new vscode.McpStdioServerDefinition(label, cli.node, args, cli.env);
        return Object.assign(definition, { version, cwd: vscode.Uri.parse(root) });
      }),
  };
  const registration = vscode.lm.registerMcpServerDefinitionProvider('gatepost', provider);
  return { ...provider, dispose: () => void registration.dispose() };
}
