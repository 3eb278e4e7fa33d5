import { runtimeSocket } from '../../install/home.js';
import { messageOf, NexusError, toNexusError } from '../../protocol/errors.js';
import { isAlive, isDying, signal } from '../../system/processes.js';
import { hasEnded } from '../../system/sweep.js';
import { dial } from '../../transport/sockets.js';
import { backendFor } from '../../backends/registry.js';
import { loginBasics } from '../environment/login-shell.js';
import type { Catalog } from '../catalog.js';
import type { Shell } from '../environment/shell.js';
import type { Events } from '../events.js';
import { checkNoCopyLives, cleanUp, closePlace, keepsMail, type Parts as CleanUpParts } from './cleanup.js';
import { followHost } from './follow-host.js';
import type { HostStarter } from './host-starter.js';
import { keepPlace, keepsPlace } from './kept-place.js';
import type { Member } from './member.js';
import { followMove, livesElsewhere, livesInCopy, otherHomeOf } from './other-home.js';
import { replacePredecessor } from './predecessor.js';
import type { Preparation } from './preparation.js';
import { resolveCommand } from './resolve-command.js';
import { startEnvironment, type StartEnvironment } from './start-environment.js';

interface Stopping {
  last?: () => void | Promise<void>;
  isKept?: boolean;
}

const EXIT_MS = 3000;
const STOP_MS = 8000;
const RETRY_MS = 2000;
/** Longer than any harness is given. A host reports a slow start by itself, so only a frozen one takes this long. */
const START_MS = 240_000;

interface Parts extends CleanUpParts {
  catalog: Catalog;
  events: Events;
  starter: HostStarter;
  preparation: Preparation;
}

export interface Start {
  /** Stops a host that runs, and takes the shell whole if that is in the agent's project. */
  afresh?: boolean;
  /** Runs between the end of the old host and the start of the new. */
  between?: () => void;
  /** That of the person who asks. */
  shell?: Shell;
}

/** Starts, finds and stops hosts. One agent's steps run one at a time. */
export class Lifecycle {
  constructor(private readonly parts: Parts) {}

  /** Finds out what the last daemon left running for an agent: its host, or the set-up of its launch. */
  adopt(member: Member): void {
    this.#unasked(member, 'starting', async () => {
      if (member.data.launch?.worktree) await this.parts.preparation.endProcesses(member);
      await this.#connectOrCleanUp(member);
    });
  }

  /** Starts a host unless one runs, and first does what is left of its launch. */
  start(member: Member, { afresh = false, shell, between }: Start = {}): Promise<void> {
    return this.#step(member, 'starting', async (overruled) => {
      const checked = afresh && member.link.host ? await this.#checkRestart(member, shell, overruled) : undefined;
      await (afresh || isEnding(member) ? this.#halt(member) : this.#connectOrCleanUp(member));
      if (member.data.runtime || member.removed) return;
      overruled.throwIfAborted();
      between?.();
      member.link.enter('starting');
      if (!member.data.launch) this.parts.log.info(`Reviving ${member.label}`);
      try {
        await this.#startHost(member, { afresh, shell, checked }, overruled);
      } catch (error) {
        if (!overruled.aborted && toNexusError(error).code !== 'disk') this.#failToStart(member, messageOf(error));
        throw error;
      }
      await this.#connectOrCleanUp(member);
    });
  }

  /** A start for the sake of waiting mail. If it is called off, that is no failure of the mail's. */
  async wake(member: Member): Promise<void> {
    const { caller: shell } = member;
    member.caller = undefined;
    try {
      await this.start(member, { shell });
    } catch (error) {
      if (!(error instanceof Overruled)) throw error;
    }
  }

  /**
   * Ends a start that is under way too. `last` runs while nothing else can act on the agent.
   * One that nobody asked for is not kept on disk, or after a kill of the daemon it would pass for a person's.
   */
  stop(member: Member, reason: string, { last, isKept = true }: Stopping = {}): Promise<void> {
    member.link.overrule(new Overruled('launch_failed', reason));
    return this.#step(member, 'ending', async () => {
      try {
        if (isKept) member.save({ stopped: true });
      } finally {
        await this.#halt(member);
      }
      if (member.data.asleep) {
        await (keepsPlace(member) ? keepPlace(member, true, this.parts) : closePlace(member, this.parts));
        member.save({ asleep: false, ended: { at: new Date().toISOString(), why: 'It was stopped.' } });
      }
      await last?.();
    });
  }

  /** Ends the keeping of its pane, which closes if no host has come of that. */
  releasePlace(member: Member): Promise<void> {
    const isEmpty = member.removed || !(member.data.runtime ?? member.data.asleep);
    return isEmpty ? closePlace(member, this.parts) : keepPlace(member, false, this.parts);
  }

  /** Gives a sleeping agent its pane again, if that has gone. It stays asleep. */
  reopenParked(member: Member, shell?: Shell): Promise<void> {
    return this.#step(member, 'ending', async () => {
      const { asleep, runtime, backend, place, cwd, shellEnv } = member.data;
      if (!asleep || runtime || member.removed) return;
      const agent = { home: this.parts.home, sessionId: member.id, label: member.label, place, cwd };
      const env = { ...loginBasics(), ...shellEnv, ...member.shellEnv };
      const opened = await backendFor(backend).reopenParked?.({
        ...agent,
        env,
        reviver: shell?.env,
        regroups: shell?.isRestoring,
      });
      if (opened) member.save({ place: opened.place });
    });
  }

  /** For a daemon that is ending. The next one finishes these launches, and their clients turn to it. */
  async interruptLaunches(): Promise<void> {
    const preparing = this.parts.roster.all().filter(({ data }) => data.launch?.worktree);
    for (const { link } of preparing) link.overrule(new Overruled('disconnected', 'The daemon is ending.'));
    await Promise.all(
      preparing.map((member) =>
        this.parts.events.untilWithin(STOP_MS, member, () => member.link.atRest || member.removed),
      ),
    );
  }

  /** Resolves once the agent is ready, or is known to be waiting for a person. */
  async untilStarted(member: Member): Promise<void> {
    const { label, link } = member;
    const isUp = (): boolean => member.state !== 'starting' && !member.isDown;
    if (!(await this.parts.events.untilWithin(START_MS, member, () => isUp() || link.atRest || member.removed))) {
      throw new NexusError(
        'launch_failed',
        `${label} has not come up in ${START_MS / 1000} s. See "nexus log ${label}".`,
      );
    }
    if (member.removed) throw new NexusError('launch_failed', `${label} was removed.`);
    if (!isUp()) throw new NexusError('launch_failed', member.data.ended?.why ?? 'The agent ended as it started.');
  }

  /** An agent that could not come back is left running. */
  async #checkRestart(member: Member, shell: Shell | undefined, overruled: AbortSignal): Promise<StartEnvironment> {
    const { home, catalog } = this.parts;
    try {
      followMove(home, member);
      const environment = await startEnvironment(this.parts, member, { shell, renew: true }, overruled);
      resolveCommand(home, catalog.find(member.data.harness), member.data, environment.env);
      return environment;
    } catch (error) {
      overruled.throwIfAborted();
      const { code, message } = toNexusError(error);
      throw new NexusError(code, `${member.label} is left running, since it could not come back. ${message}`);
    }
  }

  async #startHost(
    member: Member,
    { afresh = false, shell, checked }: Start & { checked?: StartEnvironment },
    overruled: AbortSignal,
  ): Promise<void> {
    const { home, preparation, starter } = this.parts;
    checkNoCopyLives(member);
    const elsewhere = livesElsewhere(home, member.data) ?? livesInCopy(home, member.data);
    if (elsewhere) throw new NexusError('launch_failed', `${elsewhere.why} ${elsewhere.cure}`);
    followMove(home, member);
    const environment = checked ?? (await startEnvironment(this.parts, member, { shell, renew: afresh }, overruled));
    await preparation.run(member, environment.env, overruled);
    const isVacated = await replacePredecessor(member, overruled);
    await starter.start(member, { ...environment, isVacated }, shell, overruled);
  }

  #step(member: Member, phase: 'starting' | 'ending', run: (overruled: AbortSignal) => Promise<void>): Promise<void> {
    return member.link.step(phase, async (overruled) => {
      try {
        await run(overruled);
      } catch (error) {
        this.parts.log.warn(`${member.label}: ${messageOf(error)}`);
        // Until the end of its last host has been dealt with, no other may start.
        if (member.data.runtime && !member.link.host) {
          member.link.noteTrouble(toNexusError(error).message);
          setTimeout(() => this.adopt(member), RETRY_MS);
        }
        throw error;
      }
    });
  }

  #unasked(member: Member, phase: 'starting' | 'ending', run: () => Promise<void>): void {
    this.#step(member, phase, run).catch((error: unknown) =>
      this.parts.faults.report(`Looking after ${member.label} failed`, error, member.label),
    );
  }

  /** An agent is dead when its host's socket refuses and its process is gone. */
  async #connectOrCleanUp(member: Member): Promise<void> {
    const { link, data } = member;
    if (!data.runtime || link.host) return;
    if (link.unreachable) link.connect(undefined);
    const socket = await dial(runtimeSocket(this.parts.home, data.runtime.id, 'host')).catch((error: unknown) => {
      this.parts.log.warn(`The Nexus process of ${member.label} could not be reached: ${messageOf(error)}`);
    });
    if (socket) {
      const host = followHost(member, this.parts.roster.mailboxOf(member), socket, this.parts);
      return void host.closed.then(() => {
        // A link that a stop has closed needs no look.
        if (link.host !== host && !link.unreachable) return;
        // The step comes first, so that the agent is never at rest with its old host not dealt with.
        this.#unasked(member, 'ending', () => this.#connectOrCleanUp(member));
        link.connect(undefined);
      });
    }
    // A host that answers here has moved with its home. Any other is the original's.
    const otherHome = otherHomeOf(this.parts.home, data);
    if (otherHome) await cleanUp(member, { asked: false, otherHome }, this.parts);
    else if (await hasEnded(data.runtime.host, EXIT_MS)) await cleanUp(member, { asked: false }, this.parts);
    else link.connect('unreachable');
  }

  async #halt(member: Member): Promise<void> {
    const { link, data } = member;
    if (!data.runtime) return;
    if (!link.host && otherHomeOf(this.parts.home, data)) return this.#letGo(member);
    link.enter('ending');
    if (keepsPlace(member)) await keepPlace(member, true, this.parts);
    // One that is going to sleep ignores this, and leaves its pane.
    if (isAlive(data.runtime.host)) {
      signal(data.runtime.host.pid, 'SIGTERM');
      signal(data.runtime.host.pid, 'SIGCONT');
    }
    await hasEnded(data.runtime.host, STOP_MS);
    link.host?.close();
    link.connect(undefined);
    await cleanUp(member, { asked: true }, this.parts);
  }

  /** Its processes are another home's, unless that is this one before a move. */
  async #letGo(member: Member): Promise<void> {
    await this.#connectOrCleanUp(member);
    if (member.link.host) await this.#halt(member);
  }

  #failToStart(member: Member, why: string): void {
    if (!keepsMail(member.data)) this.parts.receipts.failAll(member.id, { code: 'revive_failed', message: why });
    member.save({ ended: { at: new Date().toISOString(), why } });
  }
}

/** A start did not fail, but was called off. */
export class Overruled extends NexusError {}

/** Its link is still open, but its harness has died. */
function isEnding({ link: { status } }: Member): boolean {
  return status !== undefined && (status.state === 'ending' || (status.pid !== null && isDying(status.pid)));
}
