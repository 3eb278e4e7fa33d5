// Whether a person is at an agent's pane, and how its host hears that one has come.
import type { AgentPlace } from '../../protocol/place.js';
import { actOn, AGENT_MARK, GUEST_MARK, paneOf, type Pane } from './pane.js';
import { fieldFormat, readFields, toScript, type TmuxCommand } from './syntax.js';

/** A process that does not listen for it ignores it, so a pane that has been given to another program is safe. */
export const VIEWED_SIGNAL = 'SIGURG';
const HOST_PID = `#{?${GUEST_MARK},#{${GUEST_MARK}},#{pane_pid}}`;
// tmux would show any output or failure over the pane.
const TELL_HOST: TmuxCommand = ['run-shell', '-b', `kill -s URG ${HOST_PID} 2>/dev/null || :`];
const FIELDS = ['pane_id', 'client_activity', 'client_flags', 'version'] as const;

/** For a hook of the user's own, whose target is the pane that they have come to. */
export const IF_AGENT_TELL_HOST: TmuxCommand = [
  'if-shell',
  '-F',
  `#{&&:#{${AGENT_MARK}},#{&&:#{window_active_clients},#{!=:#{pane_dead},1}}}`,
  toScript([TELL_HOST]),
];

export async function lastAttended(agent: AgentPlace): Promise<number | undefined> {
  const pane = paneOf(agent);
  return pane && lastAttendedAt(pane);
}

export async function lastAttendedAt(pane: Pane): Promise<number | undefined> {
  const hooks = ['pane-focus-in', 'pane-focus-out'].map((hook) => onceAt(hook, pane.id));
  const listing = await actOn(pane, [...hooks, ['list-clients', '-F', fieldFormat(FIELDS)]]);
  const times = listing
    .split('\n')
    .map((line) => readFields(FIELDS, line))
    .filter((client) => client.pane_id === pane.id && isBeforePerson(client))
    .map((client) => Number(client.client_activity) * 1000);
  return times.length > 0 ? Math.max(...times) : undefined;
}

/** A pane's hook hides the user's global one, so it takes itself away and then runs theirs. */
function onceAt(hook: string, pane: string): TmuxCommand {
  const target = ['-t', pane, hook];
  const commands = [['set-hook', '-pu', ...target], TELL_HOST, ['set-hook', '-R', ...target]];
  return ['set-hook', '-p', ...target, toScript(commands)];
}

/** A client counts as focused unless its terminal has said otherwise. tmux 3.2 does not list that flag. */
function isBeforePerson({ client_flags, version }: Record<(typeof FIELDS)[number], string>): boolean {
  const flags = client_flags.split(',');
  return !flags.includes('control-mode') && (flags.includes('focused') || version.startsWith('3.2'));
}
