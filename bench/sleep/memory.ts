import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { listProcesses } from '../../src/system/processes.js';
import { median, printTable, resourcesOf, round } from '../measure.js';
import type { Fleet, Subject } from './fleet.js';

const AWAKE = 3;
const REST_MS = 20_000;
const CPU_WINDOW_MS = 10_000;

/** It leaves all of them asleep. */
export async function memory(fleet: Fleet) {
  const { agents, world } = fleet;
  const [awake, sleepers] = [agents.slice(0, AWAKE), agents.slice(AWAKE)];
  const daemon = (await world.json<{ pid: number }>('daemon', 'status')).pid;
  const tmux = Number(await world.tmux('display-message', '-p', '#{pid}'));
  const readAll = async () => {
    await delay(REST_MS);
    const all = withDescendants([daemon, tmux, ...(await world.agentProcesses()).map(({ pid }) => pid)]);
    return { processes: all.length, ...memoryOf(all), daemon: memoryOf([daemon]).pss, tmux: memoryOf([tmux]).pss };
  };
  const putAllToSleep = async () => {
    fleet.sleepAfter('1s');
    for (const agent of agents) await fleet.untilAsleep(agent);
  };

  const before = await readAll();
  await putAllToSleep();
  fleet.sleepAfter('never');
  for (const agent of awake) await fleet.takeTurn(agent);
  const after = await readAll();
  const row = ({ processes, pss, daemon, tmux }: typeof before) => ({
    processes,
    'PSS, MB': round(pss),
    'of that the daemon': round(daemon),
    'and tmux': round(tmux),
    'share, %': round((100 * pss) / before.pss),
  });
  printTable(`${agents.length} headed agents`, {
    'all awake': row(before),
    [`awake: ${awake.map(({ rig }) => rig.harness).join(', ')}`]: row(after),
  });

  const panes = await Promise.all(sleepers.map((agent) => processesOfPane(fleet, agent)));
  const spread = (values: number[]) => ({ median: round(median(values), 2), most: round(Math.max(...values), 2) });
  printTable('One sleeping pane, MB', {
    PSS: spread(panes.map((pids) => memoryOf(pids).pss)),
    RSS: spread(panes.map((pids) => memoryOf(pids).rss)),
  });
  await printCpu({ [`${sleepers.length} sleepers`]: panes.flat(), daemon: [daemon], tmux: [tmux] });
  await putAllToSleep();
}

async function processesOfPane({ nexus, world }: Fleet, { name }: Subject) {
  const { tmux, state } = await nexus.show(name);
  if (state !== 'asleep' || !tmux) throw new Error(`${name} is ${state}, and should sleep in a pane.`);
  return withDescendants([
    Number(await world.tmux('-S', tmux.socket, 'display-message', '-p', '-t', tmux.pane, '#{pane_pid}')),
  ]);
}

async function printCpu(groups: Record<string, number[]>) {
  const cpuOf = (pids: number[]) => pids.reduce((sum, pid) => sum + resourcesOf(pid).cpuMs, 0);
  const first = Object.entries(groups).map(([name, pids]) => ({ name, pids, ms: cpuOf(pids) }));
  await delay(CPU_WINDOW_MS);
  const rows = first.map(({ name, pids, ms }) => [name, { 'CPU ms': round(cpuOf(pids) - ms, 2) }] as const);
  printTable(`At rest over ${CPU_WINDOW_MS / 1000} s`, Object.fromEntries(rows));
}

function withDescendants(roots: number[]) {
  const processes = listProcesses();
  const found = new Set(roots);
  for (const pid of found) for (const each of processes) if (each.parent === pid) found.add(each.pid);
  return [...found];
}

/** In MB. PSS splits each shared page among those who map it, so it adds up where RSS does not. */
function memoryOf(pids: number[]) {
  const rollups = pids.map((pid) => {
    try {
      return readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8');
    } catch (error) {
      if (['ENOENT', 'ESRCH'].includes((error as NodeJS.ErrnoException).code!)) return '';
      throw error;
    }
  });
  const sum = (field: RegExp) => rollups.reduce((total, text) => total + Number(field.exec(text)?.[1] ?? 0) / 1024, 0);
  return { pss: sum(/^Pss:\s*(\d+)/m), rss: sum(/^Rss:\s*(\d+)/m) };
}
