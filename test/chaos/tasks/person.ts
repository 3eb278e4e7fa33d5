import type { Nexus, Task } from '../../../src/client/index.js';
import { needsPerson } from '../../../src/protocol/task.js';
import type { Project } from './project.js';

/** Some holds lift by themselves. */
const PATIENCE_MS = 15_000;
const MOST_RETRIES = 2;

/** Lands what waits for a review, retries what is stuck, and works in the checkout of main meanwhile. */
export class Person {
  /** The tasks that needed a retry, and what they said. */
  readonly retried: Record<string, string[]> = {};
  readonly commits: string[] = [];
  readonly reviewed = new Set<string>();
  readonly #heldSince = new Map<string, number>();
  readonly #landing = new Map<string, Promise<unknown>>();
  readonly #diary = ['start'];

  constructor(
    private readonly nexus: Nexus,
    private readonly project: Project,
  ) {}

  /** False for a task that it has given up on. */
  willHelp({ id }: Task) {
    return (this.retried[id]?.length ?? 0) < MOST_RETRIES;
  }

  async attend(task: Task) {
    const { id, state, heldBecause, detail } = task;
    if (state === 'review') this.#land(id);
    if (state === 'review' || !needsPerson(task)) return void this.#heldSince.delete(id);
    const since = this.#heldSince.get(id) ?? performance.now();
    this.#heldSince.set(id, since);
    if (!this.willHelp(task) || (state !== 'stuck' && performance.now() - since < PATIENCE_MS)) return;
    this.#heldSince.delete(id);
    (this.retried[id] ??= []).push(`${heldBecause ?? task.error?.code}: ${detail}`);
    await this.nexus.retryTask(id).catch(() => {});
  }

  /** Commits its edit and begins another, so that each landing finds uncommitted work in the checkout. */
  async work() {
    await this.commit();
    this.#diary.push(`entry ${this.#diary.length}`);
    this.project.write('diary', this.diary);
  }

  /** It fails while Nexus holds a lock, and the edit then goes with the next. */
  async commit() {
    const { stdout } = await this.project.tryGit('-c', 'core.abbrev=no', 'commit', '-m', 'Keep the diary', 'diary');
    this.commits.push(...(/(?<=^\[main )\w+/.exec(stdout) ?? []));
  }

  get diary() {
    return `${this.#diary.join('\n')}\n`;
  }

  /** If it fails, the task is still in review at the next look. */
  #land(id: string) {
    if (this.#landing.has(id)) return;
    this.reviewed.add(id);
    const done = () => this.#landing.delete(id);
    this.#landing.set(id, this.nexus.land([id]).then(done, done));
  }
}
