// What each agent's worktree holds. It is measured when something may have changed it, and never on a timer.
import { watch, type FSWatcher } from 'node:fs';
import pLimit from 'p-limit';
import { messageOf } from '../protocol/errors.js';
import { within } from '../system/deferred.js';
import type { Environment } from '../system/programs.js';
import type { Member } from './agents/member.js';
import type { Daemon } from './daemon.js';
import { withoutMarkers } from './environment/variables.js';
import { Git } from './worktrees/git.js';
import { tally, UNKNOWN, type Tally } from './worktrees/tally.js';

/** However busy an agent is, git runs for it at most this often, and for a fifth of the time. */
const LEAST_GAP_MS = 1000;
/** How long a command waits for newer figures, before it takes the old. */
const CATCH_UP_MS = 300;

interface Entry {
  figures: Tally;
  /** How the agent stood at the last measurement that was asked for. */
  cue?: string;
  /** Something has happened since the last one began. */
  isStale: boolean;
  notBefore: number;
  timer?: NodeJS.Timeout;
  running?: Promise<void>;
  watcher?: FSWatcher;
}

export class Tallies {
  readonly #entries = new Map<string, Entry>();
  readonly #few = pLimit(2);

  constructor(private readonly parts: Pick<Daemon, 'home' | 'log' | 'roster' | 'events'>) {
    parts.events.on('agent', (id) => this.#review(parts.roster.get(id)));
    parts.events.on('removed', (id) => {
      this.#entries.get(id)?.watcher?.close();
      this.#entries.delete(id);
    });
  }

  of({ id }: Member): Tally {
    return this.#entries.get(id)?.figures ?? UNKNOWN;
  }

  /** Takes at once the measurements that are due. With `afresh`, also those that are not of the last moment. */
  async catchUp(members: Member[], { afresh }: { afresh: boolean }): Promise<void> {
    const due = members.flatMap((member) => {
      const entry = this.#entries.get(member.id);
      if (entry && afresh && !entry.running && Date.now() >= entry.notBefore) entry.isStale = true;
      return entry && (entry.isStale || entry.running) ? this.#measure(member, entry) : [];
    });
    if (due.length > 0) await within(CATCH_UP_MS, Promise.all(due));
  }

  #review(member: Member | undefined): void {
    if (!member?.data.worktree || member.data.launch?.worktree) return;
    const entry = this.#entries.get(member.id) ?? { figures: UNKNOWN, isStale: false, notBefore: 0 };
    this.#entries.set(member.id, entry);
    // The detail names the running tool, so it changes as each one ends.
    const cue = `${member.state} ${member.lastTurn?.at} ${member.link.status?.detail}`;
    if (cue !== entry.cue) this.#measureSoon(member, entry);
    entry.cue = cue;
  }

  #measureSoon(member: Member, entry: Entry): void {
    entry.isStale = true;
    if (entry.running) return;
    entry.timer ??= setTimeout(
      () => void this.#measure(member, entry),
      Math.max(0, entry.notBefore - Date.now()),
    ).unref();
  }

  async #measure(member: Member, entry: Entry): Promise<void> {
    await entry.running;
    if (!entry.isStale) return entry.running;
    entry.timer = void clearTimeout(entry.timer);
    entry.isStale = false;
    entry.running = this.#few(() => this.#read(member, entry)).then(() => {
      entry.running = undefined;
      if (entry.isStale) this.#measureSoon(member, entry);
      member.changed();
    });
    return entry.running;
  }

  async #read(member: Member, entry: Entry): Promise<void> {
    const { worktree, shellEnv } = member.data;
    if (member.removed || !worktree) return;
    const began = Date.now();
    try {
      const env = withoutMarkers({ ...(process.env as Environment), ...(member.shellEnv ?? shellEnv) });
      const { gitDirectory, ...figures } = await tally(this.parts.home, worktree, new Git('/', env));
      entry.figures = figures;
      if (gitDirectory && !member.removed) entry.watcher ??= this.#watch(gitDirectory, member, entry);
    } catch (error) {
      if (!member.removed) this.parts.log.warn(`The worktree of ${member.label} was not measured: ${messageOf(error)}`);
    }
    entry.notBefore = Date.now() + Math.max(LEAST_GAP_MS, 4 * (Date.now() - began));
  }

  /** Whoever stages, commits or switches there writes to this folder. */
  #watch(gitDirectory: string, member: Member, entry: Entry): FSWatcher {
    const watcher = watch(gitDirectory, { persistent: false }, () => this.#measureSoon(member, entry));
    return watcher.on('error', () => (entry.watcher = undefined));
  }
}
