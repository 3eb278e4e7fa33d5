import type { ChildProcess } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { findService } from '../../install/service.js';
import { comebackFlag, comebackFlags, gaveUpAt } from '../../store/comeback.js';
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

/** What a guard tells the daemon that it starts. */
export interface Comeback {
  /** In epoch seconds. */
  diedAt: number;
  triesLeft: number;
}

/** Has this daemon replaced if it dies while work is open, or at any time if it is installed as a service. */
export class Guard {
  #process?: ChildProcess;
  #review?: NodeJS.Timeout;
  #triesLeft = PAUSES.length;
  #isOnDuty = false;
  #isArmed = false;
  #isInstalled = false;

  constructor(private readonly daemon: Daemon) {}

  /** Takes over from the guards of earlier daemons. */
  begin(comeback?: Comeback): void {
    const { daemon } = this;
    const { home, events, roster, intake } = daemon;
    const earlier = comebackFlags(home);
    const downSince = Math.max(0, ...earlier.map(gaveUpAt));
    this.#isOnDuty = true;
    this.#triesLeft = comeback?.triesLeft ?? PAUSES.length;
    this.noticeService();
    for (const flag of earlier) if (!this.#isArmed || flag !== this.#flag) rmSync(flag, { force: true });

    // These come before the answer to whoever gave the work.
    events.on('message', (message) => this.#changed(() => isOpen(message)));
    events.on('task', () => this.#changed(() => hasOpenTasks(daemon)));
    events.on('agent', (id) => {
      const member = roster.get(id);
      this.#changed(() => member !== undefined && needsDaemon(daemon, member));
    });
    events.on('removed', () => this.#changed(() => false));
    events.on('tasksReviewed', () => this.#changed(() => false));

    if (downSince) {
      const advice = '"nexus daemon logs" may say why.';
      void intake.leaveNote(`The daemon kept dying, and stayed down from ${timeOf(downSince)}. ${advice}`);
    }
    if (!comeback) return;
    void intake.leaveNote(`The daemon was killed at ${timeOf(comeback.diedAt)}, and came back by itself.`);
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
      if (isWanted) writeFileSync(this.#flag, '', { mode: 0o600 });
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

function timeOf(epochSeconds: number): string {
  return moment(new Date(epochSeconds * 1000).toISOString());
}
