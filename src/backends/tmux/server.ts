import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { NexusError } from '../../protocol/errors.js';
import { within } from '../../system/deferred.js';
import { findProgram, type Environment } from '../../system/programs.js';
import { fieldFormat, readFields, toArgv, type TmuxCommand } from './syntax.js';

/** A tmux server, and the program that speaks to it: an older client cannot talk to a newer server. */
export interface Server {
  program: string;
  socket: string;
}

/** Where in tmux a shell runs. `target` is its pane, or its session for a popup, which is no pane. */
export interface Seat {
  socket: string;
  serverPid: string;
  target: string;
}

// Generous, since a server that has just started first runs the user's configuration and plugins.
export const ANSWER_MS = 30_000;
const NO_SERVER = /no server running|error connecting to .*No such file|server exited|lost server/;

export class TmuxError extends NexusError {
  constructor(
    { socket }: Server,
    readonly reason: string,
    /** What the commands printed all the same. */
    readonly printed = '',
  ) {
    super('not_possible', `tmux failed: ${reason}. Check the server with "tmux -S ${socket} list-sessions".`);
  }
}

export function seatOf(env: NodeJS.ProcessEnv): Seat | undefined {
  const [, socket, serverPid, session] = /^(.+),(\d+),(-?\d+)$/.exec(env.TMUX ?? '') ?? [];
  return socket && serverPid ? { socket, serverPid, target: env.TMUX_PANE || `$${session}:` } : undefined;
}

/** The socket that a plain `tmux` would use in this environment. */
export function socketOf(env: Environment): string {
  const directory = env.TMUX_TMPDIR && existsSync(env.TMUX_TMPDIR) ? env.TMUX_TMPDIR : '/tmp';
  return seatOf(env)?.socket ?? join(realpathSync(directory), `tmux-${process.getuid?.()}`, 'default');
}

/** Without the variables by which tmux would take a caller to be inside one of its panes. */
export function outsideTmux({ TMUX, TMUX_PANE, ...env }: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return env;
}

/** An upgrade may have moved tmux since its path was stored. */
export function programOf({ program }: Server, env: NodeJS.ProcessEnv = process.env): string {
  return existsSync(program) ? program : (findProgram('tmux', env as Environment) ?? program);
}

/** Runs the commands in order, and returns what they printed. A server that this starts inherits `env`. */
export async function runTmux(
  server: Server,
  commands: TmuxCommand[],
  env = outsideTmux(process.env),
  input?: Uint8Array,
): Promise<string> {
  const { execa } = await import('execa');
  // Without -u and a UTF-8 locale, tabs and non-ASCII characters are printed as "_".
  const args = ['-u', '-S', server.socket, ...toArgv(commands)];
  const options = { cwd: '/', env, extendEnv: false, stdin: input ?? 'ignore', reject: false } as const;
  const client = execa(programOf(server), args, options);
  // A frozen server holds on to the client's output, so execa's own timeout would never return.
  const result = await within(ANSWER_MS, client);
  if (!result) {
    client.kill('SIGKILL');
    throw new TmuxError(server, 'its server did not answer');
  }
  const { failed, stdout, stderr, originalMessage } = result;
  if (failed) throw new TmuxError(server, stderr || originalMessage || 'it gave no reason', stdout);
  return stdout;
}

export function isServerGone(error: unknown): boolean {
  return error instanceof TmuxError && NO_SERVER.test(error.reason);
}

/** For commands that have nothing to do once the server is gone. */
export async function runIfUp(server: Server, commands: TmuxCommand[], env?: NodeJS.ProcessEnv): Promise<string> {
  try {
    return await runTmux(server, commands, env);
  } catch (error) {
    if (isServerGone(error)) return '';
    throw error;
  }
}

/** The named variables for each line of a listing such as `list-sessions`. Empty when no server runs. */
export async function list<const Name extends string>(
  server: Server,
  listing: TmuxCommand,
  names: Name[],
): Promise<Record<Name, string>[]> {
  const lines = (await runIfUp(server, [[...listing, '-F', fieldFormat(names)]])).split('\n');
  return lines.filter(Boolean).map((line) => readFields(names, line));
}
