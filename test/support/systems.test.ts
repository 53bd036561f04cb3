import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import which from 'which';
import { Gate } from '../../server/src/gate/gate';
import { execute } from '../../server/src/sandbox/execute';
import { nodeShim } from '../../server/src/sandbox/node-shim';
import { taskkill } from '../../server/src/sandbox/process-tree';
import { patiently, relativeInside, remove } from '../../server/src/support/files';
import { link, node } from './projects';
import { Repo, tempFolder } from './repo';

const failWith = (code) => () => {
  throw Object.assign(new Error(code), { code });
};

test('removing a folder clears read-only entries, and never reaches through a link', () => {
  const [users, scratch] = [tempFolder(), path.join(tempFolder(), 'scratch')];
  fs.writeFileSync(path.join(users, 'precious'), 'x', { mode: 0o444 });
  link(users, path.join(scratch, 'deep/node_modules'));
  link(path.join(users, 'gone'), path.join(scratch, 'dangling'));
  fs.writeFileSync(path.join(scratch, 'deep/object'), 'x', { mode: 0o444 });
  fs.chmodSync(path.join(scratch, 'deep'), 0o555);
  remove(scratch);
  expect(fs.existsSync(scratch)).toBe(false);
  expect(fs.statSync(path.join(users, 'precious')).mode & 0o222).toBe(0);
});

test('a scratch copy that cannot be removed costs no verdict', async () => {
  const repo = new Repo({ '.gatepost/config.json': { commands: [{ run: node('0') }] } })
    .stage({ 'a.txt': 'staged' })
    .write({ 'a.txt': 'unstaged' });
  const leftovers = tempFolder();
  for (const name of ['TMPDIR', 'TEMP']) vi.stubEnv(name, leftovers);
  const rmdir = vi.spyOn(fs, 'rmdirSync').mockImplementation(failWith('EIO'));
  onTestFinished(() => void (rmdir.mockRestore(), vi.unstubAllEnvs()));
  expect(await repo.check({ run: true })).toMatchObject({ passed: true, findings: [] });
  expect(rmdir).toHaveBeenCalled();
});

test('a file that is open elsewhere is waited for on Windows alone', () => {
  const busyTwice = () =>
    vi.fn().mockImplementationOnce(failWith('EPERM')).mockImplementationOnce(failWith('EBUSY'));
  const rename = busyTwice();
  patiently(rename, 'win32');
  expect(rename).toHaveBeenCalledTimes(3);
  expect(() => patiently(busyTwice(), 'linux')).toThrow('EPERM');
  expect(() => patiently(failWith('ENOENT'), 'win32')).toThrow('ENOENT');
});

test.each([
  ['win32', 'C:\\Repo', 'c:\\repo\\src\\a.ts', 'src/a.ts'],
  ['win32', 'C:/Repo', 'C:\\Repo', ''],
  ['win32', 'C:\\Repo', 'D:\\Repo\\a.ts', undefined],
  ['win32', 'C:\\Repo', 'C:\\Repository\\a.ts', undefined],
  ['win32', '\\\\host\\share\\repo', '\\\\host\\share\\repo\\a b.ts', 'a b.ts'],
  ['posix', '/caf\u00e9', '/cafe\u0301/a.ts', 'a.ts'],
  ['posix', '/repo', '/repo/..a', '..a'],
])('on %s, from %s, %s is %j', (system, folder, file, expected) => {
  expect(relativeInside(folder, file, path[system])).toBe(expected);
});

test('Windows gets a batch file for node, and taskkill by its full path', () => {
  expect(nodeShim('C:\\Zoë\\Code.exe', 'win32')).toEqual([
    'node.cmd',
    expect.stringMatching(/^[\r\n -~]*ELECTRON_RUN_AS_NODE=1[\r\n -~]*" %\*\r\n$/),
  ]);
  expect(taskkill(7, 'D:\\WINNT').flat().join(' ')).toBe(
    'D:\\WINNT\\System32\\taskkill.exe /pid 7 /T /F',
  );
});

test('with no node on the PATH, a command still finds one', async () => {
  const folders = process.env.PATH.split(path.delimiter).filter(
    (folder) => !which.sync('node', { path: folder, nothrow: true }),
  );
  const env = { PATH: [tempFolder(), ...folders].join(path.delimiter) };
  const command = node('console.log(process.execPath)');
  expect((await execute({ command, cwd: tempFolder(), env })).stdout.trim()).toBe(process.execPath);
});

test('more paths than a Windows command line holds can be staged', async () => {
  const files = Array.from({ length: 400 }, (_, at) => `${'long name '.repeat(9)}${at}.txt`);
  const repo = new Repo().write(Object.fromEntries(files.map((file) => [file, ''])));
  await (await Gate.open(repo.root)).stage(files);
  expect(repo.git('ls-files').split('\n')).toHaveLength(400);
});
