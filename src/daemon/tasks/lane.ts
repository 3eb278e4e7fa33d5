import { createHash } from 'node:crypto';
import { setImmediate as nextTick } from 'node:timers/promises';
import type { StoredTask } from '../../protocol/stored-task.js';
import type { TaskCheck } from '../../protocol/task.js';
import type { Daemon } from '../daemon.js';
import type { Ran } from '../landing/check.js';
import { Scratch, type Candidate } from '../landing/scratch.js';
import { InTheWay } from '../landing/target.js';
import { GitError } from '../worktrees/git.js';
import { lockNamedIn } from '../worktrees/locks.js';
import { cannotLand } from './lane-holds.js';
import { recover } from './finish.js';
import { runRound, type Checker } from './round.js';
import { setUpOf, subdirectoryOf } from './seats.js';

const LARGEST_BATCH = 64;
/** A git that was killed or met another's lock, or a check that was killed, is tried this often before that counts. */
const MOST_KILLS = 10;
const MOST_CHECK_KILLS = 2;

/** The queue of one branch of one repository. It runs one round at a time, for as long as it has tasks. */
export class Lane {
  readonly scratch: Scratch;
  /** Each is taken by itself: it has turned a batch red, or may be why the checkout refused one. */
  readonly suspects = new Set<StoredTask>();
  /** The latest failures by tree, so that neither a suspect nor a red tip is run twice. */
  readonly failures = new Map<string, Ran>();
  /** With the commit that each had. */
  readonly #waiting = new Map<StoredTask, string | null>();
  #round?: { batch: StoredTask[]; stop: AbortController; check?: TaskCheck };
  #running?: Promise<void>;

  constructor(
    private readonly daemon: Daemon,
    first: StoredTask,
  ) {
    this.scratch = new Scratch(daemon, { ...daemon.tasks.origins.of(first), into: first.into });
  }

  get isIdle(): boolean {
    return this.#running === undefined;
  }

  checkOf(task: StoredTask): TaskCheck | undefined {
    return this.#round?.batch.includes(task) ? this.#round.check : undefined;
  }

  enqueue(task: StoredTask): void {
    if (this.#waiting.get(task) === task.commit) return;
    this.withdraw(task);
    this.#waiting.set(task, task.commit);
    this.#running ??= this.#drain();
  }

  withdraw(task: StoredTask): void {
    if (this.#waiting.delete(task) && this.#round?.batch.includes(task)) this.#round.stop.abort();
    this.suspects.delete(task);
  }

  /** For a lane that is idle. No round begins meanwhile. */
  alone(run: () => Promise<void>): Promise<void> {
    const done = run();
    this.#running = Promise.allSettled([done]).then(() => this.#drain());
    return done;
  }

  /** For a daemon that is ending. It resolves once the check has. */
  async stop(): Promise<void> {
    this.#round?.stop.abort();
    await this.#running;
  }

  async #drain(): Promise<void> {
    let kills = 0;
    // Tasks that became ready together are all here by then, and those that a round has settled are gone.
    while ((await nextTick(true)) && this.#waiting.size > 0 && !this.daemon.leaving) {
      const batch = this.#nextBatch();
      const { stop } = (this.#round = { batch, stop: new AbortController() });
      try {
        if (batch[0]?.intent) await recover(this.daemon, batch);
        else await runRound(this.daemon, this, batch, this.#checker(batch), stop.signal);
        kills = 0;
      } catch (error) {
        const isChance = error instanceof GitError && (error.wasKilled || lockNamedIn(error.output) !== undefined);
        if (!(isChance && ++kills < MOST_KILLS) && !stop.signal.aborted) this.#hold(batch, error);
      }
      this.#round = undefined;
      for (const task of batch) this.daemon.tasks.dispatcher.consider(task);
    }
    // A later round may find that the cause lay elsewhere, and has gone.
    this.failures.clear();
    this.#running = undefined;
  }

  /** Tasks share a check only if it is the same check, for the same purpose. */
  #nextBatch(): StoredTask[] {
    const all = [...this.#waiting.keys()];
    const unsettled = all.filter(({ intent }) => intent);
    if (unsettled.length > 0) return unsettled;
    const suspect = all.find((task) => this.suspects.has(task));
    if (suspect) return [suspect];
    const first = all.find(({ approved }) => approved) ?? all[0];
    const isAlike = ({ origin, ownCheck, approved }: StoredTask): boolean =>
      origin === first?.origin && ownCheck === first.ownCheck && approved === first.approved;
    return all.filter(isAlike).slice(0, LARGEST_BATCH);
  }

  #hold(batch: StoredTask[], error: unknown): void {
    const { holds, origins } = this.daemon.tasks;
    const open = batch.filter(({ state }) => state === 'checking');
    if (error instanceof InTheWay && open.length > 1) for (const task of open) this.suspects.add(task);
    else for (const task of open) holds.put(task.id, task.id, cannotLand(origins, task, error));
  }

  #checker([first]: StoredTask[]): Checker {
    const { daemon } = this;
    const { origins, board } = daemon.tasks;
    const task = first as StoredTask;
    const { work } = origins.teamOf(task);
    const command = task.ownCheck ?? work.check;
    const cwd = subdirectoryOf(daemon, task);
    const setUp = setUpOf(daemon, task);
    const keyOf = ({ tree }: Candidate): string =>
      createHash('sha256').update([command, cwd, tree].join('\0')).digest('base64url');
    return {
      command,
      timeout: work['check-timeout'],
      prepare: (tip, signal) => this.scratch.prepare(tip.commit, setUp, { timeout: work['check-timeout'], signal }),
      isKnownRed: (candidate) => this.failures.has(keyOf(candidate)),
      forget: (candidate) => void this.failures.delete(keyOf(candidate)),
      run: async (candidate, signal) => {
        const key = keyOf(candidate);
        if (command === undefined || board.file.hasPassed(key)) return undefined;
        const onOutput = (output: string): void => this.#show({ command, state: 'running', output });
        const run = { command, cwd, timeout: work['check-timeout'], signal, onOutput };
        const ran =
          this.failures.get(key) ??
          (await despiteKilledChecks(() => (onOutput(''), this.scratch.check(candidate.commit, setUp, run))));
        if (this.failures.size >= LARGEST_BATCH) this.failures.clear();
        if (ran.failure) this.failures.set(key, ran);
        else board.file.notePassed(key);
        return ran;
      },
    };
  }

  #show(check: TaskCheck): void {
    if (!this.#round) return;
    this.#round.check = check;
    for (const { id } of this.#round.batch) this.daemon.events.emit('task', id);
  }
}

async function despiteKilledChecks(check: () => Promise<Ran>): Promise<Ran> {
  for (let kills = 0; ; kills++) {
    const ran = await check();
    if (!ran.wasKilled || kills === MOST_CHECK_KILLS) return ran;
  }
}
