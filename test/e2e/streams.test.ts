import { expect, test } from 'vitest';
import type { NexusEvent } from '../../src/protocol/events.js';
import type { Row } from '../../src/protocol/row.js';
import { installCopy } from '../support/install-copy.js';
import { batches, installStandIn, worldWith } from '../support/stand-in/install.js';
import { follow } from '../support/stream.js';
import { createWorld } from '../support/world.js';

const isDone = (event: NexusEvent) => event.type === 'message' && event.message.state === 'done';

test('a reader of events keeps up with a burst of large mail, and one that stalls holds up nobody', async () => {
  const world = await worldWith('ada');
  await world.nexus('pause', 'ada');
  for (let sent = 0; sent < 12; sent++) await world.attempt(['dm', 'ada', '--stdin'], { input: 'x'.repeat(1_000_000) });
  const script = `nexus events --json | { head -n 1 > ready; until [ -e go ]; do sleep 0.05; done; grep -m 12 -c '"state":"done"' > count; }`;
  void world.run('sh', ['-c', script]);
  await expect.poll(() => world.files(world.project).ready).toContain('roster');

  await world.nexus('resume', 'ada');
  await world.nexus('wait', 'ada');
  expect(batches(world).map((batch) => batch.length)).toEqual([4, 4, 4]);
  world.write('my project/go', '');
  await expect.poll(() => world.files(world.project).count).toBe('12\n');
});

test('a reader goes on from a cursor, and is told when events are lost', async () => {
  const world = await worldWith('ada');
  const first = follow<NexusEvent>(world, ['events']);
  await first.until(({ type }) => type === 'roster');
  await world.ask('ada', 'one');
  await world.ask('ada', 'two');
  await expect.poll(() => first.items().filter(isDone)).toHaveLength(2);
  const all = first.items();
  const at = all.findIndex(isDone);
  expect(all[0]).toMatchObject({ missed: false });

  const second = follow<NexusEvent>(world, ['events', '--after', all[at]!.cursor]);
  await expect.poll(() => second.items().slice(0, all.length - at - 1)).toEqual(all.slice(at + 1));
  await world.nexus('daemon', 'restart');
  await second.until((event) => event.type === 'roster' && event.missed);
  expect(await world.failure(['events', '--after', 'yesterday'])).toMatchObject({ exitCode: 2 });
});

test('log --follow gives every stored row once, though retention trims the record under it', async () => {
  const world = createWorld();
  installCopy(world).patch('daemon.cjs', /EVERY_MS=216e5|EVERY_MS=360\*60\*1e3/g, 'EVERY_MS=50');
  installStandIn(world);
  const { sessionId } = await world.launch('--name', 'ada', 'stand-in');
  for (const body of ['x'.repeat(5000), 'two']) await world.ask('ada', body);
  const log = follow<Row>(world, ['log', 'ada', '--follow']);
  await log.until(({ kind, turn }) => kind === 'turn_end' && turn === 2);

  world.write('nexus/config.toml', '[retention]\nrecords = "1ms"');
  await world.nexus('stop', 'ada');
  await expect.poll(() => world.files(`${world.nexusHome}/agents/${sessionId}`)['activity.jsonl']).not.toContain('xxx');
  await world.ask('ada', 'three');
  await log.until(({ kind, turn }) => kind === 'turn_end' && turn === 3);
  const stored = log.items().filter(({ kind }) => kind !== 'delta');
  expect(stored.map(({ seq }) => seq)).toEqual(stored.map((_, index) => index + 1));
});

test('log --follow --json gives every delta before the row that it leads up to', async () => {
  const world = await worldWith('ada');
  await world.ask('ada', 'one');
  const log = follow<Row>(world, ['log', 'ada', '--follow']);
  await log.until(({ kind }) => kind === 'turn_end');
  await world.ask('ada', `[[flood 3]] ${'[[think a]] [[say b]] '.repeat(200)}`);
  await log.until(({ kind, turn }) => kind === 'turn_end' && turn === 2);

  let streamed = '';
  const mismatches = log.items().filter((row) => {
    if (row.turn === 2 && row.kind === 'delta') streamed += row.text;
    if (row.turn !== 2 || (row.kind !== 'text' && row.kind !== 'thinking')) return false;
    const differs = streamed !== row.text;
    streamed = '';
    return differs;
  });
  expect(mismatches.map(({ seq }) => seq)).toEqual([]);
  expect(log.items().filter(({ kind }) => kind === 'delta')).toHaveLength(3 * 16 + 400);
});
