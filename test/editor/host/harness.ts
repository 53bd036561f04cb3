import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';

const PATIENCE_MS = Number(process.env.GATEPOST_TEST_PATIENCE_MS ?? 90_000);

export const places = JSON.parse(process.env.GATEPOST_TEST_PLACES);
export const tests = [];
export const test = (name, body) => tests.push({ name, body });
export const execute = vscode.commands.executeCommand;
export const extension = vscode.extensions.getExtension('gatepost.gatepost');
export const cleanUps = [];
export const gitApi = () => vscode.extensions.getExtension('vscode.git').exports.getAPI(1);
export const gatepost = () => extension.exports;

export async function eventually(assertion) {
  const deadline = Date.now() + PATIENCE_MS;
  for (; ; await sleep(100)) {
    try {
      return await assertion();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export function present(value) {
  assert.ok(value);
  return value;
}

export async function withSettings(section, values, body) {
  const settings = vscode.workspace.getConfiguration(section);
  for (const [name, value] of Object.entries(values)) {
    await settings.update(name, value, true);
    cleanUps.push(() => settings.update(name, undefined, true));
  }
  await body();
}

/** VS Code refuses dialogs in this mode, so they are scripted. The browser test clicks real ones. */
export const user = { asked: [], answers: [] };
export function scriptDialogs() {
  const messages = ['Information', 'Warning', 'Error'].map((kind) => `show${kind}Message`);
  for (const name of [...messages, 'showInputBox', 'showQuickPick'])
    vscode.window[name] = async (first, second) => {
      const question = typeof first === 'string' ? first : (first.title ?? second.title);
      user.asked.push(question);
      const answer = user.answers.find(([pattern]) => pattern.test(question))?.[1];
      return typeof answer === 'function' ? answer(first) : answer;
    };
}

const flatten = (rows) => rows.flatMap((row) => [row, ...flatten(row.children ?? [])]);

class Folder {
  constructor(public root) {
    this.base = this.git('rev-parse', 'HEAD');
    this.target = { root: vscode.Uri.file(root).toString() };
  }

  uri(file) {
    return vscode.Uri.file(path.join(this.root, file));
  }

  git(...args) {
    return execFileSync('git', args, { cwd: this.root, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  write(files) {
    for (const [file, content] of Object.entries(files)) {
      const place = path.join(this.root, file);
      fs.mkdirSync(path.dirname(place), { recursive: true });
      fs.writeFileSync(place, typeof content === 'string' ? content : JSON.stringify(content));
    }
  }

  stage(files) {
    this.write(files);
    this.git('add', ...Object.keys(files));
  }

  commit(files) {
    this.stage(files);
    this.git('commit', '-qm', 'Set up');
  }

  /** Opens a file once the editor's copy has caught up with the disk. */
  async open(file) {
    const editor = await vscode.window.showTextDocument(this.uri(file), { preview: false });
    const onDisk = fs.readFileSync(this.uri(file).fsPath, 'utf8');
    await execute('workbench.action.files.revert');
    await eventually(() => assert.equal(editor.document.getText(), onDisk));
    return editor;
  }

  async type(file, text) {
    const editor = await this.open(file);
    const all = new vscode.Range(0, 0, editor.document.lineCount, 0);
    assert.ok(await editor.edit((edit) => edit.replace(all, text)));
    return editor;
  }

  async save(file, text) {
    const editor = await this.type(file, text);
    assert.ok(await editor.document.save());
    return editor;
  }

  messageBox() {
    return eventually(() => present(gitApi().getRepository(this.uri(''))).inputBox);
  }

  /** A repository inside this one that Source Control shows, until the test ends. */
  async nest(name, prepare = () => {}) {
    const root = path.join(this.root, 'coverage', name);
    fs.mkdirSync(root, { recursive: true });
    this.git('-C', root, 'init', '-q');
    this.git('-C', root, 'commit', '-q', '--allow-empty', '-m', 'base');
    const folder = new Folder(root);
    await prepare(folder);
    await execute('git.openRepository', root);
    cleanUps.push(async () => {
      await execute('git.close', folder.uri(''));
      fs.rmSync(root, { recursive: true, maxRetries: 5 });
      await eventually(() => assert.equal(folder.state, undefined));
    });
    return folder;
  }

  diagnostics(file, code = '') {
    return vscode.languages
      .getDiagnostics(this.uri(file))
      .filter((found) => found.source === 'gatepost' && found.code.startsWith(code));
  }

  squiggle(file, code) {
    return eventually(() => present(this.diagnostics(file, code)[0]));
  }

  /** The server may spell a drive `C:` where VS Code has `c%3A`. */
  owns({ root }) {
    return root && vscode.Uri.parse(root).toString() === this.target.root;
  }

  get state() {
    return gatepost().server.situation.repositories.find((state) => this.owns(state));
  }

  verdictIs(verdict) {
    return eventually(() => assert.equal(this.state.checking || this.state.verdict, verdict));
  }

  row(matches) {
    const rows = () => flatten(gatepost().panel.rows).filter((row) => this.owns(row));
    return eventually(() => present(rows().find(matches)));
  }

  async reset() {
    this.git('reset', '-q', '--hard', this.base);
    this.git('clean', '-qfd');
    const box = gitApi().getRepository(this.uri(''))?.inputBox;
    if (box) box.value = '';
    await execute('gatepost.showStaged', this.target);
    await this.verdictIs('nothing_staged');
  }
}

export const [shop, app, linked] = [places.shop, places.app, places.linked].map(
  (root) => new Folder(root),
);

/** Clicks a row of the panel. */
export function click(row) {
  const { command } = gatepost().panel.getTreeItem(row);
  return execute(command.command, ...command.arguments);
}

/** Chooses a quick fix as the light bulb does, and saves what it edited. */
export async function quickFix(folder, file, code, title) {
  const action = await eventually(async () => {
    const { range } = present(folder.diagnostics(file, code)[0]);
    const actions = await execute('vscode.executeCodeActionProvider', folder.uri(file), range);
    return present(actions.find((offered) => title.test(offered.title)));
  });
  if (action.edit) assert.ok(await vscode.workspace.applyEdit(action.edit));
  if (action.command) await execute(action.command.command, ...action.command.arguments);
  await vscode.workspace.saveAll();
}
