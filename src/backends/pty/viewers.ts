import { once } from 'node:events';
import type { Socket } from 'node:net';
import { within } from '../../system/deferred.js';
import { readFrames, toFrame } from '../../transport/framing.js';
import { ViewerFrame, type Ending, type HostFrame, type Size } from '../../protocol/terminal.js';
import type { Screen } from './screen.js';
import { withoutQueries } from './sequences.js';

const MOST_UNSENT = 256 * 1024;
const FAREWELL_MS = 1000;

interface Viewer {
  socket: Socket;
  size: Size;
  /** It fell behind, and gets nothing until it has read what was sent. */
  stalled: boolean;
}

export interface Controls {
  type(bytes: string): void;
  resize(size: Size): void;
  /** Someone has come or typed, or the last of them has gone. */
  viewed(stays: boolean): void;
}

/** The terminals that are attached to one agent. The agent never waits for any of them. */
export class Viewers {
  readonly #sockets = new Set<Socket>();
  /** Those that have told their size, oldest first. */
  readonly #viewers = new Map<Socket, Viewer>();

  constructor(
    private readonly screen: Screen,
    private readonly controls: Controls,
  ) {}

  get any(): boolean {
    return this.#sockets.size > 0;
  }

  admit(socket: Socket): void {
    this.#sockets.add(socket);
    socket.on('drain', () => this.#catchUp(socket)).on('close', () => this.#leave(socket));
    readFrames(socket, (json) => {
      const frame = ViewerFrame.safeParse(json).data;
      if (frame?.type === 'keys') this.controls.type(frame.bytes);
      if (frame?.type === 'size' && socket.writable) this.#measure(socket, frame.size);
      if (this.#viewers.has(socket)) this.controls.viewed(true);
    }).catch(() => socket.destroy());
  }

  /** Passes output on, and says whether anyone got it. Only the newest viewer is asked the queries in it. */
  show(output: string): boolean {
    const viewers = [...this.#viewers.values()];
    for (const viewer of viewers) viewer.stalled ||= viewer.socket.writableLength > MOST_UNSENT;
    const reading = viewers.filter(({ stalled }) => !stalled);
    for (const viewer of reading) {
      send(viewer, { type: 'output', text: viewer === reading.at(-1) ? output : withoutQueries(output) });
    }
    return reading.length > 0;
  }

  async dismiss(ending: Ending | undefined): Promise<void> {
    const viewers = [...this.#viewers.values()];
    this.#viewers.clear();
    for (const viewer of viewers) {
      if (viewer.stalled) this.#redraw(viewer);
      if (ending) send(viewer, { type: 'ended', ending });
    }
    await within(FAREWELL_MS, Promise.allSettled(viewers.map(({ socket }) => once(socket.end(), 'finish'))));
    for (const socket of this.#sockets) socket.destroy();
  }

  #measure(socket: Socket, size: Size): void {
    const known = this.#viewers.get(socket);
    const viewer = known ?? { socket, size, stalled: false };
    viewer.size = size;
    this.#viewers.set(socket, viewer);
    this.#fit(viewer);
    if (!known) this.#redraw(viewer, this.screen.history());
    // A terminal of the agent's own size has rearranged its text as the screen did.
    else if (!viewer.stalled && !sameSize(size, this.screen.size)) this.#redraw(viewer);
  }

  #leave(socket: Socket): void {
    this.#sockets.delete(socket);
    if (!this.#viewers.delete(socket)) return;
    if (this.#viewers.size > 0) this.#fit();
    else this.controls.viewed(false);
  }

  #catchUp(socket: Socket): void {
    const viewer = this.#viewers.get(socket);
    if (viewer?.stalled) this.#redraw(viewer);
  }

  /** Gives the agent the largest size that fits every viewer, and redraws those that did not cause the change. */
  #fit(cause?: Viewer): void {
    const viewers = [...this.#viewers.values()];
    const least = (side: keyof Size): number => Math.min(...viewers.map(({ size }) => size[side]));
    const size = { columns: least('columns'), rows: least('rows') };
    if (sameSize(size, this.screen.size)) return;
    this.screen.resize(size);
    this.controls.resize(size);
    for (const viewer of viewers) if (viewer !== cause && !viewer.stalled) this.#redraw(viewer);
  }

  #redraw(viewer: Viewer, history = ''): void {
    viewer.stalled = false;
    send(viewer, { type: 'screen', history, text: this.screen.drawing() });
  }
}

function send({ socket }: Viewer, frame: HostFrame): void {
  socket.write(toFrame(frame));
}

function sameSize(one: Size, other: Size): boolean {
  return one.columns === other.columns && one.rows === other.rows;
}
