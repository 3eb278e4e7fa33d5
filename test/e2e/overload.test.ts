import { join } from 'node:path';
import { expect, test } from 'vitest';
import type * as Api from '../../src/client/index.js';
import { seen, worldWith } from '../support/stand-in/install.js';
import { REPOSITORY } from '../support/world.js';

test('an agent that floods or writes garbage harms only itself', async () => {
  const world = await worldWith('ada', 'bea');
  expect(await world.ask('ada', '[[garbage]] [[say fine]]')).toBe('fine');
  await world.ask('ada', '[[shell head -c 200000 /dev/zero | tr "\\0" x]]');
  expect((await world.rows('ada')).find((row) => row.kind === 'tool')?.output).toMatch(
    /^x{65536}\n\[… 134464 more characters cut\]$/,
  );

  const flood = world.ask('ada', '[[flood 66]]');
  expect(await world.ask('bea', 'hi')).toBe('echo: hi');
  expect((await flood)!.length).toBeLessThan(5 * 1024 * 1024);
  expect(await world.nexus('search', 'more than the record takes')).toContain('ada');

  expect((await world.failure(['dm', 'ada', '[[endless]]', '--wait'])).message).toContain('A line was longer than');
  expect(await world.ask('ada', 'back?')).toBe('echo: back?');
  expect(seen(world, 'start')).toHaveLength(3);
});

test('a full queue refuses more, and keeps what it has', async () => {
  const world = await worldWith('ada');
  await world.nexus('pause', 'ada');
  const { Nexus } = (await import(join(REPOSITORY, 'dist/client.js'))) as typeof Api;
  const nexus = new Nexus({ env: world.env });
  for (let sent = 0; sent < 64; sent++) await nexus.send('ada', 'x'.repeat(1024 * 1024));
  expect(await world.failure(['dm', 'ada', 'one more'])).toMatchObject({ exitCode: 1, code: 'over_limit' });
  expect(await world.show('ada')).toMatchObject({ queued: 64 });
});
