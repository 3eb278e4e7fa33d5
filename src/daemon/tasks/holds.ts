import { existsSync, statSync } from 'node:fs';
import { watch, type FSWatcher } from 'chokidar';
import type { TaskHold } from '../../protocol/task.js';
import type { Daemon } from '../daemon.js';
import { deskOf } from './board.js';

/** Git and editors write in several steps, and only the last state counts. */
const SETTLE_MS = 500;

export interface Hold {
  reason: TaskHold;
  /** The cause and the next step. */
  message: string;
  /** A change to any of these files lifts it, for another try. */
  watched: string[];
  /** For a change that came between the try and the hold. */
  isOver?: () => Promise<boolean>;
}

/** What keeps tasks back through no fault of theirs, by task id, desk or origin. A new daemon finds each again by trying. */
export class Holds {
  readonly #holds = new Map<string, { hold: Hold; watcher: FSWatcher; timer?: NodeJS.Timeout }>();
  readonly #said = new Set<string>();

  constructor(private readonly daemon: Daemon) {}

  get(key: string): Hold | undefined {
    return this.#holds.get(key)?.hold;
  }

  put(key: string, about: string, hold: Hold): void {
    this.#drop(key);
    const { tasks, events, faults } = this.daemon;
    const stamp = stampOf(hold.watched);
    const entry = { hold, watcher: watch(hold.watched, { ignoreInitial: true, depth: 0 }), timer: undefined };
    const onFault = (error: unknown): void => faults.report('A held task is not watched, and needs a retry', error);
    const changed = (): void => this.#liftSoon(key);
    entry.watcher
      .on('all', changed)
      .on('error', onFault)
      .once('ready', () => {
        // A watch takes a moment to begin.
        if (stampOf(hold.watched) !== stamp) changed();
        else hold.isOver?.().then((over) => over && changed(), onFault);
      });
    this.#holds.set(key, entry);
    tasks.dispatcher.consider(tasks.board.get(about));
    if (this.#said.has(hold.message)) return;
    this.#said.add(hold.message);
    events.emit('alert', { kind: 'stuck', agent: about, task: about, text: `${about} is held. ${hold.message}` });
  }

  lift(key: string): void {
    const { board, dispatcher } = this.daemon.tasks;
    if (!this.#drop(key)) return;
    for (const task of board.underWay) if (task.id === key || deskOf(task) === key) dispatcher.consider(task);
    dispatcher.consider();
  }

  /** Work has moved again, so the same trouble would be news. */
  forgetSaid(): void {
    this.#said.clear();
  }

  #liftSoon(key: string): void {
    const entry = this.#holds.get(key);
    clearTimeout(entry?.timer);
    if (entry) entry.timer = setTimeout(() => this.lift(key), SETTLE_MS);
  }

  #drop(key: string): boolean {
    const entry = this.#holds.get(key);
    clearTimeout(entry?.timer);
    void entry?.watcher.close();
    return this.#holds.delete(key);
  }
}

function stampOf(files: string[]): string {
  return files.map((file) => existsSync(file) && statSync(file, { throwIfNoEntry: false })?.ctimeMs).join();
}
