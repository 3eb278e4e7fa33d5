// The local window, or split, that shows an agent of another machine. Its process is a `nexus attach --here`.
import { nexusScript } from '../../install/build.js';
import { findProgram } from '../../system/programs.js';
import type { HostRequest } from '../backend.js';
import { isInside, switchClient } from './attach.js';
import { openPane, withHost, type Opened } from './open.js';
import { findOrigin } from './origin.js';
import { AGENT_MARK, HOME_MARK, homeMark, inspect, type Pane } from './pane.js';
import { list, runTmux, seatOf, TmuxError, type Seat, type Server } from './server.js';
import { survey } from './survey.js';
import { allEqual, literal, type TmuxCommand } from './syntax.js';

/** The pid of the view, since marks stay on a pane that is given to another program. */
const VIEW_MARK = '@nexus_view';

export interface Viewed {
  home: string;
  sessionId: string;
  label: string;
}

/** The tmux server in which this command runs, and where in it. */
export type Desk = Server & Seat;

export function currentDesk(): Desk | undefined {
  const [seat, program] = [seatOf(process.env), findProgram('tmux', process.env as Record<string, string>)];
  return seat && program ? { ...seat, program } : undefined;
}

/** The same, unless this is a terminal of its own that has only inherited the variables. */
export async function deskInUse(): Promise<Desk | undefined> {
  const desk = currentDesk();
  const [server] = desk ? await list(desk, ['list-sessions'], ['pid']) : [];
  return desk && server?.pid === desk.serverPid && (await isInside(desk, desk)) ? desk : undefined;
}

export async function findView({ program, socket }: Server, { home, sessionId }: Viewed): Promise<Pane | undefined> {
  const marks = { [AGENT_MARK]: sessionId, [HOME_MARK]: homeMark(home), [VIEW_MARK]: '#{pane_pid}', pane_dead: '0' };
  const [row] = await list({ program, socket }, ['list-panes', '-a', '-f', allEqual(marks)], ['pane_id', 'pane_pid']);
  return row && { program, socket, id: row.pane_id, pid: row.pane_pid, sessionId };
}

/** The pane of which this process is the view. */
export async function ownView({ sessionId }: Viewed): Promise<Pane | undefined> {
  const desk = currentDesk();
  const pane = desk && { ...desk, id: desk.target, pid: String(process.pid), sessionId };
  return pane && (await inspect(pane, ['pane_id'])) && pane;
}

/** It moves nobody's focus. Where there is no room for a split, it opens a window. */
export async function openView(desk: Desk, viewed: Viewed, placement: 'window' | 'split' = 'window'): Promise<Pane> {
  const { home, sessionId, label } = viewed;
  const found = findOrigin(await survey(desk), { serverPid: desk.serverPid, pane: desk.target });
  if (!found) throw new TmuxError(desk, 'the pane of this command is gone');
  const nexus = [process.execPath, nexusScript(), 'attach', '--here', sessionId];
  const command: HostRequest['command'] = ['/usr/bin/env', `NEXUS_HOME=${home}`, ...nexus];
  const open = (how: TmuxCommand): Promise<Opened | undefined> =>
    openPane(desk, [withHost({ command, cwd: '/' }, how)]);
  const inWindow = (): Promise<Opened | undefined> =>
    open(['new-window', '-t', `${found.session}:`, '-n', literal(label)]);
  const opened = await (placement === 'split' && found.split ? open(found.split).catch(inWindow) : inWindow());
  if (!opened) throw new TmuxError(desk, 'it opened no pane');
  const { id, pid } = opened;
  const marks = { [AGENT_MARK]: sessionId, [HOME_MARK]: homeMark(home), [VIEW_MARK]: pid, 'remain-on-exit': 'off' };
  await runTmux(
    desk,
    Object.entries(marks).map((mark) => ['set-option', '-p', '-t', id, ...mark]),
  );
  return { program: desk.program, socket: desk.socket, id, pid, sessionId };
}

export function goToView(desk: Desk, view: Pane, label: string): Promise<void> {
  return switchClient(view, desk, label, []);
}
