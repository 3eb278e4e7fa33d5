import type { Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { runtimeSocket } from '../../install/home.js';
import { NexusError } from '../../protocol/errors.js';
import type { RunningPlace } from '../../protocol/place.js';
import { deferred } from '../../system/deferred.js';
import { readFrames, toFrame } from '../../transport/framing.js';
import { dial } from '../../transport/sockets.js';
import { HostFrame, viewerSocket, type Ending, type ViewerFrame } from './frames.js';
import { NEW_SCAN, releaseKeys, scanKeys, type Scanned } from './keys.js';
import { UserTerminal } from './user-terminal.js';

/** How long half a key waits for its other half before it counts as Esc. */
const ESCAPE_MS = 25;
const OPEN_MS = 10_000;
const REDIAL_MS = 20;
const SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGTSTP'] as const;

type Send = (frame: ViewerFrame) => void;

/** Shows an agent in this terminal until the user detaches or the agent ends, then says which it was. */
export async function attach(running: RunningPlace): Promise<void> {
  const { label } = running;
  const socket = await connect(running);
  const send: Send = (frame) => void socket.write(toFrame(frame));
  const farewell = deferred<string>();
  const comeBack = `Run "nexus attach ${label}" to`;
  const detach = (how = ''): void => farewell.resolve(`Detached from ${label}${how}. ${comeBack} return.`);
  const onSignal = (signal: string): void => detach(` on ${signal}`);
  for (const signal of SIGNALS) process.on(signal, onSignal);

  const terminal = new UserTerminal({
    onKeys: keyReader(send, detach),
    onResize: (size) => send({ type: 'size', size }),
    onLost: detach,
  });
  const ended = (ending?: Ending): void => farewell.resolve(`${label} ${describe(ending)}. ${comeBack} revive it.`);
  send({ type: 'size', size: terminal.size });
  void readFrames(socket, (json) => {
    const frame = HostFrame.safeParse(json).data;
    if (frame?.type === 'screen') terminal.redraw(frame.history, frame.text);
    if (frame?.type === 'output') terminal.show(frame.text);
    if (frame?.type === 'ended') ended(frame.ending);
  }).then(
    () => ended(),
    (fault: Error) => detach(` on a fault (${fault.message})`),
  );
  // Writes to a terminal block. Keys get their turn after each read, or a flood would keep Ctrl-] waiting.
  socket.on('data', () => {
    socket.pause();
    setImmediate(() => socket.resume());
  });

  terminal.release(await farewell.promise);
  socket.destroy();
  for (const signal of SIGNALS) process.off(signal, onSignal);
}

async function connect(running: RunningPlace): Promise<Socket> {
  const { home, runtimeId, label } = running;
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new NexusError(
      'not_possible',
      `Attaching to ${label} needs a terminal. Run this in one, or read along with "nexus log ${label} --follow".`,
    );
  }
  // A host that has just started takes a moment to open its terminal.
  for (let waited = 0; waited < OPEN_MS; waited += REDIAL_MS) {
    const socket = await dial(viewerSocket(running));
    if (socket) return socket;
    const host = await dial(runtimeSocket(home, runtimeId, 'host'));
    if (!host) throw new NexusError('not_possible', `${label} has just ended. Run "nexus show ${label}" to see why.`);
    host.destroy();
    await delay(REDIAL_MS);
  }
  throw new NexusError(
    'not_possible',
    `The host of ${label} opens no terminal. Replace it with "nexus restart ${label}".`,
  );
}

function keyReader(send: Send, detach: () => void): (bytes: string) => void {
  let scan = NEW_SCAN;
  let escapeTimer: NodeJS.Timeout | undefined;
  const follow = (scanned: Scanned): void => {
    scan = scanned.scan;
    if (scanned.bytes) send({ type: 'keys', bytes: scanned.bytes });
    if (scanned.detach) detach();
  };
  return (bytes) => {
    clearTimeout(escapeTimer);
    follow(scanKeys(scan, bytes));
    if (scan.tail) escapeTimer = setTimeout(() => follow(releaseKeys(scan)), ESCAPE_MS);
  };
}

function describe(ending: Ending | undefined): string {
  if (!ending) return 'has ended';
  if (ending.signal) return `was ended by ${ending.signal}`;
  return ending.code === 0 ? 'has exited' : `has exited with code ${ending.code}`;
}
