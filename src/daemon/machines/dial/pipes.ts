// The two ways to run the command: as the daemon's child, or at a person's terminal.
import type { Readable } from 'node:stream';
import type { ForegroundRun } from '../../../protocol/machine.js';
import { deferred } from '../../../system/deferred.js';
import { signal } from '../../../system/processes.js';
import type { Environment } from '../../../system/programs.js';
import { awaitConnection } from '../../../transport/meeting.js';
import type { Carrier } from '../carrier.js';
import type { Invocation } from './command.js';

const GRACE_MS = 2000;

export interface Pipe extends Carrier {
  stderr: Readable;
  /** Something that it started may keep its streams open after this. */
  exited: Promise<void>;
}

export async function runUnattended({ command, cwd }: Invocation, env: Environment): Promise<Pipe> {
  const [program = '', ...args] = command;
  const { execa } = await import('execa');
  // In a session of its own it has no terminal to ask at, and nor has the ssh of a jump host.
  const child = execa(program, args, {
    env: { ...env, SSH_ASKPASS_REQUIRE: 'never' },
    extendEnv: false,
    cwd,
    detached: true,
    buffer: false,
    reject: false,
  });
  const { pid, stdin, stdout, stderr } = child;
  if (pid === undefined) throw (await child).cause;
  const exited = deferred();
  let isRunning = true;
  child.once('exit', () => {
    isRunning = false;
    exited.resolve();
  });
  const stop = (how: NodeJS.Signals): void => void (isRunning && signal(-pid, how));
  const end = (): void => {
    for (const stream of [stdin, stdout, stderr]) stream.destroy();
    stop('SIGTERM');
    setTimeout(stop, GRACE_MS, 'SIGKILL').unref();
  };
  return { input: stdout, output: stdin, stderr, exited: exited.promise, end };
}

/** The client runs it on sockets of the daemon, so it needs that client no longer once it has started. */
export async function runAttended(
  invocation: Invocation,
  home: string,
  ask: (item: { run: ForegroundRun }) => void,
  abort: AbortSignal,
): Promise<Pipe> {
  const [pipe, errors] = await Promise.all([awaitConnection(home, abort), awaitConnection(home, abort)]);
  ask({ run: { ...invocation, pipe: pipe.path, stderr: errors.path } });
  const [socket, stderr] = await Promise.all([pipe.socket, errors.socket]);
  const exited = deferred();
  socket.once('close', () => exited.resolve());
  const end = (): void => {
    socket.destroy();
    stderr.destroy();
  };
  return { input: socket, output: socket, stderr, exited: exited.promise, end };
}
