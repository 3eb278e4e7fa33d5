// A copy of all that a pane's program writes, through `pipe-pane`. A pane has room for one.
import type { Socket } from 'node:net';
import { shellWord } from '../../system/shell-word.js';
import { awaitConnection } from '../../transport/meeting.js';
import { literal, type TmuxCommand } from './syntax.js';

/** It ends with either side, so a daemon that is killed leaves nothing behind. */
const COPY = `process.stdin.pipe(net.connect(process.argv[1]).on('close', () => process.exit()).on('error', () => {}).resume())`;

/** `command` starts the copy, in place of any other. The signal ends it, or the wait for it. */
export async function prepareTap(
  home: string,
  pane: string,
  signal: AbortSignal,
): Promise<{ command: TmuxCommand; output: Promise<Socket> }> {
  const { path, socket } = await awaitConnection(home, signal);
  const copy = [process.execPath, '-e', COPY, path].map(shellWord).join(' ');
  // tmux reads it for strftime, and for formats.
  const script = literal(`cd /; unset NODE_OPTIONS NODE_EXTRA_CA_CERTS; exec ${copy}`).replaceAll('%', '%%');
  const output = socket.then((open) => {
    signal.addEventListener('abort', () => open.destroy());
    return open.on('error', () => open.destroy());
  });
  void Promise.allSettled([output]);
  // It writes nothing, but only with -I does tmux notice that it has ended.
  return { command: ['pipe-pane', '-IO', '-t', pane, script], output };
}
