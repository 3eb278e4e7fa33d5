// npm run chaos -- [--seed N] [--faults N] [--messages N] [--agents N]
import { parseArgs } from 'node:util';
import { World } from '../support/world.js';
import { runChaos, violations } from './run.js';

const number = (usual: number) => ({ type: 'string', default: String(usual) }) as const;
const { values } = parseArgs({
  options: { seed: number(1), faults: number(1000), messages: number(10_000), agents: number(12) },
});
const plan = { seed: +values.seed, faults: +values.faults, messages: +values.messages, agents: +values.agents };
if (!Object.values(plan).every((value) => Number.isInteger(value) && value > 0))
  throw new Error('Each option takes a positive whole number.');

const world = new World();
process.once('SIGINT', () => void world.close().then(() => process.exit(130)));
try {
  const result = await runChaos(world, plan, console.error);
  const found = violations(result);
  console.log({ ...plan, ...result, seconds: Math.round(process.uptime()) });
  process.exitCode = Object.keys(found).length > 0 ? 1 : 0;
  console.log(process.exitCode ? `Failed: ${Object.keys(found).join(', ')}` : 'Every promise held.');
} finally {
  await world.close();
}
