import { quote } from 'shell-quote';
import { IF_AGENT_TELL_HOST } from './attention.js';
import { COUNTED, countOption, JUMP_OPTION, JUMPED_TO, NEWS_OPTION, TASKS_COUNTED } from './status.js';
import { toScript } from './syntax.js';

/** Room for the segment beside tmux's own status-right, which alone fills the default of 40. */
const STATUS_COLUMNS = 180;
/** What the windows, the counts and tmux's own status-right need. The news gets the rest of a wide client. */
const KEPT_COLUMNS = 90;
const NEWS = `#{?#{&&:#{${NEWS_OPTION}},#{e|>=:#{client_width},${KEPT_COLUMNS + 20}}},#{=/#{e|-:#{client_width},${KEPT_COLUMNS}}/…:${NEWS_OPTION}} ,}`;
/** The moves that tell a pane nothing while focus-events is off. */
const MOVES = ['client-session-changed', 'session-window-changed', 'window-pane-changed'];
/** An index of our own leaves the user's hooks in place. */
const HOOK_INDEX = 639;
/** The full paths come first, since a server's PATH may lack Nexus. An upgrade may take either away. */
const ATTACH = 'for file; do test -e "$file" || exec nexus attach; done; exec "$@" attach';

/** The lines that `nexus tmux init` prints for tmux.conf. Sourcing them again changes nothing more. */
export function tmuxInitLines(nexusCommand: string[]): string[] {
  // A popup is no pane, but it may inherit the variable from the server.
  const command = quote(['env', '-u', 'TMUX_PANE', '/bin/sh', '-c', ATTACH, 'sh', ...nexusCommand]);
  const picker = toScript([['display-popup', '-E', '-w', '90%', '-h', '80%', command]]);
  const anyToJumpTo = `#{m:*[1-9]*,${JUMPED_TO.map((each) => `#{${countOption(each)}}`).join('')}}`;
  return [
    // The file may not end in a line break.
    '',
    '# Nexus: how many agents are busy, waiting, limited, failed or done, and tasks in review or stuck.',
    '# Keep this below your own status-right.',
    `set -g @nexus_status '${[...COUNTED, 'unreachable' as const, ...TASKS_COUNTED].map(segment).join('')}${NEWS}'`,
    `if -F '#{m:*@nexus_status*,#{status-left}#{status-right}}' '' {`,
    `  set -gF status-right '##{E:@nexus_status}#{status-right}'`,
    `  if -F '#{e|<:#{status-right-length},${STATUS_COLUMNS}}' 'set -g status-right-length ${STATUS_COLUMNS}'`,
    '}',
    '# Nexus: prefix A picks an agent, and prefix W goes to the next that waits, has failed or is done.',
    `bind -N 'Pick a Nexus agent' A ${picker}`,
    `bind -N 'Go to the next Nexus agent that needs you' W {`,
    `  if -F '#{${JUMP_OPTION}}' {`,
    `    run -C 'switch-client -t #{${JUMP_OPTION}}'`,
    `    if -F '#{==:#{${countOption('waiting')}},0}' { display -d 2000 '#{${NEWS_OPTION}}' }`,
    '  } {',
    `    if -F '${anyToJumpTo}' { ${picker} } { display 'No agent is waiting.' }`,
    '  }',
    '}',
    "# Nexus: going to an agent's pane marks its last turn as seen.",
    ...MOVES.map((hook) => `set-hook -g '${hook}[${HOOK_INDEX}]' { ${toScript([IF_AGENT_TELL_HOST])} }`),
  ];
}

/** Shows nothing at a count of zero, or while no daemon runs. */
function segment(state: (typeof COUNTED | typeof TASKS_COUNTED)[number] | 'unreachable'): string {
  const text = `#{${countOption(state)}} ${state === 'review' ? 'in review' : state}`;
  return `#{?${countOption(state)},${['waiting', 'failed', 'review', 'stuck'].includes(state) ? `#[reverse]${text}#[noreverse]` : text} ,}`;
}
