import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type * as Api from '../../src/client/index.js';
import { installStandInTui } from '../support/stand-in-tui/install.js';
import { installStandIn, seen } from '../support/stand-in/install.js';
import type { World } from '../support/world.js';
import { Faults, type Target } from './faults.js';
import { judge, withCases, type Sent } from './judge.js';
import { strays } from './processes.js';
import { pickWith, randomNumbers } from './random.js';

export interface Plan {
  seed: number;
  faults: number;
  messages: number;
  agents: number;
}

const SENDERS = 4;
const LONGEST_GAP_MS = 300;
const CALM_MS = 1000;
const DRAIN_MS = 180_000;
const EVERYTHING: Target[] = [
  'daemon',
  'daemon',
  'daemon',
  'host',
  'host',
  'host',
  'harness',
  'harness',
  'harness',
  'harness',
  'tmux',
];
export const KINDS: Api.LaunchOptions[] = [
  { harness: 'stand-in' },
  { harness: 'claude', backend: 'tmux' },
  { harness: 'claude', backend: 'pty' },
];

/** Sends mail while processes are killed and frozen. The first fifth of the faults hit only the daemon. */
export async function runChaos(world: World, plan: Plan, progress: (text: string) => void = () => {}) {
  installStandIn(world);
  installStandInTui(world);
  const { Nexus } = (await import(
    pathToFileURL(join(dirname(world.nexusBin), '../dist/client.js')).href
  )) as typeof Api;
  const nexus = new Nexus({ env: world.env });
  const launch = (index: number) => nexus.launch({ ...KINDS[index % KINDS.length]!, cwd: world.project });
  const agents: string[] = [];
  while (agents.length < plan.agents) agents.push((await launch(agents.length)).sessionId);

  const faults = new Faults(world, randomNumbers(plan.seed), agents);
  const [choose, pace] = [randomNumbers(plan.seed + 1), randomNumbers(plan.seed + 2)];
  const pick = <T>(options: T[], random = choose) => pickWith(random, options);
  const sent: Sent[] = [];
  let [struck, allowed, started, tick] = [0, 0, 0, 0];

  // Senders keep pace with the faults, so that these fall in the midst of traffic from first to last.
  async function sendUntil(total: number) {
    while (started < total) {
      await delay(choose() * 40);
      if (started >= Math.min(allowed, total)) continue;
      started++;
      const [agent, began] = [pick(agents), ++tick];
      const timing = pick<Api.Timing>(['interrupt', 'yield_turn', 'after_tool_loop']);
      const { id } = await nexus.send(agent, `[[work ${Math.floor(choose() * 20)}]] [[say ok]]`, { timing });
      sent.push({ id, agent, began, accepted: ++tick });
    }
  }
  async function strikeUntil(total: number, targets: Target[]) {
    while (struck < total) {
      allowed = Math.ceil(((struck + 2) * plan.messages) / plan.faults);
      await delay(pace() * LONGEST_GAP_MS);
      const hit = await faults.strike(pick(targets, pace));
      if (hit && ++struck % 50 === 0) progress(`${struck} faults, ${sent.length} messages`);
      // Mostly the daemon gets to start. Otherwise a slow machine would see nothing but its starts being killed.
      if (pace() < 0.7 || !hit) await nexus.members();
      if (struck % 5 === 0) await faults.lookForCopies();
    }
    await faults.thawed();
  }
  // So that faults fall into launches too. Such a launch may fail, but must leave no process behind.
  async function launchUntil(total: number) {
    while (struck < total) {
      await launch(struck).catch(() => {});
      const extras = (await nexus.members()).filter(({ sessionId }) => !agents.includes(sessionId));
      for (const { sessionId } of extras) await nexus.remove(sessionId).catch(() => {});
      await delay(1000);
    }
  }
  async function phase(share: number, targets: Target[]) {
    const total = Math.ceil(plan.faults * share);
    const senders = Array.from({ length: SENDERS }, () => sendUntil(Math.ceil(plan.messages * share)));
    await Promise.all([strikeUntil(total, targets), launchUntil(total), ...senders]);
    await drain(nexus);
    return judgeAll();
  }
  async function lastWord() {
    // A kill is noticed a moment later, and mail that gets in between has rightly an unknown outcome.
    await delay(CALM_MS);
    for (const agent of agents) {
      const began = ++tick;
      const { id } = await nexus.send(agent, '[[say last]]', { timing: 'yield_turn' });
      sent.push({ id, agent, began, accepted: ++tick, isLast: true });
    }
    await drain(nexus);
    return judgeAll();
  }
  const judgeAll = async () => judge(sent, await nexus.messages({ limit: Number.MAX_SAFE_INTEGER }), seen(world));

  const daemonOnly = await phase(0.2, ['daemon']);
  await phase(1, EVERYTHING);
  const verdict = await lastWord();
  for (const { sessionId } of await nexus.members()) await nexus.stop(sessionId);
  return {
    ...{ faults: faults.counts, messages: sent.length - agents.length, ...verdict },
    twoCopies: [...verdict.twoCopies, ...faults.twoCopies],
    deadLettersOfDaemonFaults: daemonOnly.deadLetters,
    strays: await strays(world),
  };
}

export function violations(result: Awaited<ReturnType<typeof runChaos>>) {
  const { lost, twice, outOfOrder, overlapping, twoCopies, deaf, strays, deadLettersOfDaemonFaults } = result;
  const found = { lost, twice, outOfOrder, overlapping, twoCopies, deaf, strays, deadLettersOfDaemonFaults };
  return withCases(found);
}

/** What is still on its way at the limit is left for the judge to count as lost. */
export async function drain(nexus: Api.Nexus, signal?: AbortSignal) {
  for (const end = performance.now() + DRAIN_MS; performance.now() < end; await delay(200, undefined, { signal })) {
    const states: Api.MessageState[] = ['queued', 'sending', 'delivered'];
    const recent = await nexus.messages({ limit: Number.MAX_SAFE_INTEGER });
    if (!recent.some(({ state }) => states.includes(state))) return;
  }
}
