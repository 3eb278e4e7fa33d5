// How Nexus behaves at ten times the usual size, and after long use.
import { appendFileSync, statSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { recordPath } from '../src/store/record.js';
import { toFrame } from '../src/transport/framing.js';
import { bareNode, interleave, median, printTable, resourcesOf, round } from './measure.js';
import { startNexus, type Tool } from './tool.js';

const SIZES = [
  { agents: 20, messages: 10_000, recordMegabytes: 10 },
  { agents: 200, messages: 100_000, recordMegabytes: 100 },
];

export async function growth() {
  const columns: Record<string, Record<string, number>> = {};
  for (const size of SIZES) {
    const tool = await startNexus();
    try {
      await fill(tool, size);
      for (const [name, value] of Object.entries(await measure(tool)))
        (columns[name] ??= {})[Object.values(size).join(' / ')] = value;
    } finally {
      await tool.close();
    }
  }
  printTable('Median ms by running agents / messages / MB of record', columns);
}

async function fill(tool: Tool, { agents, messages, recordMegabytes }: (typeof SIZES)[number]) {
  const nexus = await tool.api();
  const names = Array.from({ length: agents }, (_, index) => `a${index}`);
  for (const name of names) await nexus.launch({ name, harness: 'stand-in' });
  for (let sent = 0; sent < messages; sent += 1000) {
    await Promise.all(
      Array.from({ length: 1000 }, (_, index) => nexus.send(names[1 + (index % 4)]!, 'a usual message of some length')),
    );
    for (const name of names.slice(1, 5)) await nexus.wait(name);
  }
  // The record is written directly: the same rows from a stand-in would only take longer.
  const path = recordPath(tool.world.nexusHome, (await nexus.stop('a0')).sessionId);
  const at = new Date().toISOString();
  for (let turn = 1; statSync(path).size < recordMegabytes * 1e6; turn++) {
    const items = [
      ...Array.from({ length: 20 }, () => ({ kind: 'text', text: 'some words '.repeat(40) })),
      { kind: 'turn_end', outcome: 'completed' },
    ];
    appendFileSync(path, items.map((item, index) => toFrame({ seq: turn * 100 + index, at, turn, ...item })).join(''));
  }
}

async function measure(tool: Tool) {
  const run = (line: string) => () => tool.time(line.split(' '));
  const lines = ['dm a1 hello', 'members', 'messages', 'log a0 --turns 1'];
  const samples = {
    ...(await interleave(20, {
      ...bareNode(tool.world),
      ...Object.fromEntries(lines.map((line) => [line, run(line)])),
    })),
    ...(await interleave(5, { 'daemon start': () => run('daemon stop')().then(run('daemon start')) })),
    ...(await interleave(5, { search: run('search needle --agent a0') })),
  };
  const { pid } = await tool.world.json<{ pid: number }>('daemon', 'status');
  const medians = Object.entries(samples).map(([name, values]) => [name, round(median(values))] as const);
  return { ...Object.fromEntries(medians), 'daemon peak MB, with search': round(resourcesOf(pid).peak) };
}

export async function longUse([tool]: Tool[]) {
  const nexus = await tool!.api();
  const rows: Record<string, object> = {};
  for (let cycle = 1; cycle <= 1000; cycle++) {
    await nexus.launch({ name: 'brief', harness: 'stand-in' });
    await nexus.ask('brief', 'hello');
    await nexus.stop('brief');
    await nexus.remove('brief');
    if (cycle !== 100 && cycle % 250 !== 0) continue;
    // V8 gives memory back only once it has been idle for a while.
    await delay(20_000);
    const { files, watches, rss } = resourcesOf(tool!.daemonPid);
    rows[`after ${cycle}`] = {
      'open files': files,
      watches,
      'RSS MB': round(rss),
      'stray processes': (await tool!.world.agentProcesses()).length,
    };
  }
  printTable('The daemon, over cycles of launch, message, stop and rm', rows);
}
