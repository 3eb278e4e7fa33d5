// The ways to open a pane whose process is a host, or the view of one on another machine.
import type { HostRequest } from '../backend.js';
import { impersonal } from '../../system/environment.js';
import type { StoredPane } from './place.js';
import { runTmux, TmuxError, type Server } from './server.js';
import { literal, type TmuxCommand } from './syntax.js';
import { ifUnused, type Unused } from './unused.js';

/** A pane that was just opened. */
export interface Opened extends Required<Omit<StoredPane, 'server' | 'isLent'>> {
  serverPid: string;
}

const REPORT = 'opened #{pane_id} #{pane_pid} #{pid} #{window_index} #{pane_index} #{session_name}';
const REPORTED = /^opened (%\d+) (\d+) (\d+) (\d+) (\d+) (.*)$/m;

export function open(request: HostRequest, server: Server, commands: TmuxCommand[]): Promise<Opened | undefined> {
  // Both a new server and a new session take variables from the client.
  return openPane(server, commands, impersonal(request.env));
}

/** Undefined if the commands chose to open nothing. */
export async function openPane(
  server: Server,
  commands: TmuxCommand[],
  env?: NodeJS.ProcessEnv,
): Promise<Opened | undefined> {
  const printed = await runTmux(server, commands, env).catch((error: unknown) => {
    // A hook of the user's that fails makes the client fail, though the pane is there.
    if (error instanceof TmuxError && REPORTED.test(error.printed)) return error.printed;
    throw error;
  });
  const [, id, pid = '', serverPid = '', window = '', pane = '', session = ''] = REPORTED.exec(printed) ?? [];
  return id ? { socket: server.socket, id, pid, serverPid, position: { session, window, pane } } : undefined;
}

/** Completes `new-session`, `new-window` or `split-window`. */
export function withHost(request: Pick<HostRequest, 'command' | 'cwd'>, command: TmuxCommand): TmuxCommand {
  return [...command, '-d', '-P', '-F', REPORT, ...hostArguments(request)];
}

export function newWindow(request: HostRequest, session: string, index = ''): TmuxCommand {
  return withHost(request, ['new-window', '-t', `${session}:${index}`, '-n', request.label]);
}

/** Puts the host in place of an unused shell, which keeps the layout around it. */
export function takeOver(request: HostRequest, shell: Unused): TmuxCommand {
  return ifUnused(shell, respawn(request, shell.pane.pane_id));
}

export function respawn(request: HostRequest, pane: string): TmuxCommand[] {
  return [
    ['respawn-pane', '-k', '-t', pane, ...hostArguments(request)],
    ['display-message', '-p', '-t', pane, REPORT],
  ];
}

/** Given several words, tmux runs no shell of the user's. */
export function hostArguments({ command, cwd }: Pick<HostRequest, 'command' | 'cwd'>): string[] {
  return ['-c', literal(cwd), '--', ...hostCommand(command)];
}

export function hostCommand(command: HostRequest['command']): string[] {
  // A pane has the server's environment, in which these would slow the host down or load code into it.
  const portable = process.env.NEXUS_PORTABLE ? 'export NEXUS_PORTABLE=1' : 'unset NEXUS_PORTABLE';
  const script = `unset NODE_OPTIONS NODE_EXTRA_CA_CERTS; ${portable}; exec "$0" "$@"`;
  return ['/bin/sh', '-c', script, ...command];
}
