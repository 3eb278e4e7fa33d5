/** So much in each span of time. */
export class Allowance {
  #used = 0;
  #since = -Infinity;

  constructor(
    private readonly most: number,
    private readonly spanMs: number,
  ) {}

  /** False if it is used up. */
  take(amount = 1, now = performance.now()): boolean {
    if (now - this.#since >= this.spanMs) [this.#used, this.#since] = [0, now];
    if (this.#used >= this.most) return false;
    this.#used += amount;
    return true;
  }
}
