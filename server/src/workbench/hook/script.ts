import { toPosix } from '../../support/files';
import { quoteWord, wordsOf } from '../../support/shell-words';

/** Git shows a hook the message only in the second, so the gate has a half in each. */
export const HALVES = ['pre-commit', 'commit-msg'] as const;
export type Half = (typeof HALVES)[number];

export const HOOK_MARK = '# Installed by `gatepost hook install`.';
export const EARLIER_SUFFIX = '.before-gatepost';

/** Where Gatepost and its Node are now. The script looks further when they have moved. */
export interface Programs {
  bin: string;
  node: string;
}

// Variables and not flags, since the project's own copy of Gatepost may be too old for the flags.
const TELLS: Record<Half, string> = {
  'pre-commit': 'GATEPOST_MESSAGE_LATER=1',
  'commit-msg': 'GATEPOST_MESSAGE_FILE="$1"',
};

export function hookScript(half: Half, { bin, node }: Programs): string {
  // An editor keeps each version of an extension in a folder of its own.
  const [, before, after] = /^(.*gatepost-)\d+\.\d+\.\d+[^/]*(\/.*)$/.exec(toPosix(bin)) ?? [];
  const otherVersions = before && after ? ` ${quoteWord(before)}*${quoteWord(after)}` : '';
  return `#!/bin/sh
${HOOK_MARK} \`gatepost hook uninstall\` restores what was here.

# Hooks act on their own name and look beside themselves. So the earlier one has kept its name,
# in a twin of this folder that links to its neighbours.
here=$(cd "$(dirname "$0")" && pwd)
twin="$here${EARLIER_SUFFIX}"
earlier="$twin/${half}"
if [ -e "$earlier" ] || [ -L "$earlier" ]; then
  for neighbour in "$here"/* "$here"/.[!.]*; do
    link="$twin/\${neighbour##*/}"
    case $link in */pre-commit | */commit-msg | *.sample) continue ;; esac
    # Git for Windows copies where it cannot link, and a copy has to be made again.
    if [ -e "$neighbour" ] && [ ! -L "$link" ]; then rm -rf "$link" && ln -s "$neighbour" "$link"; fi
  done
fi

# The earlier hook goes first, since it may stage fixes. An editor shows only the first line
# of a hook's output, so there its words wait for the verdict.
said=
if [ -x "$earlier" ] && [ -t 2 ]; then
  "$earlier" "$@" || exit
elif [ -x "$earlier" ]; then
  said=$("$earlier" "$@" 2>&1) || { status=$?; printf '%s\\n' "$said" >&2; exit $status; }
fi

bin=
for candidate in ${quoteWord(toPosix(bin))}${otherVersions}; do
  if [ -f "$candidate" ] && { [ -z "$bin" ] || [ "$candidate" -nt "$bin" ]; }; then bin=$candidate; fi
done
if [ -f node_modules/gatepost/dist/gatepost.js ]; then bin=node_modules/gatepost/dist/gatepost.js; fi
node=${quoteWord(toPosix(node))}
[ -x "$node" ] || node=$(command -v node)

export ${TELLS[half]}
if [ -n "$bin" ] && [ -n "$node" ]; then
  ELECTRON_RUN_AS_NODE=1 "$node" "$bin" check --run >&2
elif command -v gatepost >/dev/null 2>&1; then
  gatepost check --run >&2
else
  echo "Gatepost cannot check this commit: gatepost or Node was not found. Open the repository in VS Code, or run 'gatepost hook install'." >&2
  false
fi
status=$?
[ -z "$said" ] || printf '%s\\n' "$said" >&2
exit $status
`;
}

/** What a script of any release names. Undefined for a script that is not Gatepost's. */
export function programsIn(script: string): Programs | undefined {
  const firstWord = (line: RegExp): string =>
    wordsOf(line.exec(script)?.[1] ?? '', 'linux')?.[0] ?? '';
  return script.includes(HOOK_MARK)
    ? { bin: firstWord(/^for candidate in (.*); do$/m), node: firstWord(/^node=(.*)$/m) }
    : undefined;
}
