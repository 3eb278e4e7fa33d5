// One pane, for a viewer on another machine, with no client on its server. A client with a terminal would show the
// whole window and take keys for itself, and those in control mode can crash a server as they come and go.
import type { Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import type { RunningPlace } from '../../protocol/place.js';
import type { HostFrame, Size, ViewerFrame } from '../../protocol/terminal.js';
import { deferred, within } from '../../system/deferred.js';
import type { Relay, Watcher } from '../backend.js';
import { splitUnfinished, withoutPassthrough, withoutQueries } from '../pty/sequences.js';
import { drawingOf, modesOf } from './drawing.js';
import { rawPasteFlags, reachPane, type Pane } from './pane.js';
import { isServerGone } from './server.js';
import { hasSize, resizeIfFree, takeSnapshot, type Snapshot } from './snapshot.js';
import { prepareTap } from './tap.js';
import { Typing } from './typing.js';

const MOST_UNSHOWN = 256 * 1024;
const REDRAW_MS = 30;
/** Nothing tells of a new size, or of output while the pane's pipe is someone else's. */
const LOOK_MS = { size: 1000, output: 200 };
const TAP_MS = 10_000;

export async function relay(running: RunningPlace, watcher: Watcher): Promise<Relay> {
  const { pane } = await reachPane(running, ['pane_id']);
  return new PaneRelay(running.home, pane, new Typing(pane, await rawPasteFlags(pane)), watcher);
}

class PaneRelay implements Relay {
  readonly ended: Promise<void>;
  readonly #failed = deferred<never>();
  #size: Size;
  /** Of several viewers, the last to come, resize or type gives the size. */
  #claimsSize = true;
  /** Ends our copy of the output, while there is one. */
  #tap?: AbortController;
  /** The viewer shows just what the pane does, so output is passed on. Otherwise the screen is drawn again. */
  #isLive = false;
  #drawn?: { modes: string; drawing: string };
  /** Set by anything that is worth a look at the pane. */
  #stirred = deferred();
  #isClosed = false;
  #unshown = 0;
  #shown = Promise.resolve();

  constructor(
    private readonly home: string,
    private readonly pane: Pane,
    private readonly typing: Typing,
    private readonly watcher: Watcher,
  ) {
    this.#size = watcher.size;
    this.ended = Promise.race([this.#follow(), this.#failed.promise]).finally(() => this.close());
  }

  send(frame: ViewerFrame): void {
    if (frame.type === 'size') {
      [this.#size, this.#isLive] = [frame.size, false];
      this.#drawn &&= { modes: '', drawing: '' };
    } else this.typing.type(frame.bytes).catch((error: unknown) => isServerGone(error) || this.#failed.reject(error));
    this.#claimsSize = true;
    if (!this.#isLive) this.#stirred.resolve();
  }

  close(): void {
    this.#isClosed = true;
    this.#tap?.abort();
    this.#stirred.resolve();
  }

  async #follow(): Promise<void> {
    while (!this.#isClosed && (await this.#look())) {
      await (this.#tap ? this.#stirred.promise : within(LOOK_MS.output, this.#stirred.promise));
      await Promise.all([this.#shown, delay(REDRAW_MS)]);
    }
    await this.#shown;
  }

  /** False once the pane has gone. */
  async #look(): Promise<boolean> {
    const { pane } = this;
    this.#stirred = deferred();
    const [size, claims, history] = [this.#size, this.#claimsSize, !this.#drawn];
    this.#claimsSize = false;
    let snapshot = await takeSnapshot(pane, { history });
    if (snapshot && claims && (await resizeIfFree(pane, snapshot, size)))
      snapshot = await takeSnapshot(pane, { history });
    if (!snapshot) return false;
    if (this.#isLive && hasSize(snapshot, size)) return true;
    this.#isLive = false;
    const needsTap = this.#tap ? hasSize(snapshot, size) : snapshot.facts.pane_pipe === '0';
    if (needsTap) return this.#drawAndTap(size, history);
    this.#draw(snapshot, size, false);
    return true;
  }

  /** In one command, so that the copy begins just where the snapshot ends. */
  async #drawAndTap(size: Size, history: boolean): Promise<boolean> {
    const [old, tap] = [this.#tap, (this.#tap = new AbortController())];
    old?.abort();
    if (this.#isClosed) return false;
    const { command, output } = await prepareTap(this.home, this.pane.id, tap.signal);
    const snapshot = await takeSnapshot(this.pane, { history, after: command });
    if (!snapshot) return false;
    this.#isLive = size === this.#size && hasSize(snapshot, size);
    this.#draw(snapshot, size, this.#isLive);
    const socket = await within(TAP_MS, output).catch(() => undefined);
    if (socket) this.#passOn(socket, snapshot.unfinished, tap);
    else this.#lose(tap);
    return true;
  }

  /** It is always read, since tmux keeps whatever is not. A viewer that falls behind skips to the screen. */
  #passOn(socket: Socket, unfinished: string, tap: AbortController): void {
    let sizeCheck: NodeJS.Timeout | undefined;
    socket.setEncoding('utf8').on('close', () => this.#lose(tap));
    socket.on('data', (output: string) => {
      if (this.#unshown > MOST_UNSHOWN) this.#isLive = false;
      const [whole, rest] = splitUnfinished(withoutPassthrough(unfinished + output));
      unfinished = rest;
      // tmux has answered the queries.
      if (this.#isLive) this.#show({ type: 'output', text: withoutQueries(whole) });
      if (!this.#isLive) this.#stirred.resolve();
      else sizeCheck ??= setTimeout(() => (sizeCheck = void this.#stirred.resolve()), LOOK_MS.size).unref();
    });
  }

  #lose(tap: AbortController): void {
    tap.abort();
    if (tap !== this.#tap) return;
    [this.#tap, this.#isLive] = [undefined, false];
    this.#stirred.resolve();
  }

  #draw(snapshot: Snapshot, size: Size, goesLive: boolean): void {
    const [modes, drawing] = [modesOf(snapshot), drawingOf(snapshot, size)];
    const history = snapshot.history.map((line) => `${line}\r\n`).join('');
    if (goesLive || modes !== this.#drawn?.modes) this.#show({ type: 'screen', history, text: modes + drawing });
    else if (drawing !== this.#drawn.drawing) this.#show({ type: 'output', text: drawing });
    // Live output may change any mode.
    this.#drawn = { modes: goesLive ? '' : modes, drawing };
  }

  #show(frame: Extract<HostFrame, { text: string }>): void {
    this.#unshown += frame.text.length;
    this.#shown = this.#shown.then(async () => {
      await this.watcher.show(frame);
      this.#unshown -= frame.text.length;
    });
  }
}
