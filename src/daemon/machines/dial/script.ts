// What the far `sh` is given on its stdin. No shell splits that again, whatever runs the `sh`, and no login shell reads it.
// It finds Node and Nexus, and becomes the far process (entry/link.ts).
import { COPY_FOLDER } from '../../../install/copy.js';
import type { Route } from '../../../protocol/machine.js';
import { shellWord } from '../../../system/shell-word.js';

export const OLDEST_NODE = '20.19';
/** For start-up files that read a line. */
const PADDING = '\n'.repeat(64);
const LOGIN_TENTHS = 80;

/** It never holds the marker whole, so that an echo is not taken for an answer. */
const FUNCTIONS = String.raw`
say() { printf '\n%s:%s %s\n' nexus-link "$nonce" "$*"; }
fail() { say "$@"; exit 1; }
can_link() { [ -f "$1/dist/link.cjs" ]; }
start() { exec "$node" "$nexus/bin/link.cjs" "$nonce" "$known"; }
is_recent() {
  "$1" -e 'process.exit(process.versions.node.localeCompare("${OLDEST_NODE}", "en", { numeric: true }) < 0 ? 1 : 0)' </dev/null >/dev/null 2>&1
}
line_after() { while IFS= read -r line; do case $line in "$1"*) printf %s "${'$'}{line#"$1"}"; break ;; esac; done; }
after() { printf '%s\n' "$said" | line_after "$1"; }
# The start-up files may hang, or leave a helper that holds the pipe open.
login_path() {
  {
    TMUX=/dev/null/none,0,0 NEXUS_ASK='printf "\nnexus-path=%s\n" "$PATH"' \
      $(command -v setsid) "$shell" "$@" -c 'exec /bin/sh -c "$NEXUS_ASK"' &
    asked=$! tenths=0
    while kill -0 $asked; do
      [ $tenths -lt ${LOGIN_TENTHS} ] || { kill -9 -$asked; kill -9 $asked; break; }
      sleep 0.1 || { sleep 1; tenths=$((tenths + 9)); }
      tenths=$((tenths + 1))
    done
    printf '\nnexus-path=\n'
  } </dev/null 2>/dev/null | line_after nexus-path=
}
# A shim hides where a package is, so Nexus is asked. One that cannot link prints only its version.
search() {
  shell=$(command -v "$SHELL") || shell=/bin/sh
  path=$(login_path -l -i)
  [ -n "$path" ] || path=$(login_path -l)
  [ -n "$path" ] || path=$(login_path)
  [ -z "$path" ] || PATH=$path:$PATH
  said=$(NEXUS_WHERE=1 nexus --version </dev/null 2>/dev/null)
  own=$(after nexus-node=) nexus=$(after nexus-package=) old=$(after nexus-orchestrator/)
  for node in "$own" "$(command -v node)" "$node"; do is_recent "$node" && return; done
  fail no_node "$(node --version </dev/null 2>/dev/null)"
}`;

const FIND = String.raw`
[ -x "$node" ] && can_link "$nexus" && start
search
can_link "$nexus" && start
nexus=$copy/package
can_link "$nexus" && start
[ -z "$old" ] || fail too_old "$old"
fail no_nexus`;

/** `program` takes `bytes` from the pipe, and puts the package in place. */
export interface Unpacking {
  program: string;
  bytes: number;
}

export function farScript(nonce: string, found: Route['found'], unpacking?: Unpacking): string {
  const work = unpacking
    ? `search
nexus=$copy/package
"$node" -e ${shellWord(unpacking.program)} "$nonce" "$copy" ${unpacking.bytes} && start`
    : FIND;
  // In braces, so that all of it has been read before any of it runs.
  return `${PADDING}{
nonce=${nonce} node=${shellWord(found?.node ?? '')} nexus=${shellWord(found?.nexus ?? '')}
known=${shellWord(found?.home ?? '')} copy=$HOME/${COPY_FOLDER}
${FUNCTIONS}
[ ! -t 0 ] || fail terminal
say hello
${work}
exit 1
}
`;
}
