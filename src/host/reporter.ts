import type { Socket } from 'node:net';
import { makePrivateDirectory } from '../install/home.js';
import type { Handover, HostStatus, Note, Report } from '../protocol/host-api.js';
import { LIMITS } from '../protocol/limits.js';
import type { Row } from '../protocol/row.js';
import { NotesWriter, runtimeDirectory } from '../store/notes.js';
import type { Peer } from '../transport/rpc.js';
import type { Runtime } from './context.js';
import type { Tracker } from './tracker.js';

const RETRY_DISK_MS = 2000;

type Snapshot = () => { status: Omit<HostStatus, 'since'> } & Pick<Note, 'children' | 'survivors' | 'ending'>;

/** Passes a host's changes on, once a tick: to its record and notes first, then to the daemon if one is linked. */
export class Reporter {
  /** Whether the daemon wants live rows. */
  watched = false;
  readonly #notes: NotesWriter;
  #link?: { peer: Peer; socket: Socket };
  #scheduled?: NodeJS.Immediate;
  #retry?: NodeJS.Timeout;
  #rows: Row[] = [];
  #entered = { state: 'starting', since: new Date().toISOString() };
  #started = false;
  /** What was last noted and last sent, as JSON, so that nothing goes out twice. */
  #noted = '';
  #sent = '';

  constructor(
    { home, id, spec }: Runtime,
    private readonly tracker: Tracker,
    private readonly snapshot: Snapshot,
  ) {
    const directory = makePrivateDirectory(runtimeDirectory(home, spec.sessionId, id));
    this.#notes = new NotesWriter(directory, () => ({ ...this.#standing(), handovers: tracker.ledger.all }));
  }

  /** Takes a new daemon's link and returns all that it has to know. What the old link still held must not be acted on. */
  link(peer: Peer, socket: Socket): Report {
    this.#link?.peer.end();
    this.#link?.socket.destroy();
    this.flush();
    this.#link = { peer, socket };
    this.watched = false;
    return { status: this.#status(), facts: this.tracker.facts, handovers: this.tracker.ledger.all };
  }

  show(row: Row): void {
    if (this.watched) this.#rows.push(row);
  }

  noteDurably(handovers: Handover[]): void {
    this.#notes.write({ handovers }, { sync: handovers.length > 0 });
  }

  flushSoon(): void {
    this.#scheduled ??= setImmediate(() => this.flush());
  }

  flush(): void {
    clearImmediate(this.#scheduled);
    this.#scheduled = undefined;
    const handovers = this.tracker.ledger.takeChanged();
    const status = this.#status();
    this.#store(handovers.filter(({ state }) => state !== 'sending'));
    this.#send({ status, facts: this.tracker.facts }, handovers);
  }

  #store(handovers: Handover[]): void {
    const standing = this.#standing();
    const json = JSON.stringify(standing);
    try {
      try {
        this.tracker.recorder.flush();
      } finally {
        if (handovers.length > 0 || json !== this.#noted) this.#notes.write({ ...standing, handovers });
      }
      this.#noted = json;
    } catch {
      // The agent goes on, and the daemon hears it all. The disk catches up when it can.
      this.#noted = '';
      clearTimeout(this.#retry);
      this.#retry = setTimeout(() => this.flush(), RETRY_DISK_MS);
    }
  }

  #send(state: Omit<Report, 'handovers'>, handovers: Handover[]): void {
    const rows = this.#rows.splice(0);
    const json = JSON.stringify(state);
    const changed = handovers.length > 0 || json !== this.#sent;
    this.#sent = json;
    if (!this.#link) return;
    const { peer, socket } = this.#link;
    // Behind a daemon that does not read, live rows are dropped. The record has what matters of them.
    for (const row of rows) if (socket.writableLength < LIMITS.backlogBytes) peer.notify('row', row);
    if (changed) peer.notify('report', { ...state, handovers });
  }

  #standing(): Note {
    const { status, children, survivors, ending } = this.snapshot();
    const { facts, lastTurn } = this.tracker;
    return { facts, lastTurn, started: this.#started, children, survivors, ending, asleep: status.asleep };
  }

  #status(): HostStatus {
    const { status } = this.snapshot();
    if (status.state !== this.#entered.state) this.#entered = { state: status.state, since: new Date().toISOString() };
    this.#started ||= status.state !== 'starting' && status.state !== 'ending';
    return { ...status, since: this.#entered.since };
  }
}
