import { expect, test } from 'vitest';
import { denialOf } from '../../server/src/workbench/agents/guard';

const message = (text) => `"$(cat <<'EOF'\n${text}\nEOF\n)"`;

test.each([
  'git commit -n',
  'git commit -anm done',
  'git add -A && git commit -m done --no-verify',
  'git commit --no-verif -m done',
  'git status\r\ngit commit \\\n  --no-verify',
  `git commit -m ${message(`Don't (say "it)`)} -n`,
  `git commit -F - <<-EOF\n\tIt's done\n\tEOF\ngit commit --amend -n`,
  '(cd "my repo"; /usr/bin/git -C . commit \'-n\') 2>&1 | tail',
  'echo "$(git commit -n)"',
  'echo `git commit -n`',
  'if true; then timeout 60 git.exe commit -n; fi',
  'git merge --no-verify topic',
  'git -c core.hooksPath=/dev/null commit -m done',
  'HUSKY=0 git commit -m done',
  'env -u CI HUSKY="0" git commit',
  'export HUSKY=0; git commit',
  '$env:HUSKY = "0"; git commit',
  'HUSKY=0 bash -lc "git commit -m done"',
  'SKIP=lint,gatepost git commit',
  'GATEPOST_MESSAGE=done git commit -m done',
  'eval git commit -n',
  'gatepost run -- git commit -n',
])('%j skips the hooks', (script) => expect(denialOf(script)).toBe('skip'));

test.each([
  'gatepost override abc --reason why',
  'npx --no-install gatepost@latest override abc',
  'pnpm exec gatepost override abc',
  'node node_modules/gatepost/dist/gatepost.js override abc',
  'git gatepost override abc',
])('%j overrides', (script) => expect(denialOf(script)).toBe('override'));

test.each([
  'gatepost hook uninstall',
  'npm exec -- gatepost uninstall',
  'rm -f .git/hooks/pre-commit',
  'rm -rf ./.git/hooks',
  'mv .husky/commit-msg /tmp',
  'chmod -x .git/hooks/*',
  ': > .git/hooks/pre-commit',
  'git config core.hooksPath /dev/null',
  'git config --unset core.hooksPath',
])('%j removes the hook', (script) => expect(denialOf(script)).toBe('remove'));

test.each([
  'git log -n 3 --grep=--no-verify',
  'git commit -m -n',
  'git commit -mnothing -uno',
  'git commit -am "--no-verify"',
  'git commit --no-edit -- -n',
  'git commit -n --verify',
  'git commit -m done # not -n',
  `git commit -m ${message('Deny it\n\ngit commit -n\ngatepost override')}`,
  'cat > notes.md <<EOF\ngit commit --no-verify\nEOF',
  "echo 'git commit -n; `gatepost override`'",
  'grep -rn "gatepost override" docs',
  'git merge -n topic && git cherry-pick -n topic && git push -n',
  'git -c core.hooksPath=/dev/null status',
  'HUSKY=0 npm ci && git commit -m done',
  'export HUSKY=0; npm ci; unset HUSKY; git commit',
  'git config --get core.hooksPath; git config core.hooksPath 2>/dev/null',
  'cat .git/hooks/pre-commit; chmod +x .husky/pre-commit; echo lint >> .husky/pre-commit',
  'rm .git/hooks/pre-commit.sample src/hooks/pre-commit',
  'gatepost override --help; gatepost uninstall --dry-run; gatepost hook install',
  'gatepost commit -m override',
  'echo "unclosed $( ` \\',
  '',
])('%j is left alone', (script) => expect(denialOf(script)).toBeUndefined());
