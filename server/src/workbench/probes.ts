import fs from 'node:fs';
import path from 'node:path';
import which from 'which';
import { readReport } from '../reports/read-report';
import { measurableFiles } from '../checks/coverage';
import { rowsOf } from '../checks/weakened';
import { findReports } from '../reports/report-files';
import { wordsOf } from '../support/shell-words';
import { describeSuites } from '../runners/describe';
import { installedAt } from '../runners/node-tools';
import type { Gate } from '../gate/gate';
import type { Change } from '../git/change';
import { manifestIn, packageFolders } from '../workspace/manifests';
import { allDependencies } from '../workspace/packages';
import { textUnchangedSince } from '../git/working-tree';
import { CATALOGUE } from '../findings/catalogue';
import { whyIdle } from '../policy/idle-rules';
import { requiredCommands } from '../policy/least-privilege';
import { type Policy, readPolicyFile, readPolicyText } from '../policy/policy';
import { readBoard } from '../policy/board';
import { POLICY_FILES, stateSchema } from '../policy/schemas';
import { parseLoosely } from '../support/json';
import { globMatcher } from '../support/globs';
import { didYouMean } from '../support/nearest';
import { listSome, plural } from '../support/text';
import { hasAlias } from './git-alias';
import { hookStatus } from './hook';
import { agentsBlockIn } from './shared-files';
import { CI_NEEDS_DEPENDENCY, WORKFLOW_FILE } from './templates';

export interface Outcome {
  /** `block`: the gate cannot do its work until this is mended. */
  status: 'ok' | 'warn' | 'block';
  detail: string;
  remedy: string | null;
}

export interface Setting {
  gate: Gate;
  root: string;
  /** The working tree against HEAD. */
  change: Change;
  policy: Policy;
}

export const fine = (detail: string): Outcome => ({ status: 'ok', detail, remedy: null });
export const trouble = (status: 'warn' | 'block', detail: string, remedy: string): Outcome => ({
  status,
  detail,
  remedy,
});

const SHELL_WORDS =
  /^(cd|echo|exit|export|set|test|true|false|exec|if|for|while|case|source|\.|:|!|\[|\(.*|\{|\$.*)$/;

export const PROBES: Record<string, (setting: Setting) => Outcome | Promise<Outcome>> = {
  dependencies({ root, change }) {
    const lackingIn = (folder: string): string[] => {
      const { dependencies, devDependencies } = manifestIn(change.target, folder);
      return Object.keys({ ...dependencies, ...devDependencies }).filter(
        (name) => !installedAt(root, folder, name),
      );
    };
    const lacking = [...new Set(packageFolders(change.target).flatMap(lackingIn))];
    if (lacking.length === 0) return fine('Everything that a package.json names is installed.');
    // Examples and documentation sites often have packages that nobody installs.
    return trouble(
      lackingIn('').length > 0 ? 'block' : 'warn',
      `Not installed: ${listSome(lacking)}.`,
      "Install the project's dependencies with its package manager.",
    );
  },

  async test_runner({ change, policy }) {
    const { command } = policy.config.coverage;
    if (command) return fine(`\`coverage.command\` runs the tests: ${command}`);
    const suites = await describeSuites(change.target, policy.config.tests.scripts);
    if (suites.length === 0)
      return trouble(
        'warn',
        'No test runner was found.',
        'Add a `test` script, or set `coverage.command` in .gatepost/config.json.',
      );
    const detail = suites
      .map(
        ({ name, reason, command }) =>
          `${name}, because ${reason}${command ? `:\n  ${command}` : '.'}`,
      )
      .join('\n');
    const problems = suites.flatMap(({ lack }) => lack?.problem ?? []);
    return problems.length > 0 ? trouble('warn', detail, problems.join(' ')) : fine(detail);
  },

  async commands({ root, change, policy }) {
    const { coverage, review } = policy.config;
    const lines = [
      ...requiredCommands(policy).map(({ run }) => run),
      coverage.command,
      review?.command,
    ].filter((line) => typeof line === 'string');
    for (const line of lines) {
      const words = wordsOf(line.split(/[;&|<>]/)[0] ?? '') ?? [];
      const [program, verb, script] = words.filter((word) => !/^\w+=/.test(word));
      if (!program || SHELL_WORDS.test(program)) continue;
      if (
        !(await which(/[\\/]/.test(program) ? path.resolve(root, program) : program, {
          nothrow: true,
        }))
      )
        return trouble(
          'block',
          `${program}, of \`${line}\`, was not found.`,
          `Install it, correct the command, or for a dependency's program write \`npx ${program}\`.`,
        );
      const wanted =
        verb === 'run' ? script : verb === 'test' && program === 'npm' ? verb : undefined;
      const isPlain = /^(npm|pnpm)$/.test(program) && !words.some((word) => word.startsWith('-'));
      if (isPlain && wanted && !manifestIn(change.target, '').scripts?.[wanted])
        return trouble(
          'block',
          `package.json has no script "${wanted}" for \`${line}\`.`,
          'Add the script, or correct the command.',
        );
    }
    return fine(`${plural(lines.length, 'command')} configured, and none is missing its program.`);
  },

  policy({ change, policy }) {
    if (policy.errors[0]) throw policy.errors[0];
    readPolicyFile(change.target, POLICY_FILES.state, stateSchema);
    const files = change.target.list();
    const own: string[] = Object.values(POLICY_FILES);
    const stray = files.find(
      (file) => /^\.gatepost\/\w+\.(json[c5]?|ya?ml)$/.test(file) && !own.includes(file),
    );
    if (stray)
      return trouble('warn', `${stray} is not read.`, `Rename it.${didYouMean(stray, own)}`);
    const idle = policy.config.fences.find((entry) => !files.some(globMatcher(entry.files)));
    if (idle)
      return trouble(
        'warn',
        `The fence for ${listSome(idle.files)} matches no file.`,
        'Correct its `files`.',
      );
    const idleRule = policy.rules.map((rule) => whyIdle(rule, files)).find(Boolean);
    if (idleRule) return trouble('warn', idleRule, CATALOGUE['rule.idle'].remedy);
    return fine(
      change.target.blobId(POLICY_FILES.config)
        ? `Valid, with ${plural(policy.rules.length, 'rule')}.`
        : 'The defaults apply.',
    );
  },

  async entry_points({ change, policy }) {
    const { surveyEntries } = await import('../workspace/survey');
    const { traced, unmapped } = surveyEntries(change.target);
    if (unmapped.length === 0 || policy.config.fences.length > 0)
      return fine(`${plural(traced, 'entry point')} traced to source.`);
    return trouble(
      'warn',
      `Not traced to source: ${listSome(unmapped)}.`,
      'Name their source files under `fences` in .gatepost/config.json.',
    );
  },

  async report({ root, change, policy }) {
    const { coverage } = policy.config;
    const reports = await findReports(root, packageFolders(change.target), coverage.reports);
    const newest = reports.toSorted((a, b) => b.modified - a.modified)[0];
    if (!newest) return fine('None on disk; `gatepost check --run` makes its own.');
    const refresh = 'Run the tests with coverage, or use `gatepost check --run`.';
    if (newest.modified < (change.baseCommit?.time ?? 0) * 1000)
      return trouble('warn', 'The coverage report is older than HEAD.', refresh);
    readReport(newest);
    const edited = measurableFiles(change, coverage)
      .map((file) => file.path)
      .filter((file) => textUnchangedSince(root, file, newest.modified) === undefined);
    return edited.length > 0
      ? trouble('warn', `Edited after the coverage report: ${listSome(edited)}.`, refresh)
      : fine('The coverage report is fresh.');
  },

  async hook({ gate }) {
    const { installed, readsMessage, gone } = await hookStatus(gate);
    const remedy = 'Run `gatepost hook install`.';
    if (!installed)
      return trouble('warn', 'No hook runs the gate, so a plain `git commit` skips it.', remedy);
    if (gone.length > 0)
      return trouble(
        'block',
        `The hook names ${listSome(gone)}, which is gone, so it may refuse every commit.`,
        remedy,
      );
    return readsMessage
      ? fine('The gate runs before every commit.')
      : trouble(
          'warn',
          'The hook does not see the commit message, so it blocks a break that is declared there.',
          remedy,
        );
  },

  ci({ change: { target } }) {
    if (!target.read(WORKFLOW_FILE)?.includes('--no-install gatepost'))
      return fine('No job of `gatepost init --ci` to check.');
    return allDependencies(manifestIn(target, '')).includes('gatepost')
      ? fine('The job finds gatepost among the dependencies.')
      : trouble('warn', 'The CI job cannot start Gatepost.', CI_NEEDS_DEPENDENCY);
  },

  async mcp({ gate, change }) {
    type Settings = { mcpServers?: { gatepost?: { command?: unknown } } };
    const command = (
      parseLoosely(change.target.read('.mcp.json') ?? '').value as Settings | undefined
    )?.mcpServers?.gatepost?.command;
    if (typeof command !== 'string')
      return fine('No entry in .mcp.json; `gatepost init --mcp` adds one.');
    return (command === 'git' ? await hasAlias(gate) : await which(command, { nothrow: true }))
      ? fine('The command in .mcp.json is there.')
      : trouble(
          'warn',
          'The command that .mcp.json names for Gatepost is not there.',
          'Run `gatepost init --mcp`.',
        );
  },

  async signers({ change }) {
    const rows = rowsOf(change.target, POLICY_FILES.signers);
    const broken = rows.find((row) => !/^\S+\s.*\b(ssh|ecdsa|sk)-\S+\s+AAAA/.test(row));
    if (broken)
      return trouble(
        'warn',
        `A line of ${POLICY_FILES.signers} is not a signer: ${broken.slice(0, 40)}`,
        'Write each as: email, key type, key.',
      );
    if (!(await which('ssh-keygen', { nothrow: true })))
      return trouble(
        'warn',
        'ssh-keygen was not found, so overrides can be neither signed nor verified.',
        'Install OpenSSH.',
      );
    return rows.length > 0
      ? fine(`${plural(rows.length, 'signer')}.`)
      : trouble(
          'warn',
          'No signers are listed, so the first override enrols its own key.',
          `Commit ${POLICY_FILES.signers}.`,
        );
  },

  agents_md({ root, change }) {
    const block = agentsBlockIn(change.target.read('AGENTS.md') ?? '');
    if (!block) return fine('No Gatepost block; `gatepost init` adds one.');
    const links = [...block.matchAll(/\]\((?![a-z]+:|#)([^)#]+)/g)].map(([, link = '']) =>
      link.replaceAll('%20', ' '),
    );
    const broken = links.filter((link) => !fs.existsSync(path.join(root, link)));
    return broken.length > 0
      ? trouble(
          'warn',
          `The Gatepost block links to the missing ${listSome(broken)}.`,
          'Run `gatepost init` to restore it, or correct the link.',
        )
      : fine('The links of the Gatepost block resolve.');
  },

  tasks({ change }) {
    const tasks = readBoard(readPolicyText(change.target, POLICY_FILES.tasks) ?? '').tasks;
    const active = tasks.filter(({ status }) => status === 'in_progress').map(({ id }) => id);
    return active.length > 1
      ? trouble(
          'block',
          `${listSome(active)} are all in progress.`,
          'Set all but one aside with `gatepost task block ID --reason TEXT`.',
        )
      : fine(active[0] ? `${active[0]} is in progress.` : 'No task is in progress.');
  },
};
