import type { Socket } from 'node:net';
import { NexusError } from '../protocol/errors.js';
import type { Peer } from '../transport/rpc.js';

const TICK_MS = 1000;
/** In ticks, so that time in which this process itself did not run counts for nothing. */
const PING_AFTER = 1;
const SUSPECT_AFTER = 3;
const GIVE_UP_AFTER = 30;

/** The daemon lives, and does not answer. */
export class SilentDaemon extends NexusError {
  constructor(readonly why: string) {
    super('daemon_unreachable', `${why} Replace it with "nexus daemon restart"; running turns go on.`);
  }
}

interface Watched {
  home: string;
  socket: Socket;
  peer: Peer;
  onNotice?: (text: string) => void;
}

/**
 * Waits for an answer for as long as the daemon shows signs of life. A request may rightly take hours, so a quiet
 * daemon is pinged. One that is frozen is given up at once, and one that may only be slow gets half a minute.
 */
export function whileAlive<T>({ home, socket, peer, onNotice }: Watched, answer: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    let [silent, heard] = [0, socket.bytesRead];
    const judge = async (): Promise<void> => {
      const { findDaemonProcess } = await import('../store/daemon-process.js');
      const { isStopped } = await import('../system/processes.js');
      const daemon = findDaemonProcess(home);
      const name = `The daemon${daemon ? ` (process ${daemon.pid})` : ''}`;
      if (daemon && isStopped(daemon)) throw new SilentDaemon(`${name} is frozen, and does not answer.`);
      if (silent >= GIVE_UP_AFTER) throw new SilentDaemon(`${name} has not answered for ${GIVE_UP_AFTER} s.`);
      if (silent === SUSPECT_AFTER) onNotice?.(`${name} does not answer. Waiting for up to ${GIVE_UP_AFTER} s.`);
    };
    const timer = setInterval(() => {
      silent = socket.bytesRead === heard && !socket.isPaused() ? silent + 1 : 0;
      heard = socket.bytesRead;
      // Any answer will do, a refusal included.
      if (silent === PING_AFTER) void Promise.allSettled([peer.request('ping', {})]);
      if (silent >= SUSPECT_AFTER) judge().catch(giveUp);
    }, TICK_MS).unref();
    const giveUp = (error: Error): void => {
      reject(error);
      socket.destroy();
    };
    void answer.then(resolve, reject).finally(() => clearInterval(timer));
  });
}
