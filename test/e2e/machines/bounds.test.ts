// A far side that breaks the rules harms only its own link.
import { describe, expect, test } from 'vitest';
import type { Agent } from '../../../src/protocol/agent.js';
import { LIMITS } from '../../../src/protocol/limits.js';
import { hearAlerts } from '../../support/alerts.js';
import { impostor } from './impostor.js';
import { envelopes, machineOf, pair, untilLink } from './pair.js';

async function withImpostor() {
  const { here, box } = await pair();
  const ada = await here.show('ada');
  const odd = await impostor(here, ada);
  const expectNoHarm = async () => {
    expect(await here.ask('bea@box', 'fine')).toBe('echo: fine');
    expect(box.wire.dials).toBe(1);
    expect(await (await here.client()).calls.call('faults', {})).toEqual([]);
  };
  return { here, box, ada, odd, expectNoHarm };
}

describe('a far side', () => {
  test('that sends garbage loses its link, and gets another', async () => {
    const { here, odd, expectNoHarm } = await withImpostor();
    const frame = (method: string, params: unknown) => `${JSON.stringify({ jsonrpc: '2.0', method, params })}\n`;
    const entry = (change: object) =>
      frame('agents', { entry: { agent: { ...odd.eve, ...change }, team: null }, removed: [] });
    const samples = [
      Buffer.from([0xff, 0x00, 0x1b, 0x0a]),
      'null\n',
      '[1]\n',
      frame('mail', { to: '../../x', round: 0, letters: [] }),
      entry({ name: '#(touch x)' }),
      entry({ since: 'never' }),
      'x'.repeat(LIMITS.frameLength + 1),
    ];
    for (const sample of samples) {
      const { socket, peer } = odd.latest();
      socket.write(sample);
      await peer.closed;
      await here.nexus('machine', 'connect', 'odd');
    }
    expect(await here.nexus('daemon', 'logs')).toContain('odd sent something that is no part of a link');

    odd.latest().peer.handle('call', () => ({ sessionId: 7 }));
    expect(await here.failure(['stop', 'eve@odd'])).toMatchObject({ code: 'unreachable' });
    await expectNoHarm();
  });

  test('that asks for more than mail gets nothing', async () => {
    const { here, box, ada, odd, expectNoHarm } = await withImpostor();
    const { peer } = odd.latest();
    const by = { id: 'human', label: 'human', kind: 'person', present: true };
    for (const method of ['launch', 'answer', 'log', 'send', 'join', 'names'])
      await expect(peer.request(method, { agent: 'ada' })).rejects.toThrow('not found');
    await expect(peer.request('call', { channel: 1, method: 'stop', params: { agent: 'ada' }, by })).rejects.toThrow();

    const own = await here.dm('ada', '[[say private]]', '--wait');
    await expect(peer.request('outcome', { channel: 2, id: own.id })).rejects.toThrow('no message');
    await here.nexus('pause', 'bea@box');
    const others = await here.dm('bea@box', 'not yours');
    peer.notify('cancel', { id: others.id, attempt: 1 });
    peer.notify('receipts', {
      receipts: [{ is: 'here', id: others.id, took: 1, progress: { state: 'done', attempt: 1 }, held: null }],
    });
    const third = { id: 's_x', label: 'bea', machine: { id: 'n_aaaaaaaaaaaa', name: 'box' } };
    const refused = [
      odd.mail(ada.sessionId, { id: own.id }),
      odd.mail(ada.sessionId, { from: third }),
      odd.mail('s_none'),
    ];
    const unawaited = odd.mail(ada.sessionId, { from: { id: 'human', label: 'human' }, hop: 0 });
    await here.until('ada', 'idle');
    await expect.poll(() => odd.receipts.filter(({ is }) => is === 'refused').map(({ id }) => id)).toEqual(refused);
    await here.untilMessage(unawaited, 'done');
    expect(await peer.request('outcome', { channel: 3, id: unawaited })).toEqual({});
    expect(envelopes(here)).toMatchObject([{ id: own.id }, { from: 'human@odd', kind: 'agent' }]);
    expect(await here.message(others.id)).toMatchObject({ state: 'queued' });

    const bea = await box.far.show('bea');
    for (const agent of [ada, bea, { ...odd.eve, detail: '\x1b]0;x\x07busy', tmux: { socket: '/s', pane: '%1' } }])
      peer.notify('agents', { entry: { agent, team: null }, removed: [] });
    await peer.request('ping', {});
    expect(await here.json<Agent[]>('members')).toMatchObject([
      { name: 'ada', machine: null },
      { name: 'bea', machine: 'box' },
      { name: 'eve', detail: 'busy', tmux: null },
    ]);
    await here.nexus('resume', 'bea@box');
    await here.until('bea@box', 'idle');
    await expectNoHarm();
  });

  test('that floods is held to its share of a queue, of the inbox and of the alerts', async () => {
    const { here, ada, odd, expectNoHarm } = await withImpostor();
    const alerts = hearAlerts(here);
    const { peer, socket } = odd.latest();
    await here.nexus('pause', 'ada');
    const body = 'x'.repeat(LIMITS.bodyBytes);
    for (let sent = 0; sent < 40; sent++) for (const to of [ada.sessionId, 'human']) odd.mail(to, { body });
    for (let sent = 0; sent < 1000; sent++) peer.notify('alert', { kind: 'waiting', agent: 'eve', text: 'ring' });
    await peer.request('ping', {});
    await expect.poll(() => odd.receipts.filter(({ is }) => is === 'later')).toHaveLength(2);
    expect((await here.show('ada')).queued).toBeLessThan(40);
    expect(await here.dm('ada', body.slice(0, 100_000))).toMatchObject({ state: 'queued' });
    await expect.poll(() => alerts().length).toBe(30);

    for (let id = 0; id <= 2 * LIMITS.agents && !socket.destroyed; id++)
      peer.notify('agents', { entry: { agent: { ...odd.eve, sessionId: `s_f${id}` }, team: null }, removed: [] });
    await peer.closed;
    await here.nexus('machine', 'connect', 'odd');
    await untilLink(here, 'up', 'odd');
    expect(await machineOf(here, 'odd')).toMatchObject({ agents: 1 });
    await expectNoHarm();
  });
});
