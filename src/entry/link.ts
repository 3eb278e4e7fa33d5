// The far end of a link. It reaches this user's daemon as any client does, then only carries bytes.
import { writeSync } from 'node:fs';
import { Socket } from 'node:net';
import { Calls } from '../client/calls.js';
import { connectIfRunning } from '../client/connection.js';
import { afterLogin } from '../daemon/environment/far-login.js';
import { distPath } from '../install/build.js';
import { defaultHome } from '../install/home.js';
import { isUnknownMethod, NexusError, toNexusError } from '../protocol/errors.js';
import { impersonal } from '../system/environment.js';
import { logoutKills } from '../system/logind.js';
import type { Environment } from '../system/programs.js';
import { answerLine } from '../transport/link-marker.js';
import { dial } from '../transport/sockets.js';

/** Longer than the daemon waits for a heartbeat. */
const STUCK_MS = 30_000;
const KILLED_AT_LOGOUT =
  'systemd ends what a login has started when that is over, so agents would end with the link. Run "loginctl enable-linger" and "nexus daemon install" there.';

export function main(nonce: string, knownHome?: string): void {
  link(nonce, knownHome).catch((error: unknown) => {
    const { code, message } = toNexusError(error);
    const fault = code === 'disk' ? 'far_disk' : 'far_daemon';
    writeSync(1, isUnknownMethod(error) ? answerLine(nonce, 'too_old', 'daemon') : answerLine(nonce, fault, message));
    process.exit(1);
  });
}

async function link(nonce: string, knownHome: string | undefined): Promise<void> {
  const env = await environmentFor(knownHome);
  const home = defaultHome(env);
  const notes = (await logoutKills(env)) ? [KILLED_AT_LOGOUT] : [];
  const { socket } = await new Calls({ home, env }).call('acceptLink', {});
  const daemon = await dial(socket);
  if (!daemon) throw new NexusError('disconnected', 'The daemon ended as the link was made.');
  splice(
    daemon,
    answerLine(nonce, 'up', JSON.stringify({ node: process.execPath, nexus: distPath('..'), home, notes })),
  );
}

/** Enough to find the daemon or start it. Start-up files can be slow, so a daemon that runs already spares them. */
async function environmentFor(knownHome: string | undefined): Promise<Environment> {
  const given = process.env as Environment;
  if (knownHome) {
    const env = { ...given, NEXUS_HOME: knownHome };
    const running = await connectIfRunning({ home: knownHome, env }, { supersede: true });
    running?.socket.destroy();
    if (running) return env;
  }
  return { ...given, ...impersonal(await afterLogin(given)) };
}

function splice(daemon: Socket, firstLine: string): void {
  // A write to process.stdout would block this process for as long as the network is silent.
  const output = new Socket({ fd: 1, readable: false });
  const exit = (): never => process.exit(0);
  for (const stream of [daemon, output, process.stdin]) stream.on('error', exit);
  output.write(firstLine);
  process.stdin.pipe(daemon).pipe(output).on('finish', exit);
  // While the output is full, the daemon's hang-up would go unread.
  let stuck: NodeJS.Timeout | undefined;
  daemon.on('pause', () => (stuck ??= setTimeout(exit, STUCK_MS)));
  daemon.on('resume', () => (stuck = void clearTimeout(stuck)));
}
