import { statSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateDirectory, paths } from '../install/home.js';
import type { Progress, StoredMessage } from '../protocol/stored.js';
import { deferred, type Deferred } from '../system/deferred.js';
import { toFrame } from '../transport/framing.js';
import { AppendFile } from './append-file.js';
import { Archive } from './archive.js';
import { damagedPath } from './damaged.js';
import { replaceFile } from './durable.js';
import { HEADER } from './format.js';
import { linesForward } from './lines.js';
import { isDeadLetter, isOpen, isScheduled, replay } from './replay.js';

const COMPACT_AFTER_BYTES = 1024 * 1024;

type ByRecipient = Map<string, Set<StoredMessage>>;

/**
 * Every message and its progress. The live file holds what is open, dead letters and the latest ended messages,
 * and only that is kept in memory. Compaction moves the ended ones to the archive.
 */
export class Journal {
  readonly archive: Archive;
  readonly #file: AppendFile;
  readonly #messages: Map<string, StoredMessage>;
  readonly #open: ByRecipient = new Map();
  readonly #scheduled: ByRecipient = new Map();
  readonly #dead: ByRecipient = new Map();
  /** Progress that is in memory and not yet in the file. */
  readonly #changed = new Set<StoredMessage>();
  #arrivals?: { messages: StoredMessage[]; synced: Deferred<void> };
  #flushIsDue = false;
  #nextSeq: number;
  #compactAt = COMPACT_AFTER_BYTES;

  /** `onFault` hears of failed writes that no caller waits for. The next write makes up for them. */
  constructor(
    home: string,
    private readonly onFault: (error: unknown) => void,
  ) {
    const path = join(makePrivateDirectory(paths.journal(home)), 'messages.jsonl');
    this.archive = new Archive(paths.journal(home));
    const found = replay(linesForward(path), path);
    const archived = found.archived ?? this.archive.bounds()[0] ?? 0;
    const inOrder = [...found.messages.values()].sort((a, b) => a.seq - b.seq);
    this.#file = new AppendFile(path, { ...HEADER, archived });
    this.#messages = found.messages;
    this.#nextSeq = Math.max(archived, inOrder.at(-1)?.seq ?? 0) + 1;
    for (const message of inOrder) this.#index(message);
    // A compaction that was cut short wrote a segment whose messages are all still here.
    for (const bound of this.archive.bounds()) if (bound > archived) this.archive.remove(bound);
    if (found.damaged.length > 0) {
      replaceFile(damagedPath(home, 'journal.jsonl'), [`${found.damaged.join('\n')}\n`]);
      this.#compact();
    }
  }

  /** Every later message has a higher `seq`. */
  get lastSeq(): number {
    return this.#nextSeq - 1;
  }

  /** Resolves once the message is synced to disk. Messages of one tick share the sync. */
  async accept(draft: Omit<StoredMessage, 'seq'>): Promise<StoredMessage> {
    const message = { ...draft, seq: this.#nextSeq++ };
    const arrivals = (this.#arrivals ??= { messages: [], synced: deferred() });
    arrivals.messages.push(message);
    this.#flushSoon();
    await arrivals.synced.promise;
    return message;
  }

  /** Changes a message at once, and writes that soon. Its host's notes cover the gap. */
  update(message: StoredMessage, change: Partial<Progress>): void {
    Object.assign(message, change);
    this.#index(message);
    this.#changed.add(message);
    this.#flushSoon();
  }

  /** Changes a message on disk first, and not at all if that fails. */
  commit(message: StoredMessage, change: Partial<Progress>): void {
    this.commitAll([message], change);
  }

  commitAll(messages: StoredMessage[], change: Partial<Progress>): void {
    this.#write(
      messages.map((message) => progressOf({ ...message, ...change })),
      true,
    );
    for (const message of messages) this.#index(Object.assign(message, change));
  }

  /** The same for several, which then stand behind all others, in this order. */
  commitToTail(messages: StoredMessage[], change: (message: StoredMessage) => Partial<Progress>): void {
    const changed = messages.map((message) => ({ ...message, ...change(message), seq: this.#nextSeq++ }));
    this.#write(changed.map(progressOf), true);
    for (const [at, message] of messages.entries()) {
      file(this.#open, message, false);
      this.#index(Object.assign(message, changed[at]));
    }
  }

  /** Writes a message whole again, since it may have gone to the archive. */
  bringBack(message: StoredMessage): void {
    this.#write([message], true);
    this.#index(message);
  }

  /** Puts all progress on disk, or throws. */
  sync(): void {
    this.#write([], true);
  }

  /** The messages in memory, in no set order. */
  recent(): IterableIterator<StoredMessage> {
    return this.#messages.values();
  }

  get(id: string): StoredMessage | undefined {
    return this.#messages.get(id);
  }

  /** What is on its way to an agent, in the order accepted. Timed mail counts only once it is due. */
  openFor(sessionId: string): StoredMessage[] {
    return [...(this.#open.get(sessionId) ?? [])];
  }

  /** All timed mail that is not due yet, soonest first. */
  scheduled(): StoredMessage[] {
    const all = [...this.#scheduled.values()].flatMap((messages) => [...messages]);
    return all.sort((a, b) => Date.parse(a.letter.acceptedAt) - Date.parse(b.letter.acceptedAt) || a.seq - b.seq);
  }

  /** In no set order. */
  scheduledFor(sessionId: string): ReadonlySet<StoredMessage> {
    return this.#scheduled.get(sessionId) ?? new Set();
  }

  /** In no set order. */
  deadFor(sessionId: string): ReadonlySet<StoredMessage> {
    return this.#dead.get(sessionId) ?? new Set();
  }

  #index(message: StoredMessage): void {
    this.#messages.set(message.id, message);
    file(this.#open, message, isOpen(message) && !isScheduled(message));
    file(this.#scheduled, message, isScheduled(message));
    file(this.#dead, message, isDeadLetter(message));
  }

  #flushSoon(): void {
    if (!this.#flushIsDue) setImmediate(() => this.#flush());
    this.#flushIsDue = true;
  }

  #flush(): void {
    const arrivals = this.#arrivals;
    this.#arrivals = undefined;
    this.#flushIsDue = false;
    try {
      this.#write(arrivals?.messages ?? [], arrivals !== undefined);
      for (const message of arrivals?.messages ?? []) this.#index(message);
      arrivals?.synced.resolve();
      if (this.#file.size > this.#compactAt) this.#compact();
    } catch (error) {
      arrivals?.synced.reject(error);
      this.onFault(error);
    }
  }

  #write(lines: object[], sync: boolean): void {
    this.#file.append([...[...this.#changed].map(progressOf), ...lines].map(toFrame).join(''), { sync });
    this.#changed.clear();
  }

  /** The segment counts only once the live file names it, so a crash in between changes nothing. */
  #compact(): void {
    const all = [...this.#messages.values()];
    const isLive = (message: StoredMessage): boolean => isOpen(message) || isDeadLetter(message);
    const ended = all.filter((message) => !isLive(message));
    const bound = this.#nextSeq++;
    this.#compactAt = this.#file.size + COMPACT_AFTER_BYTES;
    if (ended.length > 0) this.archive.write(bound, ended);
    this.#file.replace(all.filter(isLive), { ...HEADER, archived: bound });
    for (const { id } of ended) this.#messages.delete(id);
    this.#compactAt = 2 * statSync(this.#file.path).size + COMPACT_AFTER_BYTES;
  }
}

function file(index: ByRecipient, message: StoredMessage, belongs: boolean): void {
  const recipient = message.letter.to.id;
  const messages = index.get(recipient);
  if (belongs) index.set(recipient, (messages ?? new Set<StoredMessage>()).add(message));
  else if (messages?.delete(message) && messages.size === 0) index.delete(recipient);
}

function progressOf({ letter, ...progress }: StoredMessage): Progress {
  return progress;
}
