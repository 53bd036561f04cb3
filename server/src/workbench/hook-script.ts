import { quoteWord } from '../support/shell-words';
import { toPosix } from '../support/files';

export const HOOK_MARK = '# Installed by `gatepost hook install`.';
export const EARLIER_SUFFIX = '.before-gatepost';

/** `bin` and `node` are where they are now. The hook looks further when they have moved. */
export function hookScript(bin: string, node: string): string {
  // An editor keeps each version of an extension in a folder of its own.
  const [, before, after] = /^(.*gatepost-)\d+\.\d+\.\d+[^/]*(\/.*)$/.exec(toPosix(bin)) ?? [];
  const otherVersions = before && after ? ` ${quoteWord(before)}*${quoteWord(after)}` : '';
  return `#!/bin/sh
${HOOK_MARK} \`gatepost hook uninstall\` restores what was here.

# The earlier hook goes first, since it may stage fixes. An editor shows only the first line
# of a hook's output, so there its words wait for the verdict.
earlier="$0${EARLIER_SUFFIX}"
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

if [ -n "$bin" ] && [ -n "$node" ]; then
  ELECTRON_RUN_AS_NODE=1 "$node" "$bin" check --run >&2
elif command -v gatepost >/dev/null 2>&1; then
  gatepost check --run >&2
else
  echo "Gatepost cannot check this commit: gatepost or Node was not found. Install it and run 'gatepost hook install', or delete $0." >&2
  false
fi
status=$?
[ -z "$said" ] || printf '%s\\n' "$said" >&2
exit $status
`;
}
