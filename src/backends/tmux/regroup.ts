// After a reboot, agents that shared a session of the user's come back together.
import { isAlive } from '../../system/processes.js';
import type { JsonObject } from '../../protocol/agent.js';
import { impersonal } from '../../system/environment.js';
import type { HostRequest } from '../backend.js';
import { findOrigin } from './origin.js';
import { GUEST_MARK } from './pane.js';
import { tmuxPlace, type TmuxPlace } from './place.js';
import { list, runTmux, seatOf, TmuxError } from './server.js';
import { survey, type PaneRow } from './survey.js';
import { literal, when, type TmuxCommand } from './syntax.js';

/** Makes the session that the agent was launched from, and the window that it split, each with a shell as it had. */
export async function remakeOrigin({ cwd, env }: HostRequest, place: TmuxPlace, panes: PaneRow[]): Promise<PaneRow[]> {
  const { origin, placement } = place;
  if (!origin?.sessionName) return panes;
  const found = findOrigin(panes, origin);
  if (found && (found.split || placement !== 'split')) return panes;
  const { sessionName: name, windowIndex = '' } = origin;
  const shell = ['-d', '-c', literal(cwd)];
  const commands: TmuxCommand[] = found
    ? [['new-window', ...shell, '-t', `${found.session}:${windowIndex}`]]
    : [
        ['new-session', ...shell, '-s', literal(name), ...sizeOf(place)],
        ['set-option', '-q', '-t', `=${name}:`, 'destroy-unattached', 'off'],
        ['move-window', '-d', '-s', `=${name}:`, '-t', `=${name}:${windowIndex}`],
      ];
  try {
    await runTmux(place, [['start-server'], when('#{?exit-unattached,0,1}', commands)], impersonal(env));
  } catch (error) {
    // Another agent has made it, or the window has that number already. Without it, the agent opens as at any revival.
    if (!(error instanceof TmuxError)) throw error;
  }
  return survey(place);
}

export function hasLostServer(place: JsonObject): boolean {
  const server = tmuxPlace.parse(place).pane?.server;
  return server !== undefined && !isAlive(server);
}

/** Runs in a host that has been hung up on. A server that is ending has no panes left at all. */
export async function wasPaneClosed(place: JsonObject): Promise<boolean> {
  const { program, socket } = tmuxPlace.parse(place);
  const server = { program, socket: seatOf(process.env)?.socket ?? socket };
  const panes = await list(server, ['list-panes', '-a'], ['pane_pid', GUEST_MARK]);
  return panes.length > 0 && !panes.some((pane) => Object.values(pane).includes(String(process.pid)));
}

/** The launching terminal was only a part of its window. The first client to attach gives the real size. */
function sizeOf({ size }: TmuxPlace): string[] {
  return ['-x', String(Math.max(size?.columns ?? 0, 200)), '-y', String(Math.max(size?.rows ?? 0, 50))];
}
