import { commandText } from '../../support/shell-words';
import { answerCall } from './call';
import { commandsIn } from './shell-commands';

// This runs before every shell command of an agent, so it is a bundle of its own, with no git in it.

const DENIALS = {
  skip: "Only a person may commit without the repository's hooks. Commit with them, and mend what they report.",
  override:
    'Only a person may override a finding. Mend it, or tell the person why it should stand.',
  remove:
    "Only a person may remove or switch off the gate's hooks. Leave them, and mend what they report.",
};
type Denial = keyof typeof DENIALS;

/** Words that run the rest of the line. */
const WRAPPERS =
  /^([!{]|if|then|elif|else|while|until|do|time|command|exec|env|cross-env|sudo|nice|nohup|timeout|xargs|node|npx|npm|pnpm|pnpx|yarn|bunx?|dlx|x|run|\d+[smh]?)$/;
const WRAPPER_VALUES = /^(-[uCp]|--(package|unset|chdir|user|prefix|dir|filter))$/;
const SKIPS_HOOKS =
  /^(HUSKY=0|LEFTHOOK=(0|false)|(HUSKY_SKIP_HOOKS|SKIP_SIMPLE_GIT_HOOKS)=(1|true)|(SKIP|LEFTHOOK_EXCLUDE)=.*gatepost.*|GIT_CONFIG_(KEY_\d+|PARAMETERS)=.*core\.hookspath.*|GATEPOST_(MESSAGE|AMEND)\w*=.*)$/is;
const HOOKS_PATH = /^(--config-env=)?core\.hookspath(=|$)/i;
const HOOK_FILE = /(^|\/)(\.git\/(gatepost-)?hooks|\.husky(\/_)?)(\/(pre-commit|commit-msg|\*)?)?$/;
const COMMITTING = ['commit', 'merge', 'pull', 'rebase', 'cherry-pick', 'revert', 'am'];
const GIT_VALUES = /^(-[cC]|--(git-dir|work-tree|namespace|config-env))$/;
const COMMIT_VALUES =
  /^(-[^-mFCctSu]*[mFCct]|--(message|file|author|date|template|fixup|squash|trailer|cleanup|re(use|edit)-message))$/;

/** `gatepost agent-hook NAME shell`. It grants nothing: of other commands it says nothing at all. */
export const guard = (args: string[]): Promise<void> =>
  answerCall(args, ({ agent, command = '' }) => {
    const denial = denialOf(command);
    return denial && agent.deny(`Gatepost denied this command. ${DENIALS[denial]}`);
  });

const programOf = (word = ''): string =>
  word.replace(/^.*[/\\]/, '').replace(/\.(exe|cmd|js)$|(?<=.)@.*/i, '');

export function denialOf(script: string, inherited: string[] = []): Denial | undefined {
  let exported = inherited;
  // PowerShell's way to export.
  const commands = commandsIn(script.replace(/\$env:(\w+)\s*=\s*/gi, 'export $1='));
  for (const { words, overwrites } of commands) {
    const start = words.findIndex(
      (word, at) =>
        !/^\w+=/.test(word) &&
        !WRAPPERS.test(programOf(word)) &&
        !word.startsWith('-') &&
        !WRAPPER_VALUES.test(words[at - 1] ?? ''),
    );
    const [first, ...args] = start < 0 ? [] : words.slice(start);
    const program = programOf(first);
    if (program === 'export') exported = [...exported, ...args];
    if (program === 'unset')
      exported = exported.filter((set) => !args.includes(set.split('=')[0]!));
    const denial = overwrites.some((file) => HOOK_FILE.test(file))
      ? 'remove'
      : denialFor(program, args, [...exported, ...words.slice(0, start)]);
    if (denial) return denial;
  }
  return undefined;
}

function denialFor(program: string, args: string[], variables: string[]): Denial | undefined {
  if (program === 'git') return gitDenial(args, variables);
  if (program === 'gatepost') return gatepostDenial(args);
  if (program === 'eval') return denialOf(args.join(' '), variables);
  if (/^((ba|da|k|z)?sh|pwsh|powershell)$/.test(program)) {
    const flag = args.findIndex((arg) => /^-([a-z]*c[a-z]?|command)$/i.test(arg));
    return flag < 0 ? undefined : denialOf(args[flag + 1] ?? '', variables);
  }
  const removes =
    /^(rm|unlink|truncate|del|remove-item)$/i.test(program) ||
    (program === 'chmod' && args.some((arg) => /-\w*x|^0?[0246]\d\d$/.test(arg)));
  const lost = removes ? args : program === 'mv' ? args.slice(0, -1) : [];
  return lost.some((file) => HOOK_FILE.test(file)) ? 'remove' : undefined;
}

function gatepostDenial(args: string[]): Denial | undefined {
  const [verb, object] = args.filter((arg) => arg !== '--');
  if (args.some((arg) => ['--help', '-h', '--dry-run'].includes(arg))) return undefined;
  if (verb === 'run') return denialOf(commandText(args.slice(args.indexOf('--') + 1 || 1)));
  if (verb === 'override') return 'override';
  return (verb === 'hook' ? object : verb) === 'uninstall' ? 'remove' : undefined;
}

function gitDenial(all: string[], variables: string[]): Denial | undefined {
  const start = all.findIndex((arg, at) => arg[0] !== '-' && !GIT_VALUES.test(all[at - 1] ?? ''));
  const [verb = '', ...args] = start < 0 ? [] : all.slice(start);
  if (verb === 'gatepost') return gatepostDenial(args);
  if (verb === 'config') {
    const key = args.findIndex((arg) => HOOKS_PATH.test(arg));
    const reads = args.some((arg) => /^(--)?get/.test(arg));
    const writes = args.slice(key + 1).some((arg) => arg[0] !== '-') || /unset/.test(args.join());
    return key >= 0 && writes && !reads ? 'remove' : undefined;
  }
  if (!COMMITTING.includes(verb)) return undefined;
  const skips =
    variables.some((variable) => SKIPS_HOOKS.test(variable)) ||
    all.slice(0, start).some((arg) => HOOKS_PATH.test(arg)) ||
    skipsByOption(verb, args);
  return skips ? 'skip' : undefined;
}

function skipsByOption(verb: string, args: string[]): boolean {
  let skips = false;
  for (let at = 0; at < args.length && args[at] !== '--'; at++) {
    const arg = args[at]!;
    // In `-mn`, the `n` is the message.
    const isShort = verb === 'commit' && /^-[^-mFCctSu]*n/.test(arg);
    if (isShort || /^--no-veri(fy?)?$/.test(arg)) skips = true;
    if (arg === '--verify') skips = false;
    if (COMMIT_VALUES.test(arg)) at++;
  }
  return skips;
}
