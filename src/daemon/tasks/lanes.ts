import type { StoredTask } from '../../protocol/stored-task.js';
import type { Daemon } from '../daemon.js';
import { Lane } from './lane.js';

/** Every lane that has had a task. */
export class Lanes {
  readonly #lanes = new Map<string, Lane>();

  constructor(private readonly daemon: Daemon) {}

  all(): Lane[] {
    return [...this.#lanes.values()];
  }

  find(task: StoredTask): Lane | undefined {
    return this.#lanes.get(this.#keyOf(task));
  }

  of(task: StoredTask): Lane {
    const lane = this.find(task) ?? new Lane(this.daemon, task);
    this.#lanes.set(this.#keyOf(task), lane);
    return lane;
  }

  #keyOf(task: StoredTask): string {
    return `${this.daemon.tasks.origins.of(task).common}\0${task.into}`;
  }
}
