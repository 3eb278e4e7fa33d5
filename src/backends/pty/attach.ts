import type { RunningPlace } from '../../protocol/place.js';
import { HostFrame, type ViewerFrame } from '../../protocol/terminal.js';
import { deferred } from '../../system/deferred.js';
import { readFrames, toFrame } from '../../transport/framing.js';
import { checkTerminal, detached, hasEnded, lendTerminal } from './loan.js';
import { dialTerminal } from './viewer-socket.js';

/** Shows an agent in this terminal until the user detaches or the agent ends, then says which it was. */
export async function attach(running: RunningPlace): Promise<void> {
  const { label } = running;
  checkTerminal(label);
  const socket = await dialTerminal(running);
  const send = (frame: ViewerFrame): void => void socket.write(toFrame(frame));
  const farewell = deferred<string>();
  const { terminal, release } = lendTerminal(label, send, farewell.resolve);
  send({ type: 'size', size: terminal.size });
  void readFrames(socket, (json) => {
    const frame = HostFrame.safeParse(json).data;
    if (frame?.type === 'screen') terminal.redraw(frame.history, frame.text);
    if (frame?.type === 'output') terminal.show(frame.text);
    if (frame?.type === 'ended') farewell.resolve(hasEnded(label, frame.ending));
  }).then(
    () => farewell.resolve(hasEnded(label)),
    (fault: Error) => farewell.resolve(detached(label, ` on a fault (${fault.message})`)),
  );
  // Writes to a terminal block. Keys get their turn after each read, or a flood would keep Ctrl-] waiting.
  socket.on('data', () => {
    socket.pause();
    setImmediate(() => socket.resume());
  });

  release(await farewell.promise);
  socket.destroy();
}
