// What a user's shell runs so that a host is its job.
import { shellWord, shellWords } from '../../system/shell-word.js';
import type { HostRequest } from '../backend.js';
import { LEAVE_ALTERNATE_SCREEN, RESET_MODES } from './mending.js';
import { hostCommand } from './open.js';
import { GUEST_MARK, unmark } from './pane.js';
import { programOf, type Server } from './server.js';
import { toArgv } from './syntax.js';

/**
 * Whoever deletes the script first has it: the shell, or a daemon that has given up on that. The host gets a job of its
 * own, which goes on if it is stopped, as a pane's process does. The terminal is mended even if no daemon runs.
 * bash finds the terminal by its stderr, so that of `fg` is not redirected.
 */
export function guestScript(
  { command, cwd }: HostRequest,
  server: Server,
  seat: { tmux: string; pane: string },
): string {
  return `rm "$0" 2>/dev/null || exit 0
export TMUX=${shellWord(seat.tmux)} TMUX_PANE=${shellWord(seat.pane)}
ask() { ${shellWords([programOf(server), '-S', server.socket])} "$@" 2>/dev/null; }
trap : INT QUIT TSTP
modes=$(stty -g)
cd ${shellWord(cwd)}
set -m
${shellWords(hostCommand(command))} & host=$!
ask set-option -p -t "$TMUX_PANE" ${GUEST_MARK} $host
while fg %1 >/dev/null; status=$?; kill -0 $host 2>/dev/null; do sleep 0.1; done
set +m
if test $status -gt 128; then
  kill -s TERM -- -$host
  for try in 1 2 3 4 5 6; do kill -s 0 -- -$host && sleep 0.3; done
fi 2>/dev/null
stty "$modes"
test "$(ask display-message -p -t "$TMUX_PANE" '#{alternate_on}')" = 1 && ${LEAVE_ALTERNATE_SCREEN}
${RESET_MODES}; echo
ask ${shellWords(toArgv(unmark(seat.pane)))}
exit 0
`;
}

/** A line that runs a script, in sh, bash, zsh, fish and csh alike. A first space keeps it out of many a history. */
export function lineFor(script: string): string {
  const quoted = /^[\w/.-]+$/.test(script) ? script : `'${script.replace(/['\\!]/g, "'\\$&'")}'`;
  return ` /bin/sh ${quoted}`;
}
