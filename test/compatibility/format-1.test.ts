import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Agent } from '../../src/protocol/agent.js';
import type { Message } from '../../src/protocol/message.js';
import { batches, installStandIn, seen } from '../support/stand-in/install.js';
import { createWorld, REPOSITORY } from '../support/world.js';

// It was copied from a home whose daemon, and dee's host, were killed during a turn.
const FIXTURE = join(REPOSITORY, 'test/fixtures/home-format-1');

test('a home of format 1 opens whole', async () => {
  const world = createWorld();
  for (const [name, content] of Object.entries(world.files(FIXTURE))) {
    world.write(join(world.nexusHome, name), content.replaceAll('/tmp/scratch', world.root));
  }
  installStandIn(world);
  await world.nexus('wait', 'dee');
  await expect.poll(() => world.nexus('inbox')).toContain('dee failed');

  expect(await world.json<Agent[]>('members')).toMatchObject([
    { sessionId: 's_dt9q5r7rxd', name: 'ada', project: 'shop', role: 'reviewer', state: 'offline', tokens: 240 },
    { name: 'ci', harness: 'other' },
    { name: 'bea', backend: 'tmux', paused: true, queued: 1, resumeId: '6021ec60-833f-44f0-85f2-92472c7ca51e' },
    { name: 'cy', backend: 'pty', state: 'offline' },
    { name: 'dee', state: 'idle' },
  ]);
  const receipts = (await world.json<Message[]>('messages')).map(({ to, state, error, heldBecause }) => [
    to,
    error?.code ?? heldBecause ?? state,
  ]);
  expect(receipts.map((each) => each.join(' '))).toEqual([
    ...['ada done', 'ada done', 'ada harness_error', 'human done'],
    ...['bea done', 'bea paused', 'bea cancelled', 'dee harness_exited', 'dee done', 'human done'],
  ]);
  expect(batches(world)).toEqual([['after the reboot']]);
  expect(
    (await world.rows('ada'))
      .slice(0, 7)
      .map(({ kind }) => kind)
      .join(' '),
  ).toBe('input thinking plan tool tool text turn_end');
  expect(await world.dm('ada', 'again', '--key', 'first', '--wait')).toMatchObject({
    id: 'm_8qhmj19peo4h',
    answer: 'done',
  });

  expect(await world.ask('ada', '[[shell echo $COLOUR > "$HOME/colour"]] [[say back]]')).toBe('back');
  expect([seen(world, 'start').at(-1)!.argv, world.files(world.home).colour]).toEqual([['--model', 'opus'], 'blue\n']);
  expect(Object.keys(world.files(world.nexusHome)).filter((name) => name.startsWith('damaged'))).toEqual([]);
});
