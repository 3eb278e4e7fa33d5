import { isFar } from '../../protocol/address.js';
import { NexusError } from '../../protocol/errors.js';
import { newId } from '../../protocol/ids.js';
import { HUMAN } from '../../protocol/names.js';
import type { StoredTask } from '../../protocol/stored-task.js';
import { hasEnded, type TaskState } from '../../protocol/task.js';
import { senderKey } from '../../store/history.js';
import type { TaskFile } from '../../store/tasks.js';

const RECENT = 20;

export type Change = Partial<StoredTask>;

/** The tasks that start from the same settings onto the same branch, and so are held together. */
export function deskOf({ origin, into }: StoredTask): string {
  return `${origin}\0${into}`;
}

/** A task's id as people type it: in any case, or as its number alone. */
function asTaskId(text: string): string {
  return text
    .trim()
    .toLowerCase()
    .replace(/^(?:t_?)?(\d+)$/, 't_$1');
}

/** A change of state, with what goes with each. */
export function entering(task: StoredTask, state: TaskState, change: Change = {}): Change {
  const isNews = task.addedBy.id !== HUMAN && (hasEnded(state) || state === 'stuck');
  return { state, since: new Date().toISOString(), ...(isNews && { news: newId('m') }), ...change };
}

/** All tasks, indexed so that no step has to look through those that are queued or have ended. */
export class Board {
  readonly queued = new Set<StoredTask>();
  /** Working or checking. */
  readonly underWay = new Set<StoredTask>();
  /** In review or stuck. */
  readonly parked = new Set<StoredTask>();
  readonly recent = new Set<StoredTask>();
  readonly overCap = new Set<StoredTask>();
  /** Those with an author on another machine, which may outlast their end. */
  readonly far = new Set<StoredTask>();
  /** By desk and `--on`, so that a full or absent machine holds up no other: the queued tasks that wait for no other. */
  readonly ready = new Map<string, Set<StoredTask>>();
  /** By origin and branch, the latest task that carried the work of an agent with none. */
  readonly lastBorrowed = new Map<string, StoredTask>();
  readonly #dependents = new Map<string, StoredTask[]>();
  readonly #bySeat = new Map<string, StoredTask>();
  /** By the mark of its request, and by its adder's key. */
  readonly #byMark = new Map<string, StoredTask>();

  constructor(
    readonly file: TaskFile,
    /** `before` is given if its state has changed, and is null for a new task. */
    private readonly onChange: (task: StoredTask, before?: TaskState | null) => void,
  ) {
    for (const task of file.tasks.values()) this.#enter(task);
  }

  get(text: string): StoredTask | undefined {
    return this.file.tasks.get(asTaskId(text));
  }

  find(text: string): StoredTask {
    const task = this.get(text);
    if (task) return task;
    const shown = JSON.stringify(text.slice(0, 40));
    throw new NexusError('no_such_task', `There is no task ${shown}. "nexus tasks --all" lists them.`);
  }

  /** The task that an agent writes or reviews. */
  ofAgent(sessionId: string): StoredTask | undefined {
    return this.#bySeat.get(sessionId);
  }

  addedBefore(by: string, mark: string, key: string | undefined): StoredTask | undefined {
    return this.#byMark.get(mark) ?? (key === undefined ? undefined : this.#byMark.get(senderKey(by, key)));
  }

  /** Those that have started and not ended. */
  started(): StoredTask[] {
    return [...this.parked, ...this.underWay];
  }

  hasOpenIn(origin: string): boolean {
    const isThere = (task: StoredTask): boolean => task.origin === origin;
    return this.started().some(isThere) || [...this.queued].some(isThere);
  }

  dependentsOf({ id }: StoredTask, wanted: TaskState = 'queued'): StoredTask[] {
    return this.#dependents.get(id)?.filter(({ state }) => state === wanted) ?? [];
  }

  /** The tasks before it whose results it does not have. */
  awaitedBy({ after, waived }: StoredTask): StoredTask[] {
    const tasks = after.flatMap((id) => (waived.includes(id) ? [] : (this.get(id) ?? [])));
    return tasks.filter(({ state }) => state !== 'landed' && state !== 'answered');
  }

  add(task: StoredTask): void {
    this.file.add(task);
    this.#enter(task);
    this.onChange(task, null);
  }

  update(task: StoredTask, change: Change, how?: { sync: boolean }): void {
    this.updateAll([[task, change]], how);
  }

  move(task: StoredTask, state: TaskState, change?: Change): void {
    this.update(task, entering(task, state, change));
  }

  /** All of them or none. */
  updateAll(changes: [StoredTask, Change][], how?: { sync: boolean }): void {
    const before = changes.map(([task]) => ({ task, state: task.state, seats: [task.author, task.reviewer] }));
    this.file.update(changes, how);
    for (const { task, state, seats } of before) {
      for (const seat of seats) if (seat && this.#bySeat.get(seat.id) === task) this.#bySeat.delete(seat.id);
      this.#index(task);
      if (task.state !== state) for (const next of this.dependentsOf(task)) this.#index(next);
    }
    for (const { task, state } of before) this.onChange(task, task.state === state ? undefined : state);
  }

  #enter(task: StoredTask): void {
    this.#byMark.set(task.mark, task);
    if (task.key !== null) this.#byMark.set(senderKey(task.addedBy.id, task.key), task);
    for (const id of task.after)
      if (this.#dependents.get(id)?.push(task) === undefined) this.#dependents.set(id, [task]);
    this.#index(task);
  }

  #index(task: StoredTask): void {
    const { state, overCap, author, reviewer } = task;
    const put = (set: Set<StoredTask>, belongs: boolean): unknown => (belongs ? set.add(task) : set.delete(task));
    const line = `${deskOf(task)}\0${task.on ?? ''}`;
    const ready = this.ready.get(line) ?? new Set();
    put(this.queued, state === 'queued');
    put(this.underWay, state === 'working' || state === 'checking');
    put(this.parked, state === 'review' || state === 'stuck');
    put(this.recent, hasEnded(state));
    put(this.overCap, state === 'queued' && overCap);
    put(this.far, author !== null && isFar(author.id));
    for (const other of this.ready.values()) if (other !== ready) other.delete(task);
    put(ready, state === 'queued' && !overCap && this.awaitedBy(task).length === 0);
    if (ready.size > 0) this.ready.set(line, ready);
    else this.ready.delete(line);
    const [oldest] = this.recent;
    if (oldest && this.recent.size > RECENT) this.recent.delete(oldest);
    if (task.borrowed) this.lastBorrowed.set(`${task.origin}\0${task.branch}`, task);
    for (const seat of [author, reviewer]) if (seat) this.#bySeat.set(seat.id, task);
  }
}
