import { expect, test } from 'vitest';
import { Repo } from '../support/repo';

const TEXT = '::error::one ##[error]two ##vso[task.complete]';

test("no command prints the user's text as a command to a CI runner", () => {
  const rules = `## no-x\n- check: forbid_added\n- pattern: x\n\n${TEXT}\n`;
  const repo = new Repo({ '.gatepost/rules.md': rules }).commit({ 'a.txt': 'x' }, TEXT);
  repo.cli(['task', 'add', TEXT, '--id', 'T-1']);
  repo.cli(['task', 'start', 'T-1']);
  repo.stage({ 'b.txt': `x\n${TEXT}\n` });
  for (const args of [
    ['task', 'note', '--next', TEXT, '--assumption', `first\n${TEXT}`],
    ['task', 'start', `first\n${TEXT}`],
    ['check', '--format', 'markdown'],
    ['check', '--format', 'sarif'],
    ...[['task', 'list'], ['audit'], ['handoff'], ['review'], ['check']].flatMap((command) => [
      command,
      [...command, '--format', 'json'],
    ]),
  ]) {
    const { stdout, stderr } = repo.cli(args);
    expect(stdout + stderr, args.join(' ')).toContain('one');
    expect(stdout + stderr, args.join(' ')).not.toMatch(/^\s*::|##(vso)?\[/m);
  }
  const { tasks } = JSON.parse(repo.cli(['task', 'list', '--format', 'json']).stdout);
  expect(tasks[0].goal).toBe(TEXT);
});
