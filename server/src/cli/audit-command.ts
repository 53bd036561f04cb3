import { type Command, InvalidArgumentError, Option } from 'commander';
import { printable } from '../render/escape';
import { openGate, say, sayJson, untilInterrupted } from './context';

function toCount(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

/** Rewrites one line, and only on a terminal. */
function showStatus(text: string): void {
  const { isTTY, columns } = process.stderr;
  if (isTTY) process.stderr.write(`\r\x1b[K${printable(text).slice(0, (columns || 80) - 1)}`);
}

export function addAuditCommand(program: Command): void {
  program
    .command('audit')
    .description("say what today's policy would have said of the last commits")
    .addOption(
      new Option('--last <count>', 'how many commits; by default 50')
        .argParser(toCount)
        .conflicts('since'),
    )
    .option('--since <ref>', 'the commits after this one')
    .addOption(
      new Option('--format <format>', 'how to print it')
        .choices(['text', 'json', 'markdown'])
        .default('text'),
    )
    .action(async ({ format, ...range }: { format: string; last?: number; since?: string }) => {
      const { audit } = await import('../workbench/audit');
      const { auditMarkdown, auditText } = await import('../workbench/audit-page');
      const result = await audit(await openGate(), {
        ...range,
        signal: untilInterrupted(),
        onProgress: (done, total, subject) => showStatus(`${done + 1} of ${total}: ${subject}`),
      }).finally(() => showStatus(''));
      if (format === 'json') sayJson(result);
      else say((format === 'text' ? auditText : auditMarkdown)(result));
    });
}
