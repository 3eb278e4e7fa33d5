import type { BridgeEvent } from '../../bridge.js';

/** How long an idle Claude gets to start on the report of a command that has ended. */
const REPORT_MS = 2000;

/**
 * The commands in the background whose reports the model has yet to answer. Claude takes a command off its list
 * before it starts the cycle for the report, but it does not go idle while a report waits.
 */
export class Jobs {
  #running: string[] = [];
  readonly #counted = new Set<string>();
  /** Those that had ended when the last cycle did. */
  #ended: string[] = [];
  #isIdle = true;
  #patience: NodeJS.Timeout | undefined;

  constructor(private readonly emit: (event: BridgeEvent) => void) {}

  listed(running: string[]): void {
    this.#running = running;
    for (const id of running) this.#counted.add(id);
    this.#tell();
  }

  cycleStarted(): void {
    this.#isIdle = false;
    clearTimeout(this.#patience);
  }

  cycleEnded(): void {
    this.#ended = this.#notRunning();
  }

  wentIdle(): void {
    this.#isIdle = true;
    this.#forget(this.#ended.splice(0));
  }

  #notRunning(): string[] {
    return [...this.#counted].filter((id) => !this.#running.includes(id));
  }

  #forget(ids: string[]): void {
    for (const id of ids) this.#counted.delete(id);
    this.#tell();
  }

  #tell(): void {
    this.emit({ type: 'jobs', running: this.#counted.size });
    clearTimeout(this.#patience);
    const ended = this.#notRunning();
    if (this.#isIdle && ended.length > 0) this.#patience = setTimeout(() => this.#forget(ended), REPORT_MS).unref();
  }
}
