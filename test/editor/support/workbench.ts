import { execFileSync } from 'node:child_process';
import path from 'node:path';
import {
  downloadAndUnzipVSCode,
  resolveCliArgsFromVSCodeExecutablePath,
} from '@vscode/test-electron';
import { _electron } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { PROJECT, tempFolder } from '../../support/repo';
import { CODE_SERVER, createProfile, startCodeServer } from './code-server.mjs';

const VSIX = path.join(PROJECT, 'gatepost.vsix');
const SCREENSHOTS = path.join(PROJECT, 'test-results');
const PATIENCE_MS = Number(process.env.GATEPOST_TEST_PATIENCE_MS ?? 120_000);

// So that typed text arrives as typed, and a screenshot shows only what Gatepost adds.
const SETTINGS = {
  'breadcrumbs.enabled': false,
  'git.blame.statusBarItem.enabled': false,
  'editor.autoClosingBrackets': 'never',
  'editor.minimap.enabled': false,
  'editor.quickSuggestions': { other: false },
  'editor.suggestOnTriggerCharacters': false,
  '[markdown]': { 'editor.suggestOnTriggerCharacters': true },
  'gatepost.runTests': 'manual',
  'git.branchProtection': ['release'],
  'editor.parameterHints.enabled': false,
  'typescript.validate.enable': false,
  'js/ts.validate.enabled': false,
  'window.autoDetectColorScheme': true,
};

async function openWindow(folder, settings) {
  const home = tempFolder();
  const flags = createProfile(home, { ...SETTINGS, ...settings });
  if (CODE_SERVER) {
    const { host, page, stop } = await startCodeServer(home, flags, VSIX);
    onTestFinished(stop, PATIENCE_MS);
    await page.goto(`http://${host}/?folder=${encodeURIComponent(folder)}`, {
      timeout: PATIENCE_MS,
    });
    return { page, setScheme: (colorScheme) => page.emulateMedia({ colorScheme }) };
  }
  const executablePath = await downloadAndUnzipVSCode();
  const [cli] = resolveCliArgsFromVSCodeExecutablePath(executablePath);
  // On Windows it is a .cmd file, which only a shell starts.
  const shell = process.platform === 'win32';
  const install = [cli, ...flags, '--no-sandbox', '--install-extension', VSIX];
  const [program, ...args] = install.map((word) => (shell ? `"${word}"` : word));
  execFileSync(program, args, { shell });
  const app = await _electron.launch({
    executablePath,
    args: [...flags, '--no-sandbox', '--disable-gpu', '--skip-welcome', folder],
  });
  onTestFinished(() => app.close(), PATIENCE_MS);
  const page = await app.firstWindow();
  await app.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].setContentSize(1280, 800),
  );
  // The desktop follows the system's theme, not the page's.
  const setScheme = (scheme) =>
    app.evaluate(({ nativeTheme }, source) => (nativeTheme.themeSource = source), scheme);
  return { page, setScheme };
}

/** A VS Code window with the packaged extension installed, driven by keys and clicks alone. */
export class Workbench {
  static async open(folder, settings = {}) {
    const { page, setScheme } = await openWindow(folder, settings);
    page.setDefaultTimeout(PATIENCE_MS);
    // A browser asks before it leaves a page with unsaved edits.
    page.on('dialog', (dialog) => dialog.accept());
    onTestFinished(async ({ task }) => {
      if (task.result?.state === 'fail')
        await page.screenshot({ path: path.join(SCREENSHOTS, 'failure.png') });
    }, PATIENCE_MS);
    return new Workbench(page, setScheme);
  }

  constructor(
    public page,
    private setScheme,
  ) {
    this.status = page.locator('.statusbar-item[id^="gatepost."]');
    this.gate = this.pane('Gate');
    this.messageBox = page.locator('.scm-view .scm-editor');
    this.webview = page.frameLocator('iframe.webview.ready:visible').frameLocator('#active-frame');
    this.editor = page.locator('.editor-instance .monaco-editor').last();
  }

  pane(title) {
    const header = this.page.locator(`.pane-header[aria-label^="${title}"]`);
    return this.page.locator('.sidebar .pane').filter({ has: header });
  }

  row(text) {
    return this.gate.locator('.monaco-list-row').filter({ hasText: text }).first();
  }

  toast(text) {
    return this.page.locator('.notification-toast').filter({ hasText: text }).first();
  }

  async expectText(locator, text) {
    // The editor draws spaces as no-break spaces.
    const read = async () => (await locator.allInnerTexts()).join('\n').replaceAll('\u00a0', ' ');
    await expect.poll(read, { timeout: PATIENCE_MS }).toContain(text);
  }

  async pick(query, filter) {
    await this.page.keyboard.press('F1');
    await this.page.locator('.quick-input-box input:focus').fill(query);
    await this.page.locator('.quick-input-list .monaco-list-row').filter(filter).first().click();
  }

  dialog(text) {
    return this.page.locator('.monaco-dialog-box').filter({ hasText: text });
  }

  async quickFix(text) {
    await this.editor.locator('.lightBulbWidget, .codicon[class*="gutter-lightbulb"]').waitFor();
    await this.page.keyboard.press('ControlOrMeta+.');
    await this.page.locator('.action-widget .monaco-list-row.focused', { hasText: text }).waitFor();
    await this.page.keyboard.press('Enter');
  }

  command(title) {
    // The whole label: "Run Gate" is also the highlighted part of "Run Gate and Commit".
    const hasText = new RegExp(`^${title}$`);
    return this.pick(`>${title}`, { has: this.page.locator('.label-name', { hasText }) });
  }

  async openFile(file) {
    await this.pick(file, { hasText: path.basename(file) });
    await this.page
      .locator('.tab.active')
      .filter({ hasText: path.basename(file) })
      .waitFor();
    await this.editor.locator('.view-line').first().waitFor();
  }

  async goTo(line, column) {
    await this.pick(`:${line}:${column}`, { hasText: `${line}` });
    await this.expectText(this.page.locator('.statusbar'), `Ln ${line}, Col ${column}`);
  }

  async save() {
    await this.page.locator('.tab.active.dirty').waitFor();
    await this.page.keyboard.press('ControlOrMeta+S');
    await this.page.locator('.tab.active.dirty').waitFor({ state: 'detached' });
  }

  /** Unsaved edits come back with the window. */
  async reload() {
    // A browser cannot back them up as it leaves. VS Code does so a second after the last key.
    await this.page.waitForTimeout(3000);
    const loaded = this.page.waitForEvent('load');
    await this.command('Developer: Reload Window');
    await loaded;
    await this.status.waitFor();
  }

  /** VS Code draws only the rows that fit. */
  async enlargeGate() {
    const { mouse } = this.page;
    const drag = async (from, to) => {
      await mouse.move(...from);
      await mouse.down();
      await mouse.move(...to, { steps: 3 });
      await mouse.up();
    };
    // This waits until a pane that was just closed has stopped moving.
    await this.gate.hover();
    const { x, y, width } = await this.gate.boundingBox();
    await drag([x + 150, y], [x + 150, 270]);
    await drag([x + width, 200], [x + 500, 200]);
    await mouse.move(x + 900, 600);
  }

  /** In both themes, for a person to look at. */
  async screenshot(name) {
    for (const [colorScheme, theme] of Object.entries({ light: 'vs', dark: 'vs-dark' })) {
      await this.setScheme(colorScheme);
      await this.page.locator(`.monaco-workbench.${theme}`).waitFor();
      await this.page.waitForTimeout(300);
      await this.page.screenshot({ path: path.join(SCREENSHOTS, `${name}-${colorScheme}.png`) });
    }
  }
}
