import type { RunningPlace } from '../../protocol/place.js';
import { HostFrame, type ViewerFrame } from '../../protocol/terminal.js';
import { readFrames, toFrame } from '../../transport/framing.js';
import type { Relay, Watcher } from '../backend.js';
import { dialTerminal } from './viewer-socket.js';

/** Joins the host's viewers on behalf of someone elsewhere. The host redraws for one that has fallen behind. */
export async function relay(running: RunningPlace, { size, show }: Watcher): Promise<Relay> {
  const socket = await dialTerminal(running);
  const send = (frame: ViewerFrame): void => void socket.write(toFrame(frame));
  let shown = Promise.resolve();
  const ended = readFrames(socket, (json) => {
    const frame = HostFrame.safeParse(json).data;
    if (!frame) return;
    socket.pause();
    const latest = (shown = shown.then(() => show(frame)));
    void latest.then(() => latest === shown && socket.resume());
  });
  send({ type: 'size', size });
  return { send, ended: ended.then(() => shown), close: () => void socket.destroy() };
}
