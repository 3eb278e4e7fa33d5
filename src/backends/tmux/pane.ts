import type { AgentPlace } from '../../protocol/place.js';
import { tmuxPlace } from './place.js';
import { list, runIfUp, type Server } from './server.js';
import { toScript, type TmuxCommand } from './syntax.js';

/** Pane options. They follow a pane that is moved, joined or broken out. */
export const AGENT_MARK = '@nexus_agent';
export const LABEL_MARK = '@nexus_name';
/** A session option: the agent for which Nexus made this session. */
export const OWNER_MARK = '@nexus_owner';

/** An agent's pane. Its id may by now be a stranger's, so it is reached only through `guarded` and `inspect`. */
export interface Pane extends Server {
  id: string;
  pid: string;
  sessionId: string;
}

export function paneOf({ place, sessionId }: AgentPlace): Pane | undefined {
  const { program, pane } = tmuxPlace.parse(place);
  return pane && { ...pane, program, sessionId };
}

/** The mark alone would not do: it stays on a pane that the user has respawned with a program of their own. */
function isOurs({ sessionId, pid }: Pane): string {
  return `#{&&:#{==:#{${AGENT_MARK}},${sessionId}},#{==:#{pane_pid},${pid}}}`;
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

export async function closePane(agent: AgentPlace): Promise<void> {
  const pane = paneOf(agent);
  if (pane) await actOn(pane, [['kill-pane', '-t', pane.id]]);
}
