// code-server runs on plain Node. This makes the `gatepost` processes that it starts (the server,
// the CLI, the hook, MCP) look as they do in desktop VS Code, and leaves code-server itself alone.
if (/[/\\]gatepost\.js$/.test(process.argv[1] ?? '')) require('../../support/electron.cjs');
