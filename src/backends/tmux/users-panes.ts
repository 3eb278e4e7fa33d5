// The user's own panes, as an adoption looks at them.
import type { JsonObject } from '../../protocol/agent.js';
import { NexusError } from '../../protocol/errors.js';
import { identify, isAlive } from '../../system/processes.js';
import { findProgram, type Environment } from '../../system/programs.js';
import type { UsersTerminal } from '../backend.js';
import { AGENT_MARK } from './pane.js';
import { tmuxPlace, type TmuxPlace } from './place.js';
import { readScreen, showScreen } from './screen.js';
import { isServerGone, list, outsideTmux, runIfUp, runTmux, socketOf, TmuxError, type Server } from './server.js';
import { allEqual } from './syntax.js';

export { hold, letGo, terminate, untilVacant } from './lender.js';

const FIELDS = [
  ...(['pid', 'start_time', 'session_id', 'window_id', 'window_index', 'pane_id', 'pane_index', 'pane_pid'] as const),
  ...([AGENT_MARK, 'session_name', 'pane_title'] as const),
] as const;

type Row = Record<(typeof FIELDS)[number], string>;

export async function terminals(env: Environment, target?: string): Promise<UsersTerminal[]> {
  const program = findProgram('tmux', env);
  if (!program)
    throw new NexusError('not_possible', 'Only a TUI in a tmux pane can be adopted, and tmux is not installed.');
  const server = { program, socket: socketOf(env) };
  return listPanes(server, target === undefined ? '1' : allEqual({ pane_id: await resolve(server, target, env) }));
}

export async function terminalAt(place: JsonObject): Promise<UsersTerminal | undefined> {
  const { lender, ...server } = tmuxPlace.parse(place);
  if (!lender || !isAlive(lender.server)) return undefined;
  return (await listPanes(server, allEqual({ pid: `${lender.server.pid}`, pane_id: lender.id })))[0];
}

/** A target such as `.+` or `{last}` counts from the caller's pane. */
async function resolve(server: Server, target: string, { TMUX, TMUX_PANE }: Environment): Promise<string> {
  // Where display-message would settle for another pane, the first command fails.
  const commands = [
    ['show-options', '-p', '-t', target],
    ['display-message', '-p', '-t', target, '#{pane_id}'],
  ];
  try {
    const printed = await runTmux(server, commands, { ...outsideTmux(process.env), TMUX, TMUX_PANE });
    return printed.split('\n').at(-1) ?? '';
  } catch (error) {
    if (!(error instanceof TmuxError)) throw error;
    const why = isServerGone(error) ? `no server runs at ${server.socket}` : error.reason;
    throw new NexusError('bad_usage', `tmux has no pane ${JSON.stringify(target)}: ${why}. "nexus adopt" lists them.`);
  }
}

async function listPanes({ program, socket }: Server, filter: string): Promise<UsersTerminal[]> {
  const server = { program, socket };
  const rows = await list(server, ['list-panes', '-a', '-f', filter], [...FIELDS]);
  const process = rows[0] && identify(Number(rows[0].pid));
  if (!process) return [];
  // A linked window is listed in each of its sessions.
  const once = rows.filter((row) => rows.find(({ pane_id }) => pane_id === row.pane_id) === row);
  return once.map((row) => ({
    id: row.pane_id,
    position: `${row.session_name}:${row.window_index}.${row.pane_index}`,
    pid: Number(row.pane_pid),
    title: row.pane_title,
    markedFor: row[AGENT_MARK] || null,
    place: { ...beside(server, row), lender: { id: row.pane_id, pid: row.pane_pid, server: process } },
    screen: async () =>
      readScreen(await runIfUp(server, showScreen(row.pane_id)))?.screen ?? {
        lines: [],
        cursor: { column: 0, row: 0 },
      },
  }));
}

/** Where the agent goes while the pane is not free for it. */
function beside(server: Server, row: Row): TmuxPlace {
  const { pid: serverPid, start_time: serverStarted, session_id: session, window_id: window, pane_id: pane } = row;
  const names = { sessionName: row.session_name, windowIndex: row.window_index };
  return { ...server, placement: 'split', origin: { serverPid, serverStarted, session, window, pane, ...names } };
}
