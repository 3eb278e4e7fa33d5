import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ACP_AGENT, hold, worldWith } from '../../support/stand-in/install.js';

test('an ACP agent that can neither load nor resume sleeps only before its first turn', async () => {
  const world = await worldWith();
  const hide = `require('readline').createInterface(process.stdin).on('line', (l) => console.log(l.replace('loadSession', 'other')))`;
  world.program('forgetful', `node '${ACP_AGENT}' | node -e "${hide}"`);
  world.write(join(world.nexusHome, 'harnesses/forgetful.toml'), '[command]\nprogram = "forgetful"\n');
  await world.launch('--name', 'ada', '--sleep-after', '300ms', 'forgetful');
  await world.until('ada', 'asleep');

  expect(await world.dm('ada', 'hello', '--wait')).toMatchObject({ answer: 'echo: hello', contextLost: false });
  await expect
    .poll(async () => (await world.show('ada')).awakeBecause)
    .toBe('a conversation that could not be resumed');
});

test('the cost of an ACP turn counts while it runs, and once', async () => {
  const world = await worldWith('ada');
  const { directive, release } = hold(world);
  await world.ask('ada', '[[cost 1]]');
  await world.dm('ada', `[[cost 1.5]] [[cost 1.5]] ${directive} [[cost 4]]`);
  await expect.poll(async () => world.descriptor(await world.show('ada')).facts.costUsd).toBe(1.5);
  release();
  await world.until('ada', 'idle');

  const ends = (await world.rows('ada')).filter((row) => row.kind === 'turn_end');
  expect(ends.map(({ usage }) => usage?.costUsd)).toEqual([1, 3]);
});
