import type { AgentPlace } from '../../protocol/place.js';
import { flatName } from '../../protocol/scopes.js';
import { actOn, inspect, LABEL_MARK, OWNER_MARK, paneOf } from './pane.js';
import { list } from './server.js';
import type { TmuxCommand } from './syntax.js';

/** tmux takes a slash, but a plugin that saves a session's panes makes file names of this. */
function usualSessionName(label: string): string {
  return `nexus-${flatName(label)}`;
}

/** `nexus-<label>`, with a number after it if that name is taken. */
export function freeSessionName(label: string, sessions: { session_name: string }[]): string {
  const taken = new Set(sessions.map((session) => session.session_name));
  let name = usualSessionName(label);
  for (let number = 2; taken.has(name); number++) name = `${usualSessionName(label)}-${number}`;
  return name;
}

/** Whether `freeSessionName` could have given this name. */
export function isSessionNameOf(label: string, name: string): boolean {
  return [name, name.replace(/-\d+$/, '')].includes(usualSessionName(label));
}

/** Renames the window and session that Nexus named. A name that the user gave them stays. */
export async function relabel(agent: AgentPlace): Promise<void> {
  const { label, sessionId } = agent;
  const pane = paneOf(agent);
  const now = pane && (await inspect(pane, [LABEL_MARK, OWNER_MARK, 'session_name', 'window_name']));
  if (!now || now[LABEL_MARK] === label) return;

  const commands: TmuxCommand[] = [['set-option', '-p', '-t', pane.id, LABEL_MARK, label]];
  if (now.window_name === now[LABEL_MARK]) commands.push(['rename-window', '-t', pane.id, label]);
  if (now[OWNER_MARK] === sessionId && now.session_name.startsWith(usualSessionName(now[LABEL_MARK]))) {
    const sessions = await list(pane, ['list-sessions'], ['session_name']);
    commands.push(['rename-session', '-t', pane.id, freeSessionName(label, sessions)]);
  }
  await actOn(pane, commands);
}
