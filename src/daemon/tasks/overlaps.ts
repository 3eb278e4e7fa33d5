import pLimit from 'p-limit';
import { messageOf } from '../../protocol/errors.js';
import type { StoredTask } from '../../protocol/stored-task.js';
import { hasEnded } from '../../protocol/task.js';
import { within } from '../../system/deferred.js';
import { someOf } from '../../text/words.js';
import type { Daemon } from '../daemon.js';
import { conflictsBetween, pathsChanged } from '../landing/changes.js';
import { forkPoint, tipOf } from '../landing/fork.js';
import type { Change } from './board.js';
import { workOf } from './stations.js';

/** All other tasks wait meanwhile. */
const FAR_MS = 10_000;

/** The work of a task as of its author's last turn. */
interface Sight {
  commit: string;
  paths: Set<string>;
}

/** Finds out, at the end of each author's turn, which open tasks will conflict with each other. */
export class Overlaps {
  readonly #turns = new WeakMap<StoredTask, string>();
  readonly #sights = new WeakMap<StoredTask, Sight>();
  readonly #due = new WeakSet<StoredTask>();
  /** Their machines were too slow, and are not asked again before the next turn. */
  readonly #late = new WeakSet<StoredTask>();
  readonly #oneAtATime = pLimit(1);
  readonly #openedAt = new Date().toISOString();

  constructor(private readonly daemon: Daemon) {}

  /** `at` is when its author's last turn ended. */
  noteTurn(task: StoredTask, at: string): void {
    if (this.#turns.get(task) === at) return;
    this.#turns.set(task, at);
    this.#sights.delete(task);
    this.#late.delete(task);
    if (at < this.#openedAt || this.#due.has(task)) return;
    this.#due.add(task);
    // It is only advice, and the queue finds any conflict that this misses.
    this.#oneAtATime(() => this.#compare(task)).catch((error: unknown) =>
      this.daemon.log.warn(`It is not known what ${task.id} conflicts with: ${messageOf(error)}`),
    );
  }

  async #compare(task: StoredTask): Promise<void> {
    this.#due.delete(task);
    const { tasks, intake } = this.daemon;
    const { board, origins } = tasks;
    const isPeer = (other: StoredTask): boolean =>
      other !== task && other.into === task.into && origins.of(other).common === origins.of(task).common;
    const others = hasEnded(task.state) ? [] : board.started().filter(isPeer);
    const own = others.length > 0 && (await this.#sightOf(task));
    if (!own) return;
    const git = await origins.gitOf(task);
    for (const other of others) {
      const theirs = await this.#sightOf(other);
      // What is known of a conflict stays while a machine is out of reach.
      if (!theirs && other.machine) continue;
      const shared = [...(theirs?.paths ?? [])].filter((path) => own.paths.has(path));
      const clashes = theirs && shared.length > 0 ? await conflictsBetween(git, own.commit, theirs.commit) : [];
      const files = clashes.filter((path) => shared.includes(path));
      const known = task.conflicts.find((each) => each.task === other.id)?.files ?? [];
      if (files.join() === known.join() || hasEnded(task.state) || hasEnded(other.state)) continue;
      board.updateAll([withConflict(task, other, files), withConflict(other, task, files)], { sync: false });
      if (known.length === 0)
        await intake.leaveNote(
          `${task.id} and ${other.id} will conflict in ${someOf(files)}. The one that lands second goes back to its author.`,
        );
    }
  }

  /** Undefined until its author has ended a turn. */
  async #sightOf(task: StoredTask): Promise<Sight | undefined> {
    const known = this.#sights.get(task);
    if (known || task.noCode || hasEnded(task.state) || !(this.#turns.has(task) || task.commit)) return known;
    const git = await this.daemon.tasks.origins.gitOf(task);
    const stands = task.state === 'checking' || task.state === 'review';
    const commit = stands ? task.commit : await this.#snapshotOf(task);
    if (!commit) return undefined;
    const from = await forkPoint(git, commit, await tipOf(git, task.into), task.base);
    const sight = { commit, paths: new Set(await pathsChanged(git, from, commit)) };
    this.#sights.set(task, sight);
    return sight;
  }

  /** Whatever another machine does or fails to do, the other tasks are still compared. */
  async #snapshotOf(task: StoredTask): Promise<string | undefined> {
    if (this.#late.has(task)) return undefined;
    const snapshot = (await workOf(this.daemon, task))?.snapshot();
    if (!task.machine || !snapshot) return snapshot;
    const commit = await within(FAR_MS, snapshot).catch((error: unknown) => {
      this.daemon.log.warn(`The files of ${task.id} were not compared: ${messageOf(error)}`);
      return null;
    });
    if (commit === undefined) this.#late.add(task);
    return commit ?? undefined;
  }
}

function withConflict(task: StoredTask, { id }: StoredTask, files: string[]): [StoredTask, Change] {
  const rest = task.conflicts.filter((each) => each.task !== id);
  return [task, { conflicts: files.length > 0 ? [...rest, { task: id, files }] : rest }];
}
