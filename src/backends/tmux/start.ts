import { join } from 'node:path';
import { socketDirectory } from '../../install/home.js';
import { impersonal } from '../../system/environment.js';
import { identify, isAlive } from '../../system/processes.js';
import { findProgram } from '../../system/programs.js';
import type { HostRequest, StartedHost } from '../backend.js';
import { openAtOrigin } from './at-origin.js';
import { startAsGuest } from './guest.js';
import { open, respawn, type Opened } from './open.js';
import { findOrigin } from './origin.js';
import { claimSession, openInOwnSession } from './own-session.js';
import { guarded, inspect, markAs, paneOf, PARKED_MARK } from './pane.js';
import { parkedCommand } from './parked.js';
import { tmuxPlace, type Origin, type TmuxPlace } from './place.js';
import { remakeOrigin } from './regroup.js';
import { restoredApart, restoredSplits, restoredWindows } from './restored.js';
import { isServerGone, programOf, runIfUp, seatOf, TmuxError } from './server.js';
import { restoreSocket } from './socket.js';
import { survey, type PaneRow } from './survey.js';
import { toScript, type TmuxCommand } from './syntax.js';
import { findUnused, ifUnused } from './unused.js';
import { withWarmServer } from './warm-up.js';

interface Placed {
  opened: Opened;
  /** Where in the user's sessions. Without it, the pane is in a session of the agent's own. */
  origin?: Origin;
  notice?: string;
}

/** The private server reads tmux.conf too, but must neither restore the user's sessions nor save its own over them. */
const PRIVATE_SET_UP = [
  ['set-option', '-s', 'exit-unattached', 'off'],
  ['set-option', '-g', '@continuum-restore', 'off'],
  ['set-option', '-g', '@continuum-save-interval', '0'],
];

/** Opens a pane whose process is the host, and marks it as the agent's. */
export async function startHost(asked: HostRequest): Promise<StartedHost> {
  const request = asked.regroups ? { ...asked, reviver: undefined } : asked;
  const woken = request.isParked && (await wakeInPlace(request));
  if (woken) return started(tmuxPlace.parse(request.place), { opened: woken });
  const { lender, ...stored } = tmuxPlace.parse(request.place);
  const guest = lender && (await startAsGuest(request, { ...stored, lender }));
  if (guest) return guest;
  const place = await chooseServer(request);
  const placed = (await placeOn(request, place)) ?? (await placePrivately(request, place));
  const isTaken = lender && isAlive(lender.server);
  const instead = isTaken && `The pane ${lender.id} is not free, so ${request.label} runs in ${placed.opened.id}.`;
  return started(place, { ...placed, notice: placed.notice ?? (instead || undefined) });
}

export async function reopenParked(request: Omit<HostRequest, 'command'>): Promise<StartedHost | undefined> {
  const pane = paneOf(request);
  if (pane && (pane.isLent || (await inspect(pane, ['pane_id'])))) return undefined;
  return startHost({ ...request, command: parkedCommand(request.home, request.sessionId) });
}

/** The pane has its marks already, wherever the user has moved it. */
async function wakeInPlace(request: HostRequest): Promise<Opened | undefined> {
  const pane = paneOf(request);
  if (!pane || pane.isLent) return undefined;
  await restoreSocket(tmuxPlace.parse(request.place).pane);
  const ifKept = [
    // What it showed would pass for the last output of a harness that fails to start.
    ['clear-history', '-t', pane.id],
    // It outlives this host too, even one whose pid is never stored.
    ['set-option', '-p', '-F', '-t', pane.id, PARKED_MARK, '#{pane_pid}'],
  ];
  const renew = ['if-shell', '-F', '-t', pane.id, '#{==:#{remain-on-exit},on}', toScript(ifKept)];
  try {
    return await open(request, pane, [guarded(pane, [...respawn(request, pane.id), renew])]);
  } catch (error) {
    if (isServerGone(error)) return undefined;
    throw error;
  }
}

function started(place: TmuxPlace, { opened, origin, notice }: Placed): StartedHost {
  const { serverPid, ...rest } = opened;
  const pane = { ...rest, server: identify(Number(serverPid)) };
  return { pid: Number(pane.pid), place: { ...place, origin: origin ?? place.origin, pane }, notice };
}

/** The server of the launch, unless the agent belongs in a session that is gone and its reviver sits on another. */
async function chooseServer({ place: stored, env, reviver = {} }: HostRequest): Promise<TmuxPlace> {
  const parsed = tmuxPlace.parse(stored);
  const place = { ...parsed, program: programOf(parsed, env) };
  const { socket, origin, pane } = place;
  await restoreSocket(pane ?? (origin && { socket, server: identify(Number(origin.serverPid)) }));
  const seat = seatOf(reviver);
  if (!origin || !seat || seat.socket === socket || findOrigin(await survey(place), origin)) return place;
  const theirs = { ...place, socket: seat.socket, program: findProgram('tmux', reviver) ?? place.program };
  return findOrigin(await survey(theirs), origin, seat) ? theirs : place;
}

async function placePrivately(request: HostRequest, place: TmuxPlace): Promise<Placed> {
  const server = { ...place, socket: join(socketDirectory(request.home), 'tmux'), origin: undefined };
  const placed = await placeOn(request, server, PRIVATE_SET_UP);
  if (!placed) throw new TmuxError(server, 'it opened no pane');
  const notice =
    `Your tmux server has exit-unattached on, which would end ${request.label} when you detach, ` +
    `so it runs on a private server. Reach it with "nexus attach ${request.label}".`;
  return { ...placed, notice };
}

function placeOn(request: HostRequest, place: TmuxPlace, setUp?: TmuxCommand[]): Promise<Placed | undefined> {
  const { label, cwd, reviver = {} } = request;
  const env = impersonal(request.env);
  return withWarmServer(place, { env, setUp }, async (surveyed) => {
    const panes = request.regroups ? await remakeOrigin(request, place, surveyed) : surveyed;
    // Panes are restored into a new server, so there are none to look for on the one where the agent last ran.
    const restored = isSameServer(place, panes) ? [] : panes;
    const named = [...new Set([...restoredWindows(restored, label, place), ...restoredApart(restored, label)])];
    const unused = await findUnused(place, [...new Set([...restoredSplits(restored, place), ...named])], cwd, env);

    const found = place.origin && findOrigin(panes, place.origin, seatOf(reviver));
    const { opened, notice } = found
      ? await openAtOrigin(request, place, found, { unused, isNewServer: restored.length > 0 })
      : { opened: await openInOwnSession(request, place, panes, unused), notice: undefined };
    if (!opened) return undefined;
    await mark(request, place, opened, !found);

    // A split that was not taken may be the user's, or another agent's.
    const surplus = unused.filter(({ pane }) => named.includes(pane) && pane.pane_id !== opened.id);
    const closing = surplus.map((shell) => ifUnused(shell, [['kill-pane', '-t', shell.pane.pane_id]]));
    if (closing.length > 0) await runIfUp(place, closing);
    const left = named.find((pane) => !unused.some((shell) => shell.pane === pane));
    return { opened, origin: found?.origin, notice: notice ?? (left && leftOpen(label, left)) };
  });
}

function isSameServer({ pane }: TmuxPlace, [row]: PaneRow[]): boolean {
  return pane?.server !== undefined && String(pane.server.pid) === row?.pid && isAlive(pane.server);
}

function leftOpen(label: string, { session_name, window_index }: PaneRow): string {
  return `The tmux window ${session_name}:${window_index} has the name of ${label} and may be in use, so it stays open.`;
}

async function mark(request: HostRequest, place: TmuxPlace, { id, pid }: Opened, ownsSession: boolean): Promise<void> {
  const marks = [...markAs(request, id), ['set-option', '-p', '-t', id, 'remain-on-exit', 'off']];
  const commands = [...marks, ...(ownsSession ? claimSession(request, id) : [])];
  await runIfUp(place, [['if-shell', '-F', '-t', id, `#{==:#{pane_pid},${pid}}`, toScript(commands)]]);
}
