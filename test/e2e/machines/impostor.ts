import { once } from 'node:events';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { Agent } from '../../../src/protocol/agent.js';
import { requests } from '../../../src/protocol/daemon-api.js';
import type { Receipt } from '../../../src/protocol/link-api.js';
import { answerLine } from '../../../src/transport/link-marker.js';
import { linePeer, type Peer } from '../../../src/transport/rpc.js';
import { listen } from '../../../src/transport/sockets.js';
import type { World } from '../../support/world.js';

const SPLICE = `const socket = require('net').connect(process.argv[2]);
process.stdin.pipe(socket).pipe(process.stdout);
socket.on('close', process.exit).on('error', () => process.exit());`;

/** Adds a machine `odd`, whose end of the link is the test's. It greets properly, with one agent `eve` like `model`. */
export async function impostor(here: World, model: Agent) {
  const eve = { ...model, sessionId: 's_eve', name: 'eve' };
  const links: { peer: Peer; socket: Socket }[] = [];
  const receipts: Receipt[] = [];
  const path = join(here.root, 'odd');
  const greet = async (socket: Socket) => {
    const [script] = (await once(socket, 'data')) as [Buffer];
    const nonce = /nonce=(\w+)/.exec(script.toString())![1]!;
    socket.write(answerLine(nonce, 'up', JSON.stringify({ node: '/node', nexus: '/nexus' })));
    const peer = linePeer(socket, socket);
    const beat = setInterval(() => socket.write('\n'), 1000);
    void peer.closed.then(() => clearInterval(beat));
    peer.handle('ping', () => null);
    peer.handle('receipts', (said) => receipts.push(...(said as { receipts: Receipt[] }).receipts));
    peer.handle('join', () => {
      peer.notify('joined', { knownAs: 'laptop', now: Date.now(), inboxAt: 0 });
      peer.notify('agents', { entry: { agent: eve, team: null }, removed: [], all: [eve.sessionId] });
      return links.push({ peer, socket });
    });
    peer.notify('hello', { protocol: 1, version: '9', id: 'n_oddoddoddodd', run: 'r', can: Object.keys(requests) });
  };
  const server = await listen(path, (socket) => void greet(socket.on('error', () => {})));
  onTestFinished(() => void server.close());
  await here.nexus('machine', 'add', 'odd', '--command', `node ${here.write('splice.cjs', SPLICE)} ${path}`);

  let count = 0;
  const mail = (to: string, letter: object = {}, machine?: string) => {
    const from = { id: eve.sessionId, label: eve.name };
    const whole = { id: `m_odd${++count}`, attempt: 1, from, body: 'hi', timing: 'yield_turn', hop: 1, awaited: false };
    links.at(-1)!.peer.notify('mail', { to, machine, round: 0, letters: [{ ...whole, ...letter }] });
    return { ...whole, ...letter }.id;
  };
  return { eve, links, receipts, mail, latest: () => links.at(-1)! };
}
