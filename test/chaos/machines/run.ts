import { setMaxListeners } from 'node:events';
import { splitAddress } from '../../../src/protocol/address.js';
import { NEXUS } from '../../../src/protocol/names.js';
import { seen, type Seen } from '../../support/stand-in/install.js';
import { World } from '../../support/world.js';
import { strays as straysOf } from '../processes.js';
import { drain, type Plan } from '../run.js';
import { judge, type Case, type Posted } from './judge.js';
import { buildNetwork, type Network, type Site } from './network.js';
import { Saboteur } from './saboteur.js';
import { INBOX, Traffic } from './traffic.js';

type Progress = (text: string) => void;

/** Sends mail between three machines while their links and daemons are harmed. It closes `laptop` with the other two. */
export async function runMachineChaos(laptop: World, plan: Plan, progress: Progress = () => {}, signal?: AbortSignal) {
  if (plan.agents < 3) throw new Error('Three machines need at least three agents.');
  const worlds = { laptop, box: new World(), gpu: new World() };
  const over = new AbortController();
  const ended = AbortSignal.any([over.signal, ...(signal ? [signal] : [])]);
  // Each sender and each open wait listens to it.
  setMaxListeners(0, ended);
  try {
    const network = await buildNetwork(worlds, plan.agents);
    return await run(network, plan, progress, ended);
  } finally {
    over.abort();
    for (const world of Object.values(worlds)) await world.close();
  }
}

async function run(network: Network, plan: Plan, progress: Progress, signal: AbortSignal) {
  const { sites, ways } = network;
  const saboteur = new Saboteur(network, plan.seed, signal);
  const traffic = new Traffic(network, plan.seed + 1, signal);
  const { sent, refused } = traffic;
  await Promise.all([
    saboteur.strikeUntil(plan.faults, (count) => count % 50 || progress(`${count} faults, ${sent.length} messages`)),
    traffic.sendUntil(plan.messages, () => Math.ceil((saboteur.struck * plan.messages) / plan.faults)),
  ]);
  const figures = {
    faults: saboteur.counts,
    noticedByHeartbeat: saboteur.noticedByHeartbeat,
    dials: ways.reduce((sum, { wire }) => sum + wire.dials, 0),
  };
  await traffic.lastWord();
  await Promise.all(sites.map(({ nexus }) => drain(nexus, signal)));
  await traffic.settled();

  const strays = await leftBehind(network);
  // With no link left, each machine answers from its own journal.
  const receipts: Case['receipts'] = {};
  for (const { name, nexus } of sites) receipts[name] = await nexus.messages({ limit: Number.MAX_SAFE_INTEGER });
  const log = [...sites.flatMap(({ world }) => seen(world)), ...(await logOfInbox(sites[0]!))];
  const { twoCopies } = saboteur;
  const violations = judge({ sent, receipts, log, refused, twoCopies, strays });
  return { figures: { ...figures, ...describe(sent.filter(({ isLast }) => !isLast)) }, violations };
}

/** The inbox, as the log of an agent that took it all in one turn. Notes, such as of a killed daemon, are left out. */
async function logOfInbox({ nexus }: Site): Promise<Seen[]> {
  let text = '';
  for await (const { id, from } of nexus.inbox({ limit: Number.MAX_SAFE_INTEGER }))
    if (splitAddress(from).name !== NEXUS) text += ` id="${id}"`;
  const own = { at: 0, pid: 0, agent: INBOX };
  return [
    { ...own, event: 'start' },
    { ...own, event: 'prompt', text },
  ];
}

/** All but the daemons and tmux must go with the agents and the links. */
async function leftBehind({ sites, ways, agents }: Network) {
  for (const { site, sessionId } of agents) await site.nexus.stop(sessionId);
  for (const { name } of ways) await sites[0]!.nexus.removeMachine(name, { force: true });
  const left: string[] = [];
  for (const { name, world } of sites) {
    const { wire } = ways.find((way) => way.name === name) ?? {};
    left.push(...(await straysOf(world, () => wire?.processes() ?? [])).map(({ args }) => `${name}: ${args}`));
  }
  return left;
}

function describe(sent: Posted[]) {
  const count = (isSo: (message: Posted) => unknown) => sent.filter(isSo).length;
  const routeOf = ({ origin, destination }: Posted) => `${origin} to ${destination}`;
  const routes = [...new Set(sent.map(routeOf))].sort();
  return {
    messages: sent.length,
    routes: Object.fromEntries(routes.map((route) => [route, count((message) => routeOf(message) === route)])),
    fromPeople: count(({ from }) => from.startsWith('human')),
    toTheInbox: count(({ agent }) => agent === INBOX),
    waitedFor: count(({ answer }) => answer !== undefined),
    cancelsAsked: count(({ cancel }) => cancel),
    cancelsConfirmed: count(({ cancel }) => cancel === 'confirmed'),
  };
}
