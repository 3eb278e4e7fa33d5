// Many machines: `members`, the daemon at rest, and what one link costs.
import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { BEAT_MS } from '../../src/daemon/machines/link.js';
import { until } from '../../test/chaos/machines/network.js';
import { bareNode, count, interleave, median, now, printMarkdown, resourcesOf, round } from '../measure.js';
import { sum } from '../side-by-side.js';
import type { Tool } from '../tool.js';
import { BY_SSH, withFleet, type Far } from './fleet.js';

const AGENTS = 10;
const [ROUNDS, SSH_ROUNDS, TURNS] = [20, 1, 10];
/** V8 collects garbage once, at some time after the last work. That would make or break a short reading. */
const WATCH_MS = 32 * BEAT_MS;
const STAND_IN = { harness: 'stand-in' };

export function scale() {
  const size = count('BENCH_MACHINES', 32, 2);
  return withFleet(async ({ laptop, start, link }) => {
    const fars: Far[] = [];
    await twoAtATime(size, async (index) => {
      const far = await link(`m${index}`, { wired: false });
      fars.push(far);
      const there = await far.tool.api();
      for (let agent = 0; agent < AGENTS; agent++)
        await there.launch({ ...STAND_IN, name: `a${agent}`, cwd: far.tool.world.project });
    });
    const nexus = await laptop.api();
    const countIdle = async () =>
      (await nexus.members()).filter((each) => each.reachable && each.state === 'idle').length;
    await until('Not every far agent is listed as idle', async () => (await countIdle()) === size * AGENTS);

    await costs(laptop, fars);
    const twin = await start();
    const here = await twin.api();
    // Stopped, since running ones would double the memory of the run.
    await twoAtATime(size * AGENTS, async (index) => {
      const { sessionId } = await here.launch({ ...STAND_IN, name: `a${index}`, cwd: twin.world.project });
      await here.stop(sessionId);
    });
    await members(laptop, twin, fars);
  });
}

async function members(laptop: Tool, twin: Tool, fars: Far[]) {
  const samples = await interleave(ROUNDS, {
    ...bareNode(laptop.world),
    few: () => fars[0]!.tool.time(['members']),
    local: () => twin.time(['members']),
    far: () => laptop.time(['members']),
  });
  await twoAtATime(fars.length, (index) => fars[index]!.startMaster());
  const onAll = (way: number) => async () => {
    const start = now();
    await Promise.all(fars.map(({ bySsh }) => bySsh[way]!(['members'])));
    return now() - start;
  };
  Object.assign(samples, await interleave(SSH_ROUNDS, { byMaster: onAll(0), byNewSsh: onAll(1) }, 0));
  const ms = (name: string) => round(median(samples[name]!));
  const times = (name: string, base: string) => `${round(ms(name) / ms(base), 2)}x`;
  const all = fars.length * AGENTS;
  const row = (label: string, name: string) => [label, ms(name), times(name, 'local'), times(name, 'few')];
  printMarkdown(
    `nexus members. Medians of ${ROUNDS} in ms, and one round by ssh; node -e 0 took ${ms('node -e 0')}.`,
    ['`members`', 'Milliseconds', `Beside ${all} local`, `Beside ${AGENTS} local`],
    [
      row(`${AGENTS} local agents`, 'few'),
      row(`${all} local agents`, 'local'),
      row(`${all} on ${fars.length} machines`, 'far'),
      row(`${BY_SSH[0]}, to all at once`, 'byMaster'),
      row(`${BY_SSH[1]}, to all at once`, 'byNewSsh'),
    ],
  );
}

async function costs(laptop: Tool, fars: Far[]) {
  const pidsOf = async ({ world }: Tool, pattern: RegExp) =>
    (await world.processes()).flatMap(({ pid, args }) => (pattern.test(args) ? pid : []));
  const sshs = await pidsOf(laptop, /^\S*ssh /);
  const ends = [...(await pidsOf(fars[0]!.tool, /bin\/link\.cjs/)), ...(await pidsOf(fars[1]!.tool, /bin\/link\.cjs/))];
  // The far process writes each byte of either direction once.
  const bytes = () => ends.map((pid) => Number(/wchar: (\d+)/.exec(readFileSync(`/proc/${pid}/io`, 'utf8'))![1]));
  const read = () => ({ at: now(), daemon: sum([laptop.daemonPid], 'cpuMs'), ssh: sum(sshs, 'cpuMs'), bytes: bytes() });

  const before = read();
  await delay(WATCH_MS);
  const rested = read();
  const share = (of: 'daemon' | 'ssh') => round((100 * (rested[of] - before[of])) / (rested.at - before.at), 2);
  const bytesPerMs = (rested.bytes[0]! - before.bytes[0]!) / (rested.at - before.at);
  const megabytes = (pid: number) => `${round(resourcesOf(pid).private)} MB (${round(resourcesOf(pid).rss)})`;
  const memory = [laptop.daemonPid, sshs[0]!, ends[0]!].map(megabytes);

  const there = await fars[0]!.tool.api();
  for (let turn = 0; turn < TURNS; turn++) {
    await there.ask('a0', '[[work 250]]');
    await delay(250);
  }
  const worked = read();
  const perChange = (end: number) =>
    round((worked.bytes[end]! - rested.bytes[end]! - bytesPerMs * (worked.at - rested.at)) / (2 * TURNS), 0);
  printMarkdown(
    `At rest for ${WATCH_MS / 1000} s from the last launch; then ${TURNS} turns of one far agent.`,
    [`With ${fars.length} machines`, 'Cost'],
    [
      ['The CPU of the daemon that connects', `${share('daemon')}% of a core`],
      [`The CPU of its ${sshs.length} ssh processes`, `${share('ssh')}% of a core`],
      ["That daemon's private memory (RSS)", memory[0]!],
      ['One ssh', memory[1]!],
      ['One far process', memory[2]!],
      ['One link at rest, both ways', `${round(bytesPerMs * 1000)} bytes a second`],
      ["A change of a far agent's state, on its own link", `${perChange(0)} bytes`],
      ['The same change, on each other link', `${perChange(1)} bytes`],
    ],
  );
}

async function twoAtATime(total: number, work: (index: number) => Promise<void>) {
  let next = 0;
  const worker = async () => {
    while (next < total) await work(next++);
  };
  // Both must have ended before the worlds are closed.
  for (const outcome of await Promise.allSettled([worker(), worker()]))
    if (outcome.status === 'rejected') throw outcome.reason;
}
