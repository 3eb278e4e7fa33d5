// What sleep saves, and what waking costs, on the real vendor CLIs. BENCH_AGENTS and BENCH_ROUNDS make a run smaller.
import { count } from './measure.js';
import { Fleet, RIGS } from './sleep/fleet.js';
import { memory } from './sleep/memory.js';
import { waking } from './sleep/waking.js';

export async function sleep() {
  const [agents, rounds] = [count('BENCH_AGENTS', 40, RIGS.length), count('BENCH_ROUNDS', 5, 1)];
  const fleet = new Fleet();
  try {
    await fleet.start(agents);
    await memory(fleet);
    await waking(fleet, rounds);
  } finally {
    await fleet.close();
  }
}
