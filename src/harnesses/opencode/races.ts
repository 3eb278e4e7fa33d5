import type { Exit } from '../bridge.js';

const MAX_RUNS = 3;
/** Copies of OpenCode that start together race to set up its database. */
const LOST_RACE = /Failed query|database is locked/;

/** Whether a start that failed is worth another try. */
export function lostRace({ code, output }: Exit, runs: number): boolean {
  return code === 1 && runs < MAX_RUNS && LOST_RACE.test(output);
}
