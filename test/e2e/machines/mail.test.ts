import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Agent } from '../../../src/protocol/agent.js';
import type { Message } from '../../../src/protocol/message.js';
import { linkedMachine, openWay } from '../../support/machines.js';
import { hold } from '../../support/stand-in/install.js';
import type { World } from '../../support/world.js';
import {
  bodies,
  deadLetters,
  envelopes,
  inbox,
  launchOn,
  machineOf,
  pair,
  partition,
  tool,
  untilLink,
} from './pair.js';

/** Fills the journal, so that an ended message leaves it. */
async function archive(world: World, id: string) {
  for (let filled = 0; filled < 2; filled++) await (await world.client()).send('human', 'x'.repeat(900_000));
  await world.nexus('daemon', 'restart');
  expect(world.files(join(world.nexusHome, 'journal'))['messages.jsonl']).not.toContain(id);
}

describe('mail between two machines', () => {
  test('carries the sender, the receipt and the answer, either way', async () => {
    const { here, far } = await pair();
    const asked = await here.dm('Bea@BOX', '[[say profiled]]', '--wait');
    expect(asked).toMatchObject({ to: 'bea@box', state: 'done', outcome: 'completed', turn: 1, answer: 'profiled' });
    expect(envelopes(far)).toMatchObject([{ from: 'human', kind: 'human', id: asked.id }]);
    expect((await here.show('bea@box')).lastTurn).toMatchObject({ seen: true });

    expect(await here.ask('ada', tool('dm', { to: 'bea@box', message: '[[say 42]]', wait: true }))).toBe('42');
    expect(envelopes(far).at(-1)).toMatchObject({ from: 'ada@laptop', kind: 'agent' });
    await here.ask('ada', tool('dm', { to: 'bea@box', message: tool('reply', { message: 'back' }) }));
    await expect.poll(() => envelopes(here).at(-1)).toMatchObject({ from: 'bea@box', kind: 'agent', body: 'back' });
  });

  test('gives its answer to a wait that is taken up again by a daemon that has never seen it open', async () => {
    const { here } = await pair();
    const { id, body } = await here.dm('bea@box', '[[say profiled]]', '--wait');
    await here.killDaemon();
    const again = { id, again: true, to: 'bea@box', body, wait: true };
    expect(await (await here.client()).calls.follow('send', again, {})).toMatchObject({ answer: 'profiled' });
  });

  test('from a person on the far side is not from the user', async () => {
    const { here, far } = await pair();
    await here.launch('--name', 'dee', '--accept-from', 'human,bea@box', 'stand-in');
    expect(await far.ask('ada@laptop', tool('reply', { message: 'who?' }))).toContain('human@box');
    expect(envelopes(here)).toMatchObject([{ from: 'human@box', kind: 'agent' }]);
    await expect.poll(() => inbox(far)).toMatchObject([{ from: 'ada@laptop', body: 'who?' }]);

    expect(await far.failure(['dm', 'dee@laptop', '-m', 'no'])).toMatchObject({ code: 'not_accepted' });
    await far.nexus('rename', 'bea', 'bee');
    expect(await far.ask('bee', tool('dm', { to: 'dee@laptop', message: 'yes', wait: true }))).toBe('echo: yes');
    expect(await deadLetters(here)).toEqual([]);
  });

  test('reads a list of senders in the terms of whoever launched, and a broadcast skips those who refuse', async () => {
    const { here, far } = await pair('--accept-from', 'ada');
    expect(await here.failure(['dm', 'bea@box', '-m', 'no'])).toMatchObject({ code: 'not_accepted' });
    expect(await here.json<Message[]>('broadcast', '-m', 'all')).toMatchObject([{ to: 'ada' }]);
    await here.until('ada', 'idle');
    await here.ask('ada', tool('broadcast', { message: 'yes' }));
    await expect.poll(() => bodies(far)).toEqual(['yes']);
    expect(await deadLetters(here)).toEqual([]);
  });

  test('counts hops across the link, and refuses a wait that would never end', async () => {
    const { here, far } = await pair();
    const circle = tool('dm', { to: 'ada@laptop', message: 'x', wait: true });
    expect(await here.ask('ada', tool('dm', { to: 'bea@box', message: circle, wait: true }))).toContain('never end');

    here.write(join(here.nexusHome, 'config.toml'), 'hop_limit = 1\n');
    await here.ask('ada', tool('dm', { to: 'bea@box', message: tool('reply', { message: 'second hop' }) }));
    await expect
      .poll(async () => (await far.json<Message[]>('messages')).find(({ body }) => body === 'second hop'))
      .toMatchObject({ state: 'queued', heldBecause: 'loop' });
  });

  test('that fails is one dead letter, told once, which either side can send again or purge', async () => {
    const { here, far } = await pair();
    const limit = far.write('limit', '');
    const failed = await here.untilMessage((await here.dm('bea@box', `[[limit ${limit}]]`)).id, 'failed');
    expect(await deadLetters(here)).toMatchObject([
      { id: failed.id, to: 'bea@box', error: { code: 'provider_limit' } },
    ]);
    await expect
      .poll(() => inbox(here))
      .toMatchObject([{ from: 'nexus@box', body: expect.stringContaining('"nexus retry bea@box"') as string }]);
    await far.run('rm', [limit]);
    await here.nexus('retry', 'bea@box');
    await here.untilMessage(failed.id, 'done');

    const again = await here.untilMessage((await here.dm('bea@box', '[[fail]]')).id, 'failed');
    await here.nexus('admin', 'dlq', 'requeue', again.id);
    await expect.poll(() => bodies(far).filter((body) => body === '[[fail]]')).toHaveLength(2);
    await here.untilMessage(again.id, 'failed');
    await here.nexus('admin', 'dlq', 'purge', again.id);
    const own = await far.untilMessage((await far.dm('bea', '[[fail]]')).id, 'failed');
    expect(await deadLetters(here)).toMatchObject([{ id: own.id, to: 'bea@box' }]);
    await here.nexus('admin', 'dlq', 'purge', own.id);
    expect(await deadLetters(far)).toEqual([]);
  });

  test('that is timed crosses at once, and falls due while the link is down', async () => {
    const { here, box, far } = await pair();
    const [soon, never] = [await here.dm('bea@box', 'soon', '--in', '3s'), await here.dm('bea@box', 'x', '--in', '1h')];
    await expect.poll(() => far.message(never.id)).toMatchObject({ heldBecause: 'scheduled' });
    await here.nexus('message', 'cancel', never.id);
    expect(await far.message(never.id)).toMatchObject({ state: 'cancelled' });
    await partition(here, box);
    await far.untilMessage(soon.id, 'done');
    box.wire.repair();
    await here.untilMessage(soon.id, 'done');
    expect(bodies(far)).toEqual(['soon']);
  });
});

describe('with the link down', () => {
  test('mail is held on both sides, outlasts both daemons, and then arrives once and in order', async () => {
    const { here, box, far } = await pair();
    const turn = hold(far);
    const waiting = here.ask('bea@box', `${turn.directive}[[say late]]`);
    await here.until('bea@box', 'busy');
    await partition(here, box);

    const sent = [await here.dm('bea@box', 'one'), await here.dm('bea@box', 'two')];
    expect(sent).toMatchObject(Array(2).fill({ state: 'queued', heldBecause: 'unreachable' }));
    const back = await far.dm('ada@laptop', 'three');
    await far.dm('bea', tool('dm', { to: 'human', message: 'while you slept' }), '--timing', 'yield_turn');
    turn.release();
    await expect.poll(() => inbox(far)).toHaveLength(1);
    await here.nexus('daemon', 'restart');
    await far.killDaemon();
    expect((await here.json<Agent[]>('members')).at(-1)).toMatchObject({
      name: 'bea',
      machine: 'box',
      state: 'busy',
      reachable: false,
      lastContact: expect.any(String) as string,
      queued: 2,
    });
    expect(await machineOf(here)).toMatchObject({ heldMail: 2 });

    box.wire.repair();
    expect(await waiting).toContain('late');
    await here.untilMessage(sent[1]!.id, 'done');
    await far.untilMessage(back.id, 'done');
    expect(bodies(far).slice(2)).toEqual(['one', 'two']);
    expect(bodies(here)).toEqual(['three']);
    await expect.poll(() => inbox(here)).toMatchObject([{ from: 'bea@box', body: 'while you slept' }]);
    expect(await deadLetters(here)).toEqual([]);
  });

  test('receipts are found again for mail that the far side has archived meanwhile', async () => {
    const { here, box, far } = await pair();
    await here.nexus('pause', 'bea@box');
    const client = await here.client();
    const sent = [await client.send('bea@box', '[[say a]]'), await client.send('bea@box', '[[say b]]')];
    await far.untilMessage(sent[1]!.id, 'queued');
    await partition(here, box);
    await far.nexus('resume', 'bea');
    await far.until('bea', 'idle');
    await archive(far, sent[0]!.id);
    box.wire.repair();
    for (const { id } of sent) await here.untilMessage(id, 'done');
    await expect.poll(() => inbox(here)).toHaveLength(2);
    expect(bodies(far)).toHaveLength(2);
  });

  test('a dead letter that is requeued here, and purged over there, is sent again', async () => {
    const { here, box, far } = await pair();
    const { id } = await here.untilMessage((await here.dm('bea@box', '[[fail]]')).id, 'failed');
    await partition(here, box);
    await here.nexus('admin', 'dlq', 'requeue', id);
    await far.nexus('admin', 'dlq', 'purge', id);
    await archive(far, id);
    box.wire.repair();
    await here.untilMessage(id, 'failed');
    await far.nexus('daemon', 'restart');
    expect(await deadLetters(far)).toMatchObject([{ id, body: '[[fail]]' }]);
    expect(bodies(far)).toHaveLength(2);
  });

  test('a cancel is confirmed only for mail that cannot have crossed', async () => {
    const { here, box, far } = await pair();
    await here.nexus('pause', 'bea@box');
    const crossed = await here.dm('bea@box', 'crossed');
    expect(crossed).toMatchObject({ heldBecause: 'paused' });
    box.wire.silence();
    const lost = await here.dm('bea@box', 'lost on the way');
    await partition(here, box);
    const held = await here.dm('bea@box', 'never left');

    expect(await here.json('message', 'cancel', held.id)).toMatchObject({ state: 'cancelled' });
    for (const { id } of [crossed, lost]) {
      expect(await here.failure(['message', 'cancel', id])).toMatchObject({ code: 'unreachable', exitCode: 1 });
      expect(await here.message(id)).toMatchObject({ state: 'queued' });
    }
    await here.killDaemon();
    box.wire.repair();
    for (const { id } of [crossed, lost]) await here.untilMessage(id, 'cancelled');
    await here.nexus('resume', 'bea@box');
    await here.ask('bea@box', 'after');
    expect(bodies(far)).toEqual(['after']);
  });

  test('a machine with mail on its way is removed only by force, and that mail is kept', async () => {
    const { here, box } = await pair();
    await partition(here, box);
    const { id } = await here.dm('bea@box', 'keep me');
    expect(await here.failure(['machine', 'rm', 'box'])).toMatchObject({ code: 'not_possible' });
    await here.nexus('machine', 'rm', 'box', '--force');
    expect(await deadLetters(here)).toMatchObject([{ id, body: 'keep me', to: 'bea@box' }]);
    expect(await here.json('members')).toMatchObject([{ name: 'ada' }]);
    expect(await here.failure(['dm', 'bea@box', '-m', 'x'])).toMatchObject({ code: 'no_such_machine', exitCode: 3 });
    expect(await box.far.show('bea')).toMatchObject({ state: 'idle' });
  });
});

describe('three machines', () => {
  test('reach each other through the one that dials both, and then over a link of their own', async () => {
    const { here, box, far } = await pair();
    const gpu = await linkedMachine(here, 'gpu');
    await launchOn(here, gpu, 'cy');
    const askCy = (body: string) => far.ask('bea', tool('dm', { to: 'cy@gpu', message: body, wait: true }));
    expect(await askCy('one')).toBe('echo: one');
    expect(envelopes(gpu.far)).toMatchObject([{ from: 'bea@box', kind: 'agent' }]);
    expect(await machineOf(far, 'gpu')).toMatchObject({ state: 'up', direction: 'through', via: 'laptop' });

    await partition(here, gpu);
    await untilLink(far, 'down', 'gpu');
    const two = await far.dm('cy@gpu', 'two');
    await expect.poll(() => far.message(two.id)).toMatchObject({ heldBecause: 'unreachable' });
    await openWay(far, gpu.far, 'gpu').add('--as', 'box');
    await far.untilMessage(two.id, 'done');
    await partition(here, box);
    expect(await askCy('three')).toBe('echo: three');
    gpu.wire.repair();
    await here.untilMessage(two.id, 'done');
    expect(bodies(gpu.far)).toEqual(['one', 'two', 'three']);
    await here.nexus('daemon', 'stop');
    await far.nexus('machine', 'rm', 'gpu');
  });

  test('two that dial each other show each agent once, and copy no mail round in a circle', async () => {
    const { here, far } = await pair();
    await openWay(far, here, 'laptop').add('--as', 'box');
    await far.ask('ada@laptop', tool('dm', { to: 'human', message: 'note' }));
    await expect.poll(() => inbox(far)).toMatchObject([{ from: 'ada@laptop', body: 'note' }]);
    expect(await inbox(here)).toMatchObject([{ from: 'ada' }]);
    for (const world of [here, far]) expect(await world.json('usage')).toHaveLength(2);
    await far.nexus('machine', 'rm', 'laptop');
    expect(await here.ask('bea@box', 'still linked')).toBe('echo: still linked');
    expect(await far.ask('ada@laptop', 'and back')).toBe('echo: and back');
  });
});
