// npm run chaos -- [--mode machines] [--seed N] [--faults N] [--messages N] [--agents N]
// npm run chaos -- --mode tasks [--seed N] [--faults N] [--tasks N]
import { inspect, parseArgs } from 'node:util';
import { World } from '../support/world.js';
import { runMachineChaos } from './machines/run.js';
import { runChaos, violations } from './run.js';
import { runTaskChaos } from './tasks/run.js';

const number = (usual: number) => ({ type: 'string', default: String(usual) }) as const;
const { values } = parseArgs({
  options: {
    mode: { type: 'string', default: 'mail' },
    seed: number(1),
    faults: number(1000),
    messages: number(10_000),
    agents: number(12),
    tasks: number(200),
  },
});
const { mode, ...numbers } = values;
if (mode !== 'mail' && mode !== 'tasks' && mode !== 'machines')
  throw new Error('--mode is "mail", "tasks" or "machines".');
if (!Object.values(numbers).every((value) => Number.isInteger(+value) && +value > 0))
  throw new Error('Each option but --mode takes a positive whole number.');
const stop = new AbortController();
const common = { seed: +values.seed, faults: +values.faults };

async function mail(world: World) {
  const plan = { ...common, messages: +values.messages, agents: +values.agents };
  const result = await runChaos(world, plan, console.error);
  return { figures: { ...plan, ...result }, found: violations(result) };
}

async function tasks(world: World) {
  const plan = { ...common, tasks: +values.tasks };
  const { figures, violations: found } = await runTaskChaos(world, plan, console.error, stop.signal);
  return { figures: { ...plan, ...figures, ...found }, found };
}

async function machines(world: World) {
  const plan = { ...common, messages: +values.messages, agents: +values.agents };
  const { figures, violations: found } = await runMachineChaos(world, plan, console.error, stop.signal);
  return { figures: { ...plan, ...figures, ...found }, found };
}

const world = new World();
for (const signal of ['SIGINT', 'SIGTERM'])
  process.once(signal, () => {
    // Tasks start agents by themselves, and links daemons, so those runs have to stop asking before the world is closed.
    if (mode !== 'mail') stop.abort(`Stopped by ${signal}.`);
    else void world.close().then(() => process.exit(130));
  });
try {
  const { figures, found } = await { mail, tasks, machines }[mode](world);
  console.log(inspect({ ...figures, seconds: Math.round(process.uptime()) }, { depth: null }));
  process.exitCode = Object.keys(found).length > 0 ? 1 : 0;
  console.log(process.exitCode ? `Failed: ${Object.keys(found).join(', ')}` : 'Every promise held.');
} finally {
  await world.close();
}
