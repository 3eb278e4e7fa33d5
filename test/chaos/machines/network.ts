// Three machines. The laptop dials the other two through a real sshd, and they reach each other through it.
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Nexus } from '../../../src/client/index.js';
import { openWay, type Way } from '../../support/machines.js';
import { installStandInTui } from '../../support/stand-in-tui/install.js';
import { installStandIn } from '../../support/stand-in/install.js';
import type { World } from '../../support/world.js';
import { KINDS } from '../run.js';

const PATIENCE_MS = 120_000;

export interface Site {
  name: string;
  world: World;
  /** As its person. */
  nexus: Nexus;
}

export interface Party {
  name: string;
  site: Site;
  /** It acts as this party. */
  nexus: Nexus;
}

export interface Network {
  /** The laptop is the first. */
  sites: Site[];
  ways: Way[];
  agents: (Party & { sessionId: string })[];
}

export async function buildNetwork(worlds: Record<string, World>, count: number): Promise<Network> {
  const sites: Site[] = [];
  for (const [name, world] of Object.entries(worlds)) {
    installStandIn(world);
    installStandInTui(world);
    // Agents write to each other all through the run.
    world.write(join(world.nexusHome, 'config.toml'), 'hop_limit = 1000000\n');
    sites.push({ name, world, nexus: await world.client() });
  }
  const [laptop, ...others] = sites as [Site, ...Site[]];
  const ways = others.map(({ name, world }) => openWay(laptop.world, world, name, { style: 'ssh' }));
  for (const way of ways) await way.add();

  const agents: Network['agents'] = [];
  for (let index = 0; index < count; index++) {
    const site = sites[index % sites.length]!;
    const round = Math.floor(index / sites.length);
    // Each name is in use on every machine.
    const name = `agent${round}`;
    const agent = await site.nexus.launch({ ...KINDS[(index + round) % KINDS.length]!, name, cwd: site.world.project });
    const nexus = await site.world.client({ NEXUS_SESSION_ID: agent.sessionId });
    agents.push({ name, site, nexus, sessionId: agent.sessionId });
  }
  for (const { name, nexus } of sites)
    await until(`${name} does not list every agent`, async () => (await nexus.members()).length === count);
  return { sites, ways, agents };
}

/** Throws the complaint if that takes minutes. */
export async function until<T>(complaint: string, look: () => Promise<T | false> | T | false, signal?: AbortSignal) {
  for (const end = performance.now() + PATIENCE_MS; performance.now() < end; await delay(50, undefined, { signal })) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`${complaint} after ${PATIENCE_MS / 1000} s.`);
}
