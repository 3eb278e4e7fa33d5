import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ACP_AGENT, hold } from '../../support/stand-in/install.js';
import { openDesk, submit, writing } from './desk.js';

test('an author whose host is killed as it starts is started again', async () => {
  const { world, add, rest } = await openDesk();
  const killsOnce = `mkdir '${world.root}/once' && kill -9 $PPID && exit\nexec node '${ACP_AGENT}'`;
  const manifest = `[command]\nprogram = "${world.program('agent', killsOnce)}"\n`;
  world.write(join(world.nexusHome, 'harnesses/unlucky.toml'), manifest);

  await add(writing('a'), { harness: 'unlucky' });

  expect(await rest('t_1')).toMatchObject({ state: 'review' });
});

test('a task with --on keeps its place in the queue, and says where it waits', async () => {
  const { world, add, rest, until, prompts } = await openDesk('parallel = 1');
  const { directive, release } = hold(world);
  await add(`first ${directive} ${submit()}`, { noCode: true });
  await add(`second ${submit()}`, { noCode: true });
  await add(`third ${submit()}`, { noCode: true, on: 'local' });
  await add(`fourth ${submit()}`, { noCode: true });
  await until('t_3', { on: 'local', detail: 'It starts when a place is free on local.' });

  release();
  await rest('t_4');

  const order = prompts().flatMap((text) => /(first|second|third|fourth) \[\[/.exec(text)?.[1] ?? []);
  expect(order).toEqual(['first', 'second', 'third', 'fourth']);
});

test('a team file whose machine is unknown holds no task that names its own', async () => {
  const { world, add, rest, until, setWork } = await openDesk('parallel = 1');
  const { directive, release } = hold(world);
  await add(`${directive} ${submit()}`, { noCode: true });
  await add(writing('a'));
  await until('t_1', { state: 'working' });
  setWork('on = "gone"');
  release();
  await until('t_2', { heldBecause: 'settings' });

  await add(writing('b'), { on: 'local' });

  expect(await rest('t_3')).toMatchObject({ state: 'review' });
});
