import type { Logger } from 'winston';
import { backendFor } from '../../backends/registry.js';
import { runtimeSocket } from '../../install/home.js';
import { messageOf, NexusError, toNexusError } from '../../protocol/errors.js';
import type { Journal } from '../../store/journal.js';
import { isAlive, isDying, signal } from '../../system/processes.js';
import { dial } from '../../transport/sockets.js';
import type { Events } from '../events.js';
import type { Receipts } from '../mail/receipts.js';
import { endProcesses, hasEnded, removeFiles } from './cleanup.js';
import type { FirstStart, HostStarter } from './host-starter.js';
import { linkHost } from './linker.js';
import type { Member } from './member.js';

const EXIT_MS = 3000;
const STOP_MS = 8000;
const RETRY_DISK_MS = 2000;
const STOPPED = 'It was stopped.';

interface Parts {
  home: string;
  log: Logger;
  journal: Journal;
  receipts: Receipts;
  events: Events;
  starter: HostStarter;
}

/** Starts, finds, stops and buries hosts. One agent's steps run one at a time, so two copies never live at once. */
export class Lifecycle {
  constructor(private readonly parts: Parts) {}

  /** Finds out whether the host that the descriptor names still runs. */
  adopt(member: Member): void {
    this.#step(member, 'starting', () => this.#look(member)).catch(() => {});
  }

  /** `prepare` runs first, while nothing else can act on the agent. */
  launch(member: Member, first: FirstStart, prepare: () => Promise<void>): Promise<void> {
    return this.#step(member, 'starting', async () => {
      await prepare();
      await this.parts.starter.start(member, first);
      await this.#look(member);
    });
  }

  /** Starts a host unless one runs. With `afresh`, one that runs is stopped first. */
  revive(member: Member, { afresh = false } = {}): Promise<void> {
    return this.#step(member, 'starting', async () => {
      await (afresh || isEnding(member) ? this.#halt(member) : this.#look(member));
      if (member.data.runtime || member.removed) return;
      member.phase = 'starting';
      this.parts.log.info(`Reviving ${member.label}`);
      try {
        await this.parts.starter.start(member);
      } catch (error) {
        if (toNexusError(error).code !== 'disk') this.#failWaitingMail(member, messageOf(error));
        throw error;
      }
      await this.#look(member);
    });
  }

  /** `then` runs last, while nothing else can act on the agent. */
  stop(member: Member, then?: () => void): Promise<void> {
    return this.#step(member, 'ending', async () => {
      try {
        if (!member.removed && member.data.token) member.file.save({ stopped: true });
      } finally {
        await this.#halt(member);
      }
      then?.();
    });
  }

  /** Resolves once the agent is ready, or is known to be waiting for a person. */
  async untilStarted(member: Member): Promise<void> {
    const isUp = (): boolean => member.state !== 'starting' && member.state !== 'offline';
    await this.parts.events.until(member, () => isUp() || member.atRest);
    if (!isUp()) throw new NexusError('launch_failed', member.data.ended?.why ?? 'The agent ended as it started.');
  }

  /** Holds the agent's mail for a moment. A disk gives no event when it has room again. */
  retryLater(member: Member): void {
    member.diskRetry ??= setTimeout(() => {
      member.diskRetry = undefined;
      if (member.data.runtime && !member.host) this.adopt(member);
      else this.parts.events.emit('stir', member);
    }, RETRY_DISK_MS);
  }

  async #step(member: Member, phase: Member['phase'], run: () => Promise<void>): Promise<void> {
    const { events, log } = this.parts;
    member.pendingSteps++;
    await member.steps(async () => {
      member.phase = member.host && phase === 'starting' ? undefined : phase;
      events.emit('stir', member);
      try {
        await run();
      } catch (error) {
        log.warn(`${member.label}: ${messageOf(error)}`);
        if (toNexusError(error).code === 'disk' || member.data.runtime) this.retryLater(member);
        throw error;
      } finally {
        member.phase = undefined;
        member.pendingSteps--;
        events.emit('stir', member);
      }
    });
  }

  /** An agent is dead when its host's socket refuses and its process is gone. */
  async #look(member: Member): Promise<void> {
    const { runtime } = member.data;
    if (!runtime || member.host) return;
    member.unreachable = false;
    const socket = await dial(runtimeSocket(this.parts.home, runtime.id, 'host')).catch(() => undefined);
    if (socket) {
      const link = linkHost(member, socket, this.parts);
      return void link.closed.then(() => {
        // A link that a stop has closed needs no look.
        if (member.host !== link && !member.unreachable) return;
        member.host = undefined;
        this.#step(member, 'ending', () => this.#look(member)).catch(() => {});
      });
    }
    if (await hasEnded(runtime.host, EXIT_MS)) await this.#bury(member, false);
    else member.unreachable = true;
  }

  async #halt(member: Member): Promise<void> {
    const { runtime } = member.data;
    if (!runtime) return;
    member.phase = 'ending';
    if (isAlive(runtime.host)) {
      signal(runtime.host.pid, 'SIGTERM');
      signal(runtime.host.pid, 'SIGCONT');
    }
    await hasEnded(runtime.host, STOP_MS);
    member.host?.close();
    member.host = undefined;
    member.unreachable = false;
    await this.#bury(member, true);
  }

  /** The notes are deleted only once the journal and the descriptor hold all that they say. */
  async #bury(member: Member, asked: boolean): Promise<void> {
    const { home, journal, receipts, log } = this.parts;
    const { runtime, backend, place, stopped } = member.data;
    if (!runtime) return;
    member.phase = 'ending';
    const notes = await endProcesses(home, member.id, runtime);
    const why = notes?.ending ?? (asked ? STOPPED : 'Its Nexus host was killed.');
    log.info(`${member.label} ended: ${why}`);
    receipts.reconcile(member, notes?.handovers ?? []);
    receipts.orphan(member, why);
    if (notes?.ending && !notes.started && !asked && !stopped) this.#failWaitingMail(member, why);
    journal.sync();
    member.file.save({
      runtime: null,
      facts: notes?.facts ?? member.data.facts,
      ended: { at: new Date().toISOString(), why },
    });
    removeFiles(home, member.id, runtime);
    await backendFor(backend)
      .closePane?.({ home, sessionId: member.id, label: member.label, place })
      .catch((error: unknown) => log.warn(`The place of ${member.label} was not cleared: ${messageOf(error)}`));
  }

  #failWaitingMail({ id, data }: Member, message: string): void {
    if (!data.paused) this.parts.receipts.failAll(id, { code: 'revive_failed', message });
  }
}

/** Its link is still open, but its harness has died. */
function isEnding({ status }: Member): boolean {
  return status !== undefined && (status.state === 'ending' || (status.pid !== null && isDying(status.pid)));
}
