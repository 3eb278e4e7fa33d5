// npm run bench -- [--peer FOLDER] [PART…]
import { parseArgs } from 'node:util';
import { growth, longUse } from './growth.js';
import { MACHINE_PARTS, machines } from './machines.js';
import { commands, idle, idleAwake, revival, throughput } from './side-by-side.js';
import { sleep } from './sleep.js';
import { TASK_PARTS, tasks } from './tasks.js';
import { vendorStart } from './tasks/vendor-start.js';
import { startNexus, startPeer, type Tool } from './tool.js';
import { headedLatency, turnOverhead } from './vendors.js';
import { web } from './web.js';

const PARTS: Record<string, (tools: Tool[]) => Promise<void>> = {
  ...{ commands, throughput, revival, idle, growth },
  ...{ 'idle-awake': idleAwake, 'long-use': longUse, 'turn-overhead': turnOverhead, 'headed-latency': headedLatency },
  ...{ tasks, ...TASK_PARTS, 'task-vendor-start': vendorStart },
  ...{ machines, ...MACHINE_PARTS },
  ...{ sleep, web },
};
const USUAL = ['commands', 'throughput', 'revival', 'idle', 'tasks'];

const { values, positionals } = parseArgs({ options: { peer: { type: 'string' } }, allowPositionals: true });
for (const name of positionals.length > 0 ? positionals : USUAL) {
  const part = PARTS[name];
  if (!part) throw new Error(`There is no part "${name}". The parts are ${Object.keys(PARTS).join(', ')}.`);
  const tools = [await startNexus()];
  try {
    if (values.peer) tools.push(await startPeer(values.peer));
    await part(tools);
  } finally {
    for (const tool of tools) await tool.close();
  }
}
