import type { ChildProcess } from 'node:child_process';
import { rmSync } from 'node:fs';
import { findService } from '../../install/service.js';
import { comebackFlag, comebackFlags, raiseFlag, readDeath, type Death } from '../../store/comeback.js';
import { isOpen } from '../../store/replay.js';
import { moment } from '../../text/words.js';
import type { Daemon } from '../daemon.js';
import { PAUSES, renewTries, startGuard } from './guard-process.js';
import { hasOpenTasks, hasOpenWork, needsDaemon } from './open-work.js';

/** The end of work takes a look at every agent, so changes share one. */
const REVIEW_MS = 100;
const REPLACE_MS = 1000;
/** A daemon that has lived this long did not die of its start. */
const SOUND_MS = 60_000;

/** Has this daemon replaced if it dies while work is open, or at any time if it is installed as a service. */
export class Guard {
  #process?: ChildProcess;
  #review?: NodeJS.Timeout;
  #triesLeft = PAUSES.length;
  #isOnDuty = false;
  #isArmed = false;
  #isInstalled = false;

  constructor(private readonly daemon: Daemon) {}

  /** Takes over from the guards of earlier daemons. One that has started this daemon says how many tries are left. */
  begin(triesLeft?: number): void {
    const { daemon } = this;
    const { home, events, roster, intake } = daemon;
    const earlier = comebackFlags(home);
    const death = earlier.map(readDeath).find(Boolean);
    this.#isOnDuty = true;
    this.#triesLeft = triesLeft ?? PAUSES.length;
    this.noticeService();
    for (const flag of earlier) if (!this.#isArmed || flag !== this.#flag) rmSync(flag, { force: true });

    // These come before the answer to whoever gave the work.
    events.on('message', (message) => this.#changed(() => isOpen(message)));
    events.on('task', () => this.#changed(() => hasOpenTasks(daemon)));
    events.on('agent', (id) => {
      const member = roster.get(id);
      this.#changed(() => member !== undefined && needsDaemon(daemon, member));
    });
    events.on('machine', () => this.#changed(() => daemon.machines.dialled().length > 0));
    events.on('machineRemoved', () => this.#changed(() => false));
    events.on('removed', () => this.#changed(() => false));
    events.on('tasksReviewed', () => this.#changed(() => false));

    if (death) void intake.leaveNote(tellOf(death, triesLeft !== undefined));
    if (triesLeft === undefined) return;
    setTimeout(() => {
      this.#triesLeft = PAUSES.length;
      if (this.#process) renewTries(this.#process);
    }, SOUND_MS);
  }

  /** A service has been installed or removed. */
  noticeService(): void {
    this.#isInstalled = findService(this.daemon.home, process.env) !== undefined;
    this.#reviewNow();
  }

  /** For a daemon that ends on purpose. */
  dismiss(): void {
    this.#process?.kill('SIGKILL');
    if (this.daemon.isAtHome()) this.#arm(false);
    this.#isOnDuty = false;
  }

  get #flag(): string {
    return comebackFlag(this.daemon.home, process.pid);
  }

  #changed(isWork: () => boolean): void {
    if (!this.#isArmed && isWork()) this.#arm(true);
    this.#review ??= setTimeout(() => this.#reviewNow(), REVIEW_MS);
  }

  #reviewNow(): void {
    clearTimeout(this.#review);
    this.#review = undefined;
    this.#arm(this.#isInstalled || hasOpenWork(this.daemon));
  }

  #arm(isWanted: boolean): void {
    if (!this.#isOnDuty) return;
    try {
      if (isWanted) this.#process ??= this.#start();
      if (isWanted === this.#isArmed) return;
      this.#isArmed = isWanted;
      if (isWanted) raiseFlag(this.#flag);
      else rmSync(this.#flag, { force: true });
    } catch (error) {
      this.#failed(error);
    }
  }

  #start(): ChildProcess {
    const replace = (): void => {
      this.#process = undefined;
      this.#reviewNow();
    };
    return startGuard(this.daemon.home, this.#triesLeft)
      .on('error', (error) => this.#failed(error))
      .once('close', () => setTimeout(replace, REPLACE_MS));
  }

  #failed(error: unknown): void {
    if (this.daemon.isAtHome()) this.daemon.faults.report('Should the daemon die, it may not come back', error);
  }
}

function tellOf({ at, gaveUp }: Death, isByGuard: boolean): string {
  const time = moment(at.toISOString());
  if (gaveUp) return `The daemon kept dying, and stayed down from ${time}. "nexus daemon logs" may say why.`;
  return `The daemon was killed at ${time}, and came back${isByGuard ? ' by itself' : ''}.`;
}
