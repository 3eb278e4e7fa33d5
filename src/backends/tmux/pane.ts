import { statSync } from 'node:fs';
import { NexusError } from '../../protocol/errors.js';
import type { AgentPlace } from '../../protocol/place.js';
import { identify } from '../../system/processes.js';
import { hasEnded } from '../../system/sweep.js';
import { tmuxPlace } from './place.js';
import { list, runIfUp, type Server } from './server.js';
import { restoreSocket } from './socket.js';
import { allEqual, toScript, type TmuxCommand } from './syntax.js';

const CLOSE_MS = 1000;

/** Pane options. They follow a pane that is moved, joined or broken out. */
export const AGENT_MARK = '@nexus_agent';
export const LABEL_MARK = '@nexus_name';
/** The pid of what stands in for the host of a sleeping agent, or of the latest host in a pane that is kept. */
export const PARKED_MARK = '@nexus_parked';
/** The pid of a host that runs as a job of the user's own shell. */
export const GUEST_MARK = '@nexus_guest';
/** A session option: the agent for which Nexus made this session. */
export const OWNER_MARK = '@nexus_owner';
/** On both. A copy of a home has the same agents, and may share their server. An earlier release set none. */
export const HOME_MARK = '@nexus_home';

/** An agent's pane. Its id may by now be a stranger's, so it is reached only through `guarded` and `inspect`. */
export interface Pane extends Server {
  id: string;
  pid: string;
  sessionId: string;
  /** The value of HOME_MARK. A host needs none to know its own pane. */
  home?: string;
  /** The user's own, which is never closed or respawned. */
  isLent?: boolean;
}

/** Stays the same when a home is moved, and differs for a copy. */
export function homeMark(home: string): string {
  const { dev, ino } = statSync(home, { bigint: true });
  return `${dev}-${ino}`;
}

export function markAs({ sessionId, label, home }: Omit<AgentPlace, 'place'>, pane: string): TmuxCommand[] {
  const marks = { [AGENT_MARK]: sessionId, [LABEL_MARK]: label, [HOME_MARK]: homeMark(home) };
  return Object.entries(marks).map((mark) => ['set-option', '-p', '-t', pane, ...mark]);
}

export function unmark(pane: string): TmuxCommand[] {
  return [AGENT_MARK, LABEL_MARK, HOME_MARK, GUEST_MARK].map((mark) => ['set-option', '-pu', '-t', pane, mark]);
}

export function paneOf({ home, place, sessionId }: AgentPlace): Pane | undefined {
  const { program, pane } = tmuxPlace.parse(place);
  return pane && { ...pane, program, sessionId, home: homeMark(home) };
}

/** The mark alone would not do: it stays on a pane that the user has respawned with a program of their own. */
function isOurs({ sessionId, pid, home, isLent }: Pane): string {
  const isHost = allEqual({ [AGENT_MARK]: sessionId, [isLent ? GUEST_MARK : 'pane_pid']: pid });
  const isAgent = `#{||:${isHost},${allEqual({ [AGENT_MARK]: sessionId, pane_pid: `#{${PARKED_MARK}}` })}}`;
  return home ? `#{&&:${isAgent},#{?${HOME_MARK},${allEqual({ [HOME_MARK]: home })},1}}` : isAgent;
}

/** A command that runs these only if the pane is still the agent's. */
export function guarded(pane: Pane, commands: TmuxCommand[]): TmuxCommand {
  return ['if-shell', '-F', '-t', pane.id, isOurs(pane), toScript(commands)];
}

export function actOn(pane: Pane, commands: TmuxCommand[]): Promise<string> {
  return runIfUp(pane, [guarded(pane, commands)]);
}

/** The named variables of the pane, wherever it is now. Undefined once it is gone. */
export async function inspect<const Name extends string>(
  pane: Pane,
  names: Name[],
): Promise<Record<Name, string> | undefined> {
  return (await list(pane, ['list-panes', '-a', '-f', isOurs(pane)], names))[0];
}

/** The agent's pane with those variables, for someone who is about to look at it. Throws if it is gone. */
export async function reachPane<const Name extends string>(
  agent: AgentPlace,
  names: Name[],
): Promise<{ pane: Pane; found: Record<Name, string> }> {
  const { label } = agent;
  const pane = paneOf(agent);
  await restoreSocket(tmuxPlace.parse(agent.place).pane);
  const found = pane && (await inspect(pane, names));
  if (!found) throw new NexusError('not_possible', `The tmux pane of ${label} is gone. Run "nexus restart ${label}".`);
  return { pane, found };
}

/** A tmux that has -S pastes control characters as visible text without it. */
export async function rawPasteFlags(server: Server): Promise<string[]> {
  return /\[-\w*S/.test(await runIfUp(server, [['list-commands', 'paste-buffer']])) ? ['-S'] : [];
}

export async function keepPane(agent: AgentPlace, isKept: boolean): Promise<void> {
  const pane = paneOf(agent);
  if (!pane || pane.isLent) return;
  const target = ['-t', pane.id];
  // tmux 3.2 has no such format.
  const keep = [
    ['set-option', '-p', ...target, 'remain-on-exit', 'on'],
    ['set-option', '-pq', ...target, 'remain-on-exit-format', 'Nexus is restarting it.'],
  ];
  const letGo = [
    ['set-option', '-p', ...target, 'remain-on-exit', 'off'],
    ['set-option', '-pqu', ...target, 'remain-on-exit-format'],
    ['if-shell', '-F', ...target, '#{pane_dead}', toScript([['kill-pane', ...target]])],
  ];
  await actOn(pane, isKept ? keep : letGo);
}

export async function closePane(agent: AgentPlace): Promise<void> {
  const pane = paneOf(agent);
  if (!pane || pane.isLent) return;
  const printed = await actOn(pane, [
    ['display-message', '-p', '-t', pane.id, '#{pane_pid}'],
    ['kill-pane', '-t', pane.id],
  ]);
  // What waits there for a key would pass for a user of the agent's worktree.
  const last = identify(Number(printed));
  if (last) await hasEnded(last, CLOSE_MS);
}
