import type { Server, Socket } from 'node:net';
import * as z from 'zod';
import { LIMITS } from '../../protocol/limits.js';
import { deferred } from '../../system/deferred.js';
import { excerpt } from '../../text/words.js';
import { readFrames, toFrame } from '../../transport/framing.js';
import { listen } from '../../transport/sockets.js';
import { tuiEvent, type TuiCommand, type TuiEvent } from './protocol.js';

const SHOWN_LENGTH = 60;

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
  hasCalled = false;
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
    this.hasCalled = true;
    this.#called.resolve();
    const reading = readFrames(
      socket,
      (frame) => this.#read(frame, socket),
      LIMITS.frameLength,
      (line) => this.#refuse(line),
    );
    socket.write(toFrame(this.listener.hello()));
    await reading.catch((error: unknown) => this.listener.onFault(error));
    socket.destroy();
    this.#sockets.delete(socket);
    if (this.#lead !== socket) return;
    this.#lead = undefined;
    this.listener.onLost();
  }

  #refuse(line: string): void {
    if (line.trim() === '') return;
    const advice = 'Write each event as one JSON object with a "type", and a newline after it.';
    this.listener.onFault(new Error(`This line is no event: ${excerpt(line, SHOWN_LENGTH)}. ${advice}`));
  }

  #read(frame: unknown, socket: Socket): void {
    const { data, error } = tuiEvent.safeParse(frame);
    if (error) {
      const type = z.object({ type: z.string() }).safeParse(frame).data?.type;
      if (type === undefined) return this.#refuse(JSON.stringify(frame));
      const faults = error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
      return this.listener.onFault(new Error(`${JSON.stringify(type)} is not valid. ${faults.join('; ')}`));
    }
    if (data.type === 'ready') this.#lead = socket;
    this.listener.onEvent(data);
  }
}
