// Agents on other machines, through a real sshd, beside one ssh for each call. BENCH_MACHINES makes a run smaller.
import { latency } from './machines/latency.js';
import { outage } from './machines/outage.js';
import { scale } from './machines/scale.js';

export const MACHINE_PARTS = { 'machine-latency': latency, 'machine-outage': outage, 'machine-scale': scale };

export async function machines() {
  for (const part of Object.values(MACHINE_PARTS)) await part();
}
