import path from 'node:path';
import { expect, test } from 'vitest';
import { terminalProgram, withOnPath } from '../../client/src/programs';

test("VS Code's git joins the PATH under the variable's own spelling, once", () => {
  const git = 'C:\\Program Files\\Git\\cmd\\git.exe';
  const added = withOnPath({ Path: 'C:\\Windows' }, git, path.win32);
  expect(added).toEqual({ Path: 'C:\\Windows;C:\\Program Files\\Git\\cmd' });
  expect(withOnPath(added, git, path.win32)).toEqual({});
  expect(withOnPath({}, '/opt/git/bin/git', path.posix)).toEqual({ PATH: '/opt/git/bin' });
  expect(withOnPath({ PATH: '/bin' }, 'git', path.posix)).toEqual({});
});

test("neither a path nor the user's text reaches the command line of cmd.exe", () => {
  const [node, script] = ['C:\\100% R&D\\Code.exe', 'C:\\a b\\terminal.js'];
  const args = ['override', '--reason="a" & ${b} %PATH%'];
  const { shellArgs, env } = terminalProgram(node, script, args, 'win32');
  expect(shellArgs).toMatch(/\/c ""%GATEPOST_NODE%" "%GATEPOST_SCRIPT%""$/);
  expect(env).toMatchObject({ GATEPOST_NODE: node, GATEPOST_SCRIPT: script });
  expect(JSON.parse(Buffer.from(env.GATEPOST_ARGUMENTS, 'base64url').toString())).toEqual(args);
});
