import type { Nexus } from '../../client/nexus.js';
import type { Agent } from '../../protocol/agent.js';
import type { Attachable } from '../../protocol/daemon-api.js';
import { messageOf } from '../../protocol/errors.js';
import type { NexusEvent } from '../../protocol/events.js';
import type { Message } from '../../protocol/message.js';
import { labelOf, NEXUS } from '../../protocol/names.js';
import { isOutOfHand } from '../../protocol/standing.js';
import type { Paint } from '../../text/paint.js';
import { deviceLine } from '../web.js';
import { frameOf } from './frame.js';
import type { Key } from './keyboard.js';
import { press, type Action, type Seen } from './keys.js';
import { timeInState } from './list.js';
import { machinesAfter } from './machines.js';
import { NOTES_KEPT, withNote } from './notes.js';
import { perform, progressOf, underWay } from './requests.js';
import { rosterAfter } from './roster.js';
import { Screen } from './screen.js';
import { initialState, selectedAgent, withAgents, type Notice, type State } from './state.js';
import { withRow } from './tail.js';
import { timeInStage } from './tasks/list.js';
import { fetchChanges, performOnTask, taskUnderWay } from './tasks/requests.js';
import { hasOpenTasks, wantedChanges, withChanges, withTasks } from './tasks/state.js';

const CLOCK_MS = 1000;
/** Events that come within this time share a frame. */
const FRAME_MS = 40;
const RECENT_TURNS = 10;
/** Running down the list reads nobody's record. */
const READ_MS = 2000;

export interface DashboardOptions {
  nexus: Nexus;
  paint: Paint;
  picker: boolean;
  project?: string;
  /** Has the terminal to itself until it returns. */
  attachTo(place: Attachable): Promise<void>;
  /** The same for an agent of another machine. */
  attachToFar(agent: Agent): Promise<void>;
  /** Keeps the command's notes off standard error, until the returned function is called. */
  divertNotes(show: (text: string) => void): () => void;
}

/** Joins the daemon's events and the user's keys to the pure parts, and draws what comes of them. */
export class Dashboard {
  readonly #closing = new AbortController();
  #state: State;
  /** Absent while an attach has the terminal. */
  #screen?: Screen;
  #seen?: Seen;
  #nextFrame?: NodeJS.Timeout;
  /** Ends the stream of the selected agent's record. */
  #watching?: AbortController;
  /** The screen opens once each of these has been heard from. */
  readonly #awaited = new Set<'events' | 'board'>(['events', 'board']);
  #restoreNotes?: () => void;
  #isFetchingDiff = false;
  #frameMs = FRAME_MS;
  #times = '';
  #latestMessage?: Message;
  /** The agent that the user last moved to, and when. */
  #chosen?: { sessionId?: string; at: number };

  constructor(private readonly options: DashboardOptions) {
    this.#state = initialState(options.picker, options.project);
  }

  /** Resolves when the user has left. */
  async run(): Promise<void> {
    const clock = setInterval(() => this.#tick(), CLOCK_MS);
    try {
      await Promise.all([this.#followEvents(), this.#followBoard(), this.#followNotes()]);
    } finally {
      clearInterval(clock);
      this.#closing.abort();
      this.#watching?.abort();
      this.#closeScreen();
      this.#restoreNotes?.();
    }
  }

  async #followEvents(): Promise<void> {
    for await (const event of this.options.nexus.events({ signal: this.#closing.signal })) {
      this.#onEvent(event);
      // A roster comes first, and again after a gap in the events.
      if (event.type === 'roster') this.#update({ machines: await this.options.nexus.calls.call('machines', {}) });
      this.#heardFrom('events');
    }
  }

  async #followBoard(): Promise<void> {
    if (this.options.picker) return this.#heardFrom('board');
    for await (const board of this.options.nexus.board({ follow: true, signal: this.#closing.signal })) {
      this.#update(withTasks(this.#state, board));
      this.#heardFrom('board');
    }
  }

  /** They are not kept by project. */
  async #followNotes(): Promise<void> {
    const { nexus, picker, project } = this.options;
    if (picker || project !== undefined) return;
    for await (const message of nexus.inbox({ follow: true, limit: NOTES_KEPT, signal: this.#closing.signal }))
      this.#update(withNote(this.#state, message));
  }

  #heardFrom(source: 'events' | 'board'): void {
    if (!this.#awaited.delete(source) || this.#awaited.size > 0) return;
    const { board, agents } = this.#state;
    if (hasOpenTasks(board) || (agents.length === 0 && board.tasks.length > 0)) this.#update({ view: 'tasks' });
    this.#restoreNotes = this.options.divertNotes((text) => this.#update({ notice: { text } }));
    this.#openScreen();
  }

  #onEvent(event: NexusEvent): void {
    if (event.type === 'message') {
      this.#latestMessage = event.message;
      if (event.message.id === this.#state.notice?.messageId) this.#update({ notice: progressOf(event.message) });
    } else if (event.type === 'alert') {
      // The list shows the other kinds.
      if (!['waiting', 'limited', 'done'].includes(event.kind))
        this.#tell(event.agent, { text: event.text, failed: event.kind === 'fault' }, event.task);
    } else if (event.type === 'action') this.#tell(event.agent, { text: `${event.agent}: ${event.text}` });
    else if (event.type === 'device_paired' || event.type === 'device_revoked')
      this.#tell(NEXUS, { text: deviceLine(event.device, event.type === 'device_paired' ? 'paired' : 'revoked') });
    else if (event.type === 'machine' || event.type === 'machine_removed')
      this.#update({ machines: machinesAfter(this.#state.machines, event) });
    else if (event.type !== 'task') this.#update(withAgents(this.#state, rosterAfter(this.#state.agents, event)));
  }

  /** Of another project's agents and tasks it says nothing. */
  #tell(label: string, notice: Notice, task?: string): void {
    const { project, agents, board } = this.#state;
    const isOurs = task
      ? board.tasks.some(({ id }) => id === task)
      : label === NEXUS || agents.some((agent) => labelOf(agent) === label);
    if (project === undefined || isOurs) this.#update({ notice });
  }

  async #followRecord(sessionId: string, signal: AbortSignal): Promise<void> {
    for await (const row of this.options.nexus.log(sessionId, {
      follow: true,
      peek: true,
      turns: RECENT_TURNS,
      signal,
    })) {
      if (!signal.aborted) this.#update({ record: withRow(this.#state.record, row) });
    }
  }

  #onKey(key: Key): void {
    if (!this.#seen) return;
    const { state, action } = press(this.#state, key, this.#seen);
    // A key does not wait for the next frame, but keys that came together share one.
    clearTimeout(this.#nextFrame);
    this.#nextFrame = setTimeout(() => this.#draw());
    if (state.view !== this.#state.view) this.#chosen = undefined;
    if (state.selected !== this.#state.selected) this.#moveOn(state.selected);
    this.#update(state);
    if (action) void this.#act(action);
  }

  /** A user who went to an agent, stayed and then moves on has read its record. */
  #moveOn(sessionId: string | undefined): void {
    const [agent, chosen] = [selectedAgent(this.#state), this.#chosen];
    this.#chosen = { sessionId, at: Date.now() };
    if (!agent?.lastTurn || agent.lastTurn.seen || !agent.reachable || chosen?.sessionId !== agent.sessionId) return;
    if (Date.now() - Math.max(chosen.at, Date.parse(agent.lastTurn.at)) < READ_MS) return;
    this.options.nexus.markSeen(agent.sessionId, agent.lastTurn.turn).catch((error: unknown) => this.#fail(error));
  }

  async #act(action: Action): Promise<void> {
    if (action.type === 'quit') return this.#closing.abort();
    this.#update({ notice: action.type === 'task' ? taskUnderWay(action.request) : underWay(action) });
    try {
      if (action.type === 'attach') return await this.#attach(action.agent);
      const { nexus } = this.options;
      const notice = await (action.type === 'task'
        ? performOnTask(nexus, action.request, this.#closing.signal)
        : perform(nexus, action));
      // Events come on a connection of their own, and may overtake the answer.
      const latest = this.#latestMessage;
      this.#update({ notice: latest && latest.id === notice.messageId ? progressOf(latest) : notice });
    } catch (error) {
      // What was typed for it goes back on the line.
      const line = action.type === 'send' ? action.message : 'line' in action && action.line;
      if (line && this.#state.mode.kind === 'list') this.#update({ mode: line });
      this.#fail(error);
    }
  }

  async #attach(agent: Agent): Promise<void> {
    const { nexus, picker } = this.options;
    const place = agent.machine ? undefined : await nexus.calls.call('locate', { agent: agent.sessionId });
    if (!this.#screen) return;
    this.#closeScreen();
    try {
      await (place ? this.options.attachTo(place) : this.options.attachToFar(agent));
      if (picker) this.#closing.abort();
      this.#update({ notice: undefined });
    } finally {
      this.#openScreen();
    }
  }

  #fail(error: unknown): void {
    this.#update({ notice: { text: messageOf(error), failed: true } });
  }

  #update(change: Partial<State>): void {
    const { selected } = this.#state;
    this.#state = { ...this.#state, ...change };
    if (this.#state.selected !== selected) this.#watching = void this.#watching?.abort();
    this.#nextFrame ??= setTimeout(() => this.#draw(), this.#frameMs);
  }

  #tick(): void {
    const [{ view, agents, board, machines }, now] = [this.#state, Date.now()];
    const times = String(
      view === 'tasks'
        ? board.tasks.map((task) => timeInStage(task, now))
        : agents.map((agent) => timeInState(agent, now)),
    );
    if (times !== this.#times || machines.some(({ state }) => state !== 'up')) this.#draw();
    this.#times = times;
  }

  #draw(): void {
    this.#nextFrame = void clearTimeout(this.#nextFrame);
    if (!this.#screen) return;
    if (this.#state.view === 'agents') this.#watch();
    else void this.#fetchDiff();
    const began = performance.now();
    const frame = frameOf(this.#state, this.#screen.size, Date.now(), this.options.paint);
    this.#screen.draw(frame);
    this.#seen = frame.seen;
    // However fast an agent writes, drawing takes only a quarter of the time.
    this.#frameMs = Math.max(FRAME_MS, 3 * (performance.now() - began));
  }

  /** Done with each frame, so that running down the list does not open every record on the way. */
  #watch(): void {
    const agent = selectedAgent(this.#state);
    if (this.#watching || !agent || isOutOfHand(agent)) return;
    this.#watching = new AbortController();
    this.#followRecord(agent.sessionId, this.#watching.signal).catch((error: unknown) => this.#fail(error));
  }

  /** One at a time, so that running down the list skips the tasks on the way. The next frame asks again. */
  async #fetchDiff(): Promise<void> {
    const wanted = wantedChanges(this.#state);
    if (this.#isFetchingDiff || !wanted) return;
    this.#isFetchingDiff = true;
    const changes = await fetchChanges(this.options.nexus, wanted);
    this.#isFetchingDiff = false;
    this.#update(withChanges(this.#state, changes));
  }

  #openScreen(): void {
    if (this.#closing.signal.aborted) return;
    this.#screen = new Screen({ onKey: (key) => this.#onKey(key), onBlank: () => this.#draw() });
    this.#draw();
  }

  #closeScreen(): void {
    this.#screen = void this.#screen?.close();
  }
}
