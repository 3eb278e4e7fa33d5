// What both tools can do, measured in the same rounds.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { ACP_AGENT } from '../test/support/stand-in/install.js';
import { bareNode, interleave, median, now, printTable, printTimes, resourcesOf, round } from './measure.js';
import type { Tool } from './tool.js';

const ROUNDS = 100;
/** Lets the turn that the last sample caused end, so that the next finds an idle agent and idle cores. */
const REST_MS = 30;
const IDLE_AGENTS = 50;
const IDLE_MS = 30_000;
/** Those that only ask or tell the daemon. Others wait for a harness, git or ssh. */
const OTHER_COMMANDS = [
  ...['show ada', 'log ada --turns 1', 'messages', 'wait ada', 'daemon status', 'tasks', 'inbox', 'usage'],
  ...['machines', 'worktrees', 'whoami', 'search nothing', 'pause bea', 'resume bea', '--help', 'launch --help'],
];

type Works = Record<string, () => Promise<number>>;

function routes(tool: Tool): [string, string[]][] {
  return [
    [tool.name, tool.command],
    ...(tool.binary ? [[`${tool.name} binary`, tool.binary] as [string, string[]]] : []),
  ];
}

export async function untilPrompt(tool: Tool, send: (mark: string) => Promise<unknown>) {
  await delay(REST_MS);
  const [mark, start] = [tool.mark(), now()];
  await send(mark);
  return (await tool.arrival(mark)) - start;
}

export async function commands(tools: Tool[]) {
  const [nexus] = tools as [Tool];
  const works: Works = bareNode(nexus.world);
  for (const tool of tools) {
    await tool.launch('ada');
    const dm = await tool.sender('bea');
    for (const [route, command] of routes(tool)) {
      works[`${route}: members`] = () => tool.time(['members'], command);
      works[`${route}: dm`] = () => tool.time(['dm', 'ada', '-m', 'hello'], command).finally(() => delay(REST_MS));
      works[`${route}: dm to prompt`] = () =>
        untilPrompt(tool, (mark) => tool.time(['dm', 'ada', '-m', mark], command)).finally(() => delay(REST_MS));
    }
    works[`${tool.name}: MCP dm to prompt`] = () =>
      untilPrompt(tool, (mark) => dm('ada', mark)).finally(() => delay(REST_MS));
  }
  const rested = await nexus.sender('cal', { NEXUS_MCP_IDLE_MS: '10' });
  works['nexus: MCP dm to prompt, after a rest'] = () =>
    untilPrompt(nexus, (mark) => rested('ada', mark)).finally(() => delay(REST_MS));
  for (const line of OTHER_COMMANDS) works[`nexus: ${line}`] = () => nexus.time(line.split(' '));
  printTimes('Commands and delivery', await interleave(ROUNDS, works));
}

/** Eight agents' MCP servers send to four agents as fast as they are answered, with one call or eight in flight. */
export async function throughput(tools: Tool[]) {
  const [SENDERS, RECEIVERS, MESSAGES] = [8, 4, 2000];
  const works: Works = {};
  for (const tool of tools) {
    const senders: ((to: string, message: string) => Promise<void>)[] = [];
    for (let index = 0; index < RECEIVERS; index++) await tool.launch(`receiver${index}`);
    for (let index = 0; index < SENDERS; index++) senders.push(await tool.sender(`sender${index}`));
    const rate = (inFlight: number) => async () => {
      const marks = Array.from({ length: MESSAGES }, () => tool.mark());
      const [start, unsent] = [now(), [...marks]];
      const sendAll = async (dm: (typeof senders)[number]) => {
        while (unsent.length > 0) await dm(`receiver${unsent.length % RECEIVERS}`, unsent.pop()!);
      };
      await Promise.all(senders.flatMap((dm) => Array.from({ length: inFlight }, () => sendAll(dm))));
      let end = 0;
      for (const mark of marks) end = Math.max(end, await tool.arrival(mark));
      return MESSAGES / ((end - start) / 1000);
    };
    for (const inFlight of [1, 8]) works[`${tool.name}: ${inFlight} in flight`] = rate(inFlight);
  }
  const rates = Object.entries(await interleave(3, works));
  const row = (values: number[]) => ({ median: round(median(values), 0), lowest: round(Math.min(...values), 0) });
  printTable(
    'Messages a second, accepted and delivered',
    Object.fromEntries(rates.map(([name, values]) => [name, row(values)])),
  );
}

/** The peer does not revive an agent under a running daemon, so this is Nexus alone. */
export async function revival([nexus]: Tool[]) {
  const tool = nexus!;
  const api = await tool.api();
  await tool.launch('dead');
  const dm = await tool.sender('waker');
  const killThen = (send: (mark: string) => Promise<unknown>) => async () => {
    process.kill((await api.wait('dead')).pid!, 'SIGKILL');
    await api.wait('dead', { until: 'offline' });
    return untilPrompt(tool, send);
  };
  const ownStart = async () => {
    const start = now();
    const agent = spawn(process.execPath, [ACP_AGENT], { env: tool.world.env });
    agent.stdin.end('{"id":1,"method":"initialize"}\n');
    await once(agent.stdout, 'data');
    const ms = now() - start;
    await once(agent, 'close');
    return ms;
  };
  const works = {
    ...bareNode(tool.world),
    "the agent's own start": ownStart,
    'MCP dm to prompt': killThen((mark) => dm('dead', mark)),
    'dm to prompt': killThen((mark) => tool.time(['dm', 'dead', '-m', mark])),
  };
  printTimes('A message to a dead headless agent', await interleave(ROUNDS / 2, works));
}

export async function idle(tools: Tool[], flags: string[] = []) {
  for (const tool of tools) {
    for (let index = 0; index < IDLE_AGENTS; index++) {
      await tool.launch(`idle${index}`, flags);
      // A call makes the stand-in start its MCP server.
      await tool.time(['dm', `idle${index}`, '-m', '[[mcp whoami]]'], tool.binary);
    }
  }
  const bare = spawn(process.execPath, ['-e', 'process.stdin.resume()'], { env: {} });
  await delay(IDLE_MS);
  const own = await Promise.all(
    tools.map(async ({ world }) =>
      (await world.agentProcesses()).filter(({ args }) => !/acp-agent|daemon run/.test(args)),
    ),
  );
  const cpuMs = () =>
    tools.map(({ daemonPid }, index) => sum([daemonPid, ...own[index]!.map(({ pid }) => pid)], 'cpuMs'));
  const cpuPercent = async () => {
    const before = cpuMs();
    await delay(IDLE_MS);
    return cpuMs().map((after, index) => round(((after - before[index]!) / IDLE_MS) * 100, 3));
  };
  // V8 collects garbage about a minute after the last work, which the first reading may or may not catch.
  const early = await cpuPercent();
  await delay(2 * IDLE_MS);
  const late = await cpuPercent();
  const rows = tools.map(({ name, daemonPid }, index) => {
    const figures = {
      'CPU % of a core, 30 to 60 s': early[index],
      '120 to 150 s': late[index],
      'daemon RSS MB': round(resourcesOf(daemonPid).rss),
      'private MB for each agent': round(
        sum(
          own[index]!.map(({ pid }) => pid),
          'private',
        ) / IDLE_AGENTS,
      ),
    };
    return [name, figures] as const;
  });
  printTable(`Idle, with ${IDLE_AGENTS} agents`, {
    ...Object.fromEntries(rows),
    'bare node': { 'daemon RSS MB': round(resourcesOf(bare.pid!).rss) },
  });
  bare.kill();
}

/** The same with MCP servers that do not rest, as while an agent uses its tools. */
export function idleAwake([nexus]: Tool[]) {
  return idle([nexus!], ['--env', `NEXUS_MCP_IDLE_MS=${100 * IDLE_MS}`]);
}

export function sum(pids: number[], field: 'cpuMs' | 'private') {
  return pids.reduce((total, pid) => total + resourcesOf(pid)[field], 0);
}
