import type { Server, Socket } from 'node:net';
import * as z from 'zod';
import { deferred } from '../../system/deferred.js';
import { readFrames, toFrame } from '../../transport/framing.js';
import { listen } from '../../transport/sockets.js';
import { tuiEvent, type TuiCommand, type TuiEvent } from './protocol.js';

interface Listener {
  hello(): TuiCommand;
  onEvent(event: TuiEvent): void;
  onFault(error: unknown): void;
  /** The one that took commands has hung up. */
  onLost(): void;
}

/** The socket of one TUI. Anything may call and tell events, such as a hook; commands go to the last that said `ready`. */
export class Speakers {
  readonly #called = deferred();
  /** Resolves at the first call. */
  readonly called = this.#called.promise;
  readonly #sockets = new Set<Socket>();
  #server?: Server;
  #lead?: Socket;

  constructor(private readonly listener: Listener) {}

  async listen(path: string): Promise<void> {
    this.#server = await listen(path, (socket) => void this.#serve(socket));
  }

  /** False if nobody is there to take it. */
  tell(command: TuiCommand): boolean {
    this.#lead?.write(toFrame(command));
    return this.#lead !== undefined;
  }

  close(): void {
    this.#lead = undefined;
    this.#server?.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  async #serve(socket: Socket): Promise<void> {
    this.#sockets.add(socket);
    this.#called.resolve();
    const reading = readFrames(socket, (frame) => this.#read(frame, socket));
    socket.write(toFrame(this.listener.hello()));
    await reading.catch((error: unknown) => this.listener.onFault(error));
    socket.destroy();
    this.#sockets.delete(socket);
    if (this.#lead !== socket) return;
    this.#lead = undefined;
    this.listener.onLost();
  }

  #read(frame: unknown, socket: Socket): void {
    const { data, error } = tuiEvent.safeParse(frame);
    if (error) {
      const type = z.object({ type: z.string() }).safeParse(frame).data?.type;
      const faults = error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
      return this.listener.onFault(new Error(`${JSON.stringify(type ?? null)} is not valid. ${faults.join('; ')}`));
    }
    if (data.type === 'ready') this.#lead = socket;
    this.listener.onEvent(data);
  }
}
