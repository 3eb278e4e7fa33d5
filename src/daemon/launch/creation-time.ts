/** A clock that is further behind than this was set back, and is believed. */
const MOST_LEAD_MS = 1000;

let latest = 0;

/** Agents are listed by this time. `up` makes several in a millisecond, and each daemon would break a tie its own way. */
export function nextCreationTime(): string {
  const now = Date.now();
  latest = now <= latest && latest - now < MOST_LEAD_MS ? latest + 1 : now;
  return new Date(latest).toISOString();
}
