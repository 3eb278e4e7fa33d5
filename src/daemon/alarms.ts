/** A timer stands still in a suspend, and knows nothing of a clock that is set. Node gives no event for either. */
const CHECK_CLOCK_MS = 30_000;

/** Calls at times of the wall clock. Each owner keeps its times on disk, and sets them again in a new daemon. */
export class Alarms {
  readonly #alarms = new Map<string, { at: number; ring: () => void }>();
  #timer?: NodeJS.Timeout;
  #timerAt = Infinity;

  constructor(private readonly onFault: (error: unknown) => void) {}

  get isAnySet(): boolean {
    return this.#alarms.size > 0;
  }

  /** `at` is in epoch milliseconds. It takes the place of the alarm with that key, and never rings before this returns. */
  set(key: string, at: number, ring: () => void): void {
    this.#alarms.set(key, { at, ring });
    if (at < this.#timerAt) this.#wind(at);
  }

  clear(key: string): void {
    if (this.#alarms.delete(key) && this.#alarms.size === 0) this.#wind(Infinity);
  }

  /** Leaves them all to the next daemon. */
  stop(): void {
    this.#alarms.clear();
    this.#wind(Infinity);
    this.#timerAt = -Infinity;
  }

  #wind(at: number): void {
    clearTimeout(this.#timer);
    this.#timerAt = at;
    if (at === Infinity) return;
    this.#timer = setTimeout(() => this.#ringDue(), Math.max(0, Math.min(at - Date.now(), CHECK_CLOCK_MS)));
  }

  #ringDue(): void {
    const due = [...this.#alarms].filter(([, { at }]) => at <= Date.now()).sort(([, a], [, b]) => a.at - b.at);
    for (const [key, alarm] of due) {
      if (this.#alarms.get(key) !== alarm) continue;
      this.#alarms.delete(key);
      try {
        alarm.ring();
      } catch (error) {
        this.onFault(error);
      }
    }
    this.#wind([...this.#alarms.values()].reduce((soonest, { at }) => Math.min(soonest, at), Infinity));
  }
}
