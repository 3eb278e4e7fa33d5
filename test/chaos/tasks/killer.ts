import { setTimeout as delay } from 'node:timers/promises';
import { commandLine, variablesOf } from '../../../src/system/process-details.js';
import { isAlive, isDying, isStopped, listProcesses, signal, type ProcessId } from '../../../src/system/processes.js';
import type { World } from '../../support/world.js';
import { Traps, type Trap } from './traps.js';

const PATTERNS = { daemon: /run\.cjs daemon/, host: /run\.cjs host/, harness: /author\.mjs/ };
type Target = keyof typeof PATTERNS;

const WEIGHTS: Partial<Record<Target | Trap, number>> = {
  daemon: 9,
  host: 12,
  harness: 14,
  check: 14,
  'landing.start': 8,
  'landing.hook': 7,
  'commit.start': 6,
  'commit.hook': 6,
  'merge.start': 5,
  'merge.hook': 3,
  'worktree.start': 4,
  'worktree.hook': 2,
  'write.start': 4,
  'write.hook': 3,
  'other.start': 8,
};
const CHOICES = Object.entries(WEIGHTS).flatMap(([name, weight]) => Array<string>(weight).fill(name));
/** About as long as a git runs. */
const GIT_MS = 6;
const STOP_MS = 3000;
/** How often a trap costs the daemon its life, and what it caught goes on as an orphan. */
const DAEMON_SHARE = 0.08;

/** Kills the world's processes, up to a number, and counts only those that it has seen alive. */
export class Killer {
  readonly counts: Record<string, number> = {};
  total = 0;
  readonly #traps: Traps;
  /** One at a time, so that the number is never passed. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly world: World,
    realGit: string,
    private readonly random: () => number,
    private readonly most: number,
  ) {
    this.#traps = new Traps(world, realGit, (trap, pid) => void this.#inTurn(() => this.#caught(trap, pid)));
  }

  /** Kills one now, or sets a trap for one. */
  async strike() {
    const choice = CHOICES[Math.floor(this.random() * CHOICES.length)]!;
    if (choice in PATTERNS) await this.#inTurn(() => this.#killOne(choice as Target));
    else this.#traps.set(choice as Trap);
  }

  async close() {
    this.#traps.close();
    await this.#turn;
  }

  #owns(pid: number) {
    return (
      variablesOf(pid).includes(`HOME=${this.world.home}`) || commandLine(pid).split(' ').includes(this.world.nexusHome)
    );
  }

  #inTurn(run: () => Promise<unknown>) {
    return (this.#turn = this.#turn.then(run));
  }

  async #killOne(target: Target) {
    const matching = listProcesses().filter(({ pid }) => PATTERNS[target].test(commandLine(pid)) && this.#owns(pid));
    // One that has forked and not yet run its child looks like two.
    const found = matching.filter(({ parent }) => !matching.some(({ pid }) => pid === parent));
    const victim = found[Math.floor(this.random() * found.length)];
    if (victim) await this.#kill(victim, target);
  }

  async #caught(trap: Trap, pid: number) {
    const all = listProcesses();
    const caught = all.find((each) => each.pid === pid);
    if (!caught || !this.#owns(pid) || !(await hasStopped(caught))) return;
    // A hook's git waits for it, unless that has been killed already.
    const victim = trap.endsWith('.hook') ? all.find((each) => each.pid === caught.parent) : caught;
    const kind = trap === 'check' ? trap : `git ${trap.split('.')[0]}`;
    if (this.random() < DAEMON_SHARE) await this.#killOne('daemon');
    // A git calls several hooks, and the later ones must get their share.
    else if (trap.endsWith('.hook') && this.random() < 0.6 && this.total < this.most) this.#traps.set(trap);
    else if (victim) {
      if (trap.endsWith('.start')) runFor(victim, this.random() * GIT_MS);
      await this.#kill(victim, kind);
    }
    if (isAlive(caught)) signal(pid, 'SIGCONT');
  }

  /** A process that has stopped cannot end by itself before the kill. */
  async #kill(victim: ProcessId, kind: string) {
    if (this.total >= this.most || !isAlive(victim) || isDying(victim.pid) || !this.#owns(victim.pid)) return;
    signal(victim.pid, 'SIGSTOP');
    if (!(await hasStopped(victim))) return void (isAlive(victim) && signal(victim.pid, 'SIGCONT'));
    signal(victim.pid, 'SIGKILL');
    this.counts[kind] = (this.counts[kind] ?? 0) + 1;
    this.total++;
  }
}

/** False if it has ended, or been woken. No event tells of another's child. */
async function hasStopped(victim: ProcessId) {
  for (let waited = 0; waited < STOP_MS && isAlive(victim) && !isStopped(victim); waited++) await delay(1);
  return isStopped(victim);
}

/** Lets the wrapper become git, and git run for a time that is too short for a timer. */
function runFor(victim: ProcessId, ms: number) {
  const nap = (length: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, length);
  signal(victim.pid, 'SIGCONT');
  while (isAlive(victim) && commandLine(victim.pid).startsWith('/bin/sh')) nap(0.1);
  nap(ms);
}
