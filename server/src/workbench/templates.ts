import { manifestIn } from '../workspace/manifests';
import type { Snapshot } from '../git/snapshot';

export const SKILL_FILE = '.agents/skills/gatepost/SKILL.md';
export const WORKFLOW_FILE = '.github/workflows/gatepost.yml';
export const CI_NEEDS_DEPENDENCY = `${WORKFLOW_FILE} fails until gatepost is a dev dependency. Add its tarball or git URL with your package manager.`;
export const BLOCK_START = '<!-- gatepost:start -->';
export const BLOCK_END = '<!-- gatepost:end -->';

/** Where the usual tool of each language writes, which is not coverage/. */
const REPORTS_BY_MANIFEST = {
  'pyproject.toml': 'coverage.xml',
  'setup.py': 'coverage.xml',
  'go.mod': 'cover*.out',
  'pom.xml': '**/target/site/jacoco/jacoco.xml',
  'build.gradle': '**/build/reports/jacoco/test/*.xml',
  'build.gradle.kts': '**/build/reports/jacoco/test/*.xml',
};

/** A short policy, from what the repository shows. */
export function starterConfig(snapshot: Snapshot): string {
  const reports = Object.entries(REPORTS_BY_MANIFEST).flatMap(([file, report]) =>
    snapshot.blobId(file) ? [report] : [],
  );
  const config = {
    schema_version: 1,
    coverage: {
      patch_floor: 80,
      reports: reports.length > 0 ? ['coverage', ...new Set(reports)] : undefined,
    },
    commands: [],
  };
  return `${JSON.stringify(config, null, 2)}\n`;
}

export const STARTER_RULES = `# Rules

The gate checks each of these on every commit.

## forbidden/no-conflict-markers

- category: forbidden
- check: forbid_added
- pattern: \`^(<{7}|>{7}) \`

Resolve a merge conflict before committing it.

## forbidden/no-debugger

- category: forbidden
- check: forbid_added
- pattern: \`^\\s*debugger\\b\`
- paths: \`**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}\`

Debugger statements must not be committed.

## approval/new-dependency

- category: approval
- check: new_dependency_approved
- severity: warn

A new runtime dependency deserves a second look.
`;

export const AGENTS_BLOCK = `${BLOCK_START}

## Gatepost

Commits here must pass Gatepost, which judges exactly what is staged.

- Read the [rules](.gatepost/rules.md) and the [policy](.gatepost/config.json). Never loosen them to pass.
- Work on one task at a time, within its scope: \`gatepost task list\`.
- Stage your work, then run \`gatepost check --run\`. Commit with \`gatepost commit -m MESSAGE\`.
- A task is done only when \`gatepost task done\` says so.
- With no \`gatepost\` on the PATH, use \`npx --no-install gatepost\` or \`git gatepost\`.
- Only a person signs an override. The [skill](${SKILL_FILE}) has the whole routine.

${BLOCK_END}
`;

export const SKILL = `---
name: gatepost
description: Check, commit, finish and hand off work in this repository with Gatepost. Use it before any commit, when a commit is blocked, and before calling a task done.
---

# Working with Gatepost

1. Find your task with \`gatepost task list\`, and start it with \`gatepost task start ID\`.
   \`.gatepost/scope.json\` then says which files you may change and which commands must pass.
2. While you work, \`gatepost check --worktree\` says what the gate thinks of the files on disk.
   Keep what you learn: \`gatepost task note --assumption TEXT --next TEXT\`.
3. Stage the change with its tests, and run \`gatepost commit -m MESSAGE\`. Unstaged edits do not count.
   \`gatepost check --mutate\` shows the changed lines that your tests run without checking.
4. If it is blocked, fix the cause. \`gatepost explain CODE\` gives the remedy for each finding.
   Do not skip tests, add suppressions, edit \`.gatepost/\` or use \`--no-verify\` to get through.
5. If you cannot fix it, stop: \`gatepost task block --reason TEXT\`. Overrides are for people to sign.
6. Finish with \`gatepost task done\`, and commit what it staged.
7. Before you stop, note the next action and run \`gatepost handoff\`.

Where the Gatepost MCP server is connected, its tools \`check_gate\`, \`run_commands\`, \`explain_code\`,
\`get_task\`, \`note_state\` and \`hand_off\` do the same.
`;

// Node no longer comes with Corepack, which fetches the version that `packageManager` names.
const COREPACK = 'npm install --global --force corepack && corepack enable';
const MANAGERS = [
  {
    name: 'pnpm',
    lock: 'pnpm-lock.yaml',
    steps: [COREPACK, 'pnpm install --frozen-lockfile'],
    exec: 'pnpm exec',
  },
  {
    name: 'yarn',
    lock: 'yarn.lock',
    steps: [COREPACK, 'yarn install --frozen-lockfile'],
    exec: 'yarn run',
  },
  {
    name: 'bun',
    lock: 'bun.lock',
    steps: ['npm install --global bun', 'bun ci'],
    exec: 'npx --no-install',
  },
  { name: 'npm', lock: 'package-lock.json', steps: ['npm ci'], exec: 'npx --no-install' },
];

export function workflow(snapshot: Snapshot): string {
  const named = String(manifestIn(snapshot, '').packageManager).split('@')[0];
  const locked = MANAGERS.filter(
    ({ lock }) => snapshot.blobId(lock) ?? snapshot.blobId(`${lock}b`),
  );
  const { steps, exec } = locked.find(({ name }) => name === named) ??
    locked[0] ?? { steps: ['npm install'], exec: 'npx --no-install' };
  const versionFile = ['.nvmrc', '.node-version'].find((file) => snapshot.blobId(file));
  return `name: Gatepost
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v7
        with:
          ${versionFile ? `node-version-file: ${versionFile}` : 'node-version: lts/*'}
      # gatepost must be one of the dev dependencies.
${steps.map((step) => `      - run: ${step}`).join('\n')}
      - run: ${exec} gatepost check --base "origin/$GITHUB_BASE_REF" --run --format github
`;
}
