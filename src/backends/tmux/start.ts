import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { makePrivateDirectory, socketDirectory } from '../../install/home.js';
import { findProgram } from '../../system/programs.js';
import type { HostRequest, StartedHost } from '../backend.js';
import { freeSessionName } from './names.js';
import { findOrigin, type Found } from './origin.js';
import { AGENT_MARK, LABEL_MARK, OWNER_MARK } from './pane.js';
import { tmuxPlace, type TmuxPlace } from './place.js';
import { isServerGone, list, outsideTmux, runIfUp, runTmux, TmuxError, type Server } from './server.js';
import { literal, toScript, when, type TmuxCommand } from './syntax.js';

/** Where a pane was opened, and what tmux printed about it. */
interface Opened {
  server: Server;
  printed: string;
  notice?: string;
}

const ATTEMPTS = 5;
const RETRY_MS = 100;
const DEFAULT_SIZE = { columns: 120, rows: 40 };
const EXITS_UNATTACHED = 'exit-unattached';

/** Opens a pane whose process is the host, and marks it as the agent's. */
export async function startHost(request: HostRequest): Promise<StartedHost> {
  const stored = tmuxPlace.parse(request.place);
  // An upgrade may have moved tmux since the launch.
  const program = findProgram(stored.program, request.env) ?? findProgram('tmux', request.env) ?? stored.program;
  const place = { ...stored, program };
  const found = place.origin && (await findOrigin(place, place.origin));
  const opened = (found && (await openAtOrigin(request, place, found))) ?? (await openApart(request, place));
  const [, id, pid] = /^(%\d+) (\d+)$/m.exec(opened.printed) ?? [];
  if (!id || !pid) throw new TmuxError(opened.server, 'it opened no pane');

  const options = { [AGENT_MARK]: request.sessionId, [LABEL_MARK]: request.label, 'remain-on-exit': 'off' };
  const marks = Object.entries(options).map((option) => ['set-option', '-p', '-t', id, ...option]);
  await runIfUp(opened.server, [['if-shell', '-F', '-t', id, `#{==:#{pane_pid},${pid}}`, toScript(marks)]]);
  const pane = { socket: opened.server.socket, id, pid };
  return { pid: Number(pid), place: { ...place, origin: found?.origin, pane }, notice: opened.notice };
}

/** What follows each of the commands that open a pane. Given several words, tmux runs no shell of the user's. */
function paneArguments({ command, cwd }: HostRequest): string[] {
  // A pane has the server's environment, in which these would slow the host down or load code into it.
  const portable = process.env.NEXUS_PORTABLE ? 'export NEXUS_PORTABLE=1' : 'unset NEXUS_PORTABLE';
  const script = `unset NODE_OPTIONS NODE_EXTRA_CA_CERTS; ${portable}; exec "$0" "$@"`;
  return ['-d', '-P', '-F', '#{pane_id} #{pane_pid}', '-c', literal(cwd), '--', '/bin/sh', '-c', script, ...command];
}

function newWindow(request: HostRequest, session: string): TmuxCommand {
  return ['new-window', '-t', `${session}:`, '-n', request.label, ...paneArguments(request)];
}

async function openAtOrigin(request: HostRequest, place: TmuxPlace, found: Found): Promise<Opened | undefined> {
  let notice: string | undefined;
  if (place.placement === 'split' && found.split) {
    try {
      return { server: place, printed: await runTmux(place, [[...found.split, ...paneArguments(request)]]) };
    } catch (error) {
      if (!(error instanceof TmuxError && error.reason.includes('no space'))) throw error;
      notice = `There was no room to split the pane, so ${request.label} has a window of its own.`;
    }
  }
  if (!found.session) return undefined;
  return { server: place, printed: await runTmux(place, [newWindow(request, found.session)]), notice };
}

/** Opens a session of the agent's own: on the user's server, unless that would end with their last client. */
async function openApart(request: HostRequest, place: TmuxPlace): Promise<Opened> {
  const printed = await openSession(request, place, (open) => [
    when('#{exit-unattached}', [['display-message', '-p', EXITS_UNATTACHED]], open),
  ]);
  if (!printed.includes(EXITS_UNATTACHED)) return { server: place, printed };

  const server = { ...place, socket: join(socketDirectory(request.home), 'tmux') };
  return {
    server,
    printed: await openSession(request, server, (open) => [['set-option', '-s', 'exit-unattached', 'off'], ...open]),
    notice:
      `Your tmux server has exit-unattached on, which would end ${request.label} when you detach, ` +
      `so it runs on a private server. Reach it with "nexus attach ${request.label}".`,
  };
}

async function openSession(
  request: HostRequest,
  place: TmuxPlace,
  wrap: (open: TmuxCommand[]) => TmuxCommand[],
): Promise<string> {
  // tmux makes the directory only for a socket that it names itself.
  makePrivateDirectory(dirname(place.socket));
  for (let attempt = 1; ; attempt++) {
    const open = await sessionCommands(request, place);
    try {
      return await runTmux(place, [['start-server'], ...wrap(open)], outsideTmux(request.env));
    } catch (error) {
      // A server on its way out drops new clients, and a name may be taken between the look and the act.
      const passing = isServerGone(error) || (error instanceof TmuxError && error.reason.includes('duplicate session'));
      if (!passing || attempt === ATTEMPTS) throw error;
      await delay(RETRY_MS * attempt);
    }
  }
}

async function sessionCommands(request: HostRequest, place: TmuxPlace): Promise<TmuxCommand[]> {
  const sessions = await list(place, ['list-sessions'], ['session_id', OWNER_MARK, 'session_name']);
  // Its earlier session lives on if the user opened a window there.
  const earlier = sessions.find((session) => session[OWNER_MARK] === request.sessionId);
  if (earlier) return [newWindow(request, earlier.session_id)];

  const name = freeSessionName(request.label, sessions);
  const { columns, rows } = place.size ?? DEFAULT_SIZE;
  return [
    ['new-session', '-s', name, '-n', request.label, '-x', `${columns}`, '-y', `${rows}`, ...paneArguments(request)],
    ['set-option', '-t', `=${name}:`, 'destroy-unattached', 'off'],
    ['set-option', '-t', `=${name}:`, OWNER_MARK, request.sessionId],
  ];
}
