import { once } from 'node:events';
import { codeOf, NexusError, toNexusError } from '../../protocol/errors.js';
import type { StoredTask } from '../../protocol/stored-task.js';
import type { TaskHold } from '../../protocol/task.js';
import { Turns } from '../../system/turns.js';
import type { Daemon } from '../daemon.js';
import { isTeamFile } from '../landing/changes.js';
import { deskOf } from './board.js';
import { hasFeedback } from './condition.js';
import type { Hold } from './holds.js';
import { teamFileOf, type Team } from './origins.js';
import { placeOf } from './placement.js';
import { decide, type Facts, type Step } from './rules.js';
import { sightOf } from './stations.js';
import { perform } from './steps.js';

/** A disk gives no event when it has room again. */
const RETRY_MS = 2000;

/** Asks the rules about each task that something has happened to, and does what they say. */
export class Dispatcher {
  /** A person has typed to these tasks' authors. */
  readonly typedTo = new Set<StoredTask>();
  readonly spare = new Set<StoredTask>();
  readonly #due = new Set<StoredTask>();
  readonly #turns = new Turns<StoredTask>();
  readonly #failing = new Set<StoredTask>();
  #flush?: NodeJS.Immediate;

  constructor(private readonly daemon: Daemon) {}

  get isBusy(): boolean {
    return this.#flush !== undefined || this.#turns.isAnyTaken;
  }

  isBusyWith(task: StoredTask): boolean {
    return this.#due.has(task) || this.#turns.isTaken(task);
  }

  /** With no task, it only looks for one that can start. */
  consider(task?: StoredTask): void {
    if (task) this.#due.add(task);
    this.#flush ??= setImmediate(() => this.#reviewAll());
  }

  /** One thing at a time is done to a task's worktree and agents. */
  exclusively<T>(task: StoredTask, run: () => Promise<T> | T): Promise<T> {
    return this.#turns.take(task, async () => {
      try {
        return await run();
      } finally {
        this.consider(task);
      }
    });
  }

  /** Resolves once all that the rules ask for has been done, short of waiting for an agent or the queue. */
  async settled(task: StoredTask): Promise<void> {
    while (this.isBusyWith(task) && !this.daemon.leaving) await once(this.daemon.events, 'tasksReviewed');
  }

  nextStep(task: StoredTask): Step {
    return decide(task, this.#factsOf(task));
  }

  holdOf(task: StoredTask): Hold | undefined {
    const { holds } = this.daemon.tasks;
    const ofOrigin = task.state === 'queued' ? holds.get(task.origin) : undefined;
    // That hold is about the team file's machines, which a task with its own does not use.
    const isExempt = task.on !== null && ofOrigin?.reason === 'settings';
    return holds.get(task.id) ?? holds.get(deskOf(task)) ?? (isExempt ? undefined : ofOrigin);
  }

  /** Those that take up the `parallel` places that this task could have, on any machine. */
  rivalsOf({ origin }: StoredTask): StoredTask[] {
    const { board, holds } = this.daemon.tasks;
    return [...board.underWay].filter((each) => each.origin === origin && !each.borrowed && !holds.get(each.id));
  }

  #reviewAll(): void {
    const { events, leaving } = this.daemon;
    this.#flush = undefined;
    if (leaving) return;
    const due = [...this.#due];
    this.#due.clear();
    this.#startReady();
    for (const task of due) this.#review(task);
    events.emit('tasksReviewed');
  }

  /** The oldest goes first. One that cannot start holds up only its own line. */
  #startReady(): void {
    const lines = new Set(this.daemon.tasks.board.ready.values());
    const numberOf = ([first]: Set<StoredTask>): number => Number(first?.id.slice(2) ?? 0);
    while (lines.size > 0) {
      const line = [...lines].reduce((one, other) => (numberOf(other) < numberOf(one) ? other : one));
      const [task] = line;
      if (!task || this.#review(task) !== 'start' || task.state === 'queued') lines.delete(line);
    }
  }

  #review(task: StoredTask): Step['do'] | undefined {
    const { tasks, events } = this.daemon;
    if (this.#failing.has(task)) return void tasks.lanes.find(task)?.withdraw(task);
    this.#holdIfUnreadable(task);
    const step = this.nextStep(task);
    if (step.do === 'wait' && task.state === 'queued' && task.on === null) this.#holdIfPlaceless(task, step.held);
    if (step.do === 'queue') tasks.lanes.of(task).enqueue(task);
    else tasks.lanes.find(task)?.withdraw(task);
    if (step.do === 'queue' || step.do === 'wait') events.emit('task', task.id);
    if (step.do === 'queue' || step.do === 'wait' || this.#turns.isTaken(task)) return undefined;
    try {
      const slow = perform(this.daemon, task, step);
      if (slow) void this.exclusively(task, () => slow().catch((error: unknown) => this.#fail(task, error)));
    } catch (error) {
      this.#fail(task, error);
    }
    return step.do;
  }

  #fail(task: StoredTask, error: unknown): void {
    if (this.daemon.leaving) return;
    // A link that is lost is no fault, and the task says that it waits for it.
    if (codeOf(error) !== 'unreachable') this.daemon.faults.report(`The task ${task.id} has to wait`, error);
    this.#failing.add(task);
    const retry = (): void => void (this.#failing.delete(task) && this.consider(task));
    setTimeout(retry, toNexusError(error).code === 'internal' ? 30 * RETRY_MS : RETRY_MS);
  }

  #holdIfUnreadable(task: StoredTask): void {
    const { origins, holds } = this.daemon.tasks;
    const team = ['queued', 'working', 'checking'].includes(task.state) && origins.tryTeamOf(task);
    if (team instanceof NexusError && !holds.get(deskOf(task)))
      this.#holdUntilEdited(deskOf(task), task, team, team.message);
  }

  /** None of its machines is known. One way to mend that is to edit the team file. */
  #holdIfPlaceless(task: StoredTask, held: TaskHold | null): void {
    const team = held === 'settings' && !this.holdOf(task) && this.daemon.tasks.origins.readableTeamOf(task);
    const place = team && placeOf(this.daemon, task, team);
    if (place && 'why' in place) this.#holdUntilEdited(task.origin, task, team, place.why ?? '');
  }

  #holdUntilEdited(key: string, task: StoredTask, team: Team | NexusError, message: string): void {
    const { origins, holds } = this.daemon.tasks;
    const isOver = (): Promise<boolean> => Promise.resolve(origins.tryTeamOf(task) !== team);
    holds.put(key, task.id, { reason: 'settings', message, watched: [teamFileOf(origins.of(task))], isOver });
  }

  #factsOf(task: StoredTask): Facts {
    const { daemon } = this;
    const { board, origins } = daemon.tasks;
    const { state, flagged } = task;
    const team = state === 'queued' || state === 'checking' ? origins.readableTeamOf(task) : undefined;
    const work = team?.work;
    const author = sightOf(daemon, task.author);
    const place = state === 'queued' && team ? placeOf(daemon, task, team) : undefined;
    return {
      author: author.condition,
      reviewer: sightOf(daemon, task.reviewer).condition,
      hasNews: author.hasNews,
      after: state === 'queued' ? board.awaitedBy(task).map((each) => each.state) : [],
      hasSlot: place !== undefined && 'machine' in place,
      placeHold: place && 'held' in place ? place.held : undefined,
      isOutOfBudget:
        state === 'queued' && daemon.tasks.budgetsOf(task).some(({ of, reached }) => of === 'day' && reached),
      hold: this.holdOf(task)?.reason,
      hasFeedback: this.typedTo.has(task) || hasFeedback(daemon, task),
      wantsReviewer: work?.reviewer !== undefined,
      // A team file that lands sets the check, and who may hire.
      landsByItself: work?.land === 'auto' && !flagged.some(isTeamFile) && task.contested.length === 0,
      isSpare: this.spare.has(task),
    };
  }
}
