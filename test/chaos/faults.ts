import { setTimeout as delay } from 'node:timers/promises';
import { pidsWithVariable, signal } from '../../src/system/processes.js';
import type { World } from '../support/world.js';
import { processesOf } from './processes.js';

export type Target = 'daemon' | 'host' | 'harness' | 'tmux' | 'ssh' | 'far process';

const LONGEST_FREEZE_MS = 600;
export const PATTERNS: Record<Target, RegExp> = {
  daemon: /run\.cjs daemon/,
  host: /run\.cjs host/,
  harness: /acp-agent\.mjs|tui\.mjs/,
  tmux: /^(\S*\/)?tmux/,
  ssh: /^(\S*\/)?ssh /,
  'far process': /bin\/link\.cjs/,
};

/** Kills and freezes the world's processes, whatever they are doing at that moment. */
export class Faults {
  readonly counts: Record<string, number> = {};
  /** Agents that were found with two living harnesses. */
  readonly twoCopies: string[] = [];
  readonly #thaws: Promise<void>[] = [];

  constructor(
    private readonly world: World,
    private readonly random: () => number,
    private readonly agents: string[],
  ) {}

  /** False if no such process runs just now. `ending` is that of its command line. */
  async strike(target: Target, ending = '') {
    const [choice, how, length] = [this.random(), this.random(), this.random()];
    const processes = await processesOf(this.world);
    const victims = processes.filter(
      ({ args, parent }) =>
        PATTERNS[target].test(args) &&
        args.endsWith(ending) &&
        (target !== 'tmux' || !processes.some(({ pid }) => pid === parent)),
    );
    const victim = victims[Math.floor(choice * victims.length)];
    if (!victim) return false;
    const freezes = how < 0.25;
    signal(victim.pid, freezes ? 'SIGSTOP' : 'SIGKILL');
    if (freezes) this.#thaws.push(delay(length * LONGEST_FREEZE_MS).then(() => signal(victim.pid, 'SIGCONT')));
    const kind = `${freezes ? 'freeze' : 'kill'} ${target}`;
    this.counts[kind] = (this.counts[kind] ?? 0) + 1;
    return true;
  }

  async thawed() {
    await Promise.all(this.#thaws);
  }

  /** Looks for two harnesses of one agent that are alive at once, even if the older does nothing. */
  async lookForCopies() {
    const agent = this.agents[Math.floor(this.random() * this.agents.length)]!;
    const marked = pidsWithVariable(`NEXUS_SESSION_ID=${agent}`);
    const copies = (await processesOf(this.world)).filter(
      ({ pid, args }) => marked.includes(pid) && PATTERNS.harness.test(args),
    );
    // A harness that has forked and not yet run its child looks like two.
    if (copies.filter(({ parent }) => !copies.some(({ pid }) => pid === parent)).length > 1) this.twoCopies.push(agent);
  }
}
