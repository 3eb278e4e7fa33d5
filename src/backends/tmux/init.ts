import { quote } from 'shell-quote';
import { COUNTED_STATES, countOption, JUMP_OPTION } from './status.js';
import { toScript } from './syntax.js';

/** Room for the segment beside tmux's own status-right, which alone fills the default of 40. */
const STATUS_COLUMNS = 80;
/** The full paths come first, since a server's PATH may lack Nexus. An upgrade may take either away. */
const ATTACH = 'for file; do test -e "$file" || exec nexus attach; done; exec "$@" attach';

/** The lines that `nexus tmux init` prints for tmux.conf. Sourcing them again changes nothing more. */
export function tmuxInitLines(nexusCommand: string[]): string[] {
  // A popup is no pane, but it may inherit the variable from the server.
  const command = quote(['env', '-u', 'TMUX_PANE', '/bin/sh', '-c', ATTACH, 'sh', ...nexusCommand]);
  const picker = toScript([['display-popup', '-E', '-w', '90%', '-h', '80%', command]]);
  return [
    // The file may not end in a line break.
    '',
    '# Nexus: how many agents are busy, waiting or limited. Keep this below your own status-right.',
    `set -g @nexus_status '${COUNTED_STATES.map(segment).join('')}'`,
    `if -F '#{m:*@nexus_status*,#{status-left}#{status-right}}' '' {`,
    `  set -gF status-right '##{E:@nexus_status}#{status-right}'`,
    `  if -F '#{e|<:#{status-right-length},${STATUS_COLUMNS}}' 'set -g status-right-length ${STATUS_COLUMNS}'`,
    '}',
    '# Nexus: prefix A picks an agent, and prefix W goes to the one that has waited longest.',
    `bind -N 'Pick a Nexus agent' A ${picker}`,
    `bind -N 'Go to the Nexus agent that has waited longest' W {`,
    `  if -F '#{${JUMP_OPTION}}' { run -C 'switch-client -t #{${JUMP_OPTION}}' } {`,
    `    if -F '#{${countOption('waiting')}}' { ${picker} } { display 'No agent is waiting.' }`,
    '  }',
    '}',
  ];
}

/** Shows nothing at a count of zero, or while no daemon runs. */
function segment(state: (typeof COUNTED_STATES)[number]): string {
  const text = `#{${countOption(state)}} ${state}`;
  return `#{?${countOption(state)},${state === 'waiting' ? `#[reverse]${text}#[noreverse]` : text} ,}`;
}
