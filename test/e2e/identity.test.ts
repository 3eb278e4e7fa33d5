import { expect, test } from 'vitest';
import { installStandInTui, STAND_IN_TUI } from '../support/stand-in-tui/install.js';
import { batches, seen, worldWith } from '../support/stand-in/install.js';
import { createWorld } from '../support/world.js';

test("two agents launched together in one directory never get each other's mail or conversation", async () => {
  const world = createWorld();
  installStandInTui(world);
  const [ada, bob] = await Promise.all(['ada', 'bob'].map((name) => world.launch('--name', name, '--tmux', 'claude')));
  await world.ask('ada', `[[shell ps -A -ww -o args | grep -F '${world.root}']]`);
  await Promise.all([world.ask('ada', 'APPLE'), world.ask('bob', 'PEAR')]);

  const readersOf = (word: string) =>
    seen(world, 'prompt').flatMap(({ agent, text }) => (text!.includes(`>${word}<`) ? agent : []));
  expect([readersOf('APPLE'), readersOf('PEAR')]).toEqual([[ada!.sessionId], [bob!.sessionId]]);
  expect((await world.show('ada')).resumeId).not.toBe((await world.show('bob')).resumeId);
});

test('the message that revives a slow starter waits until it is ready, and arrives once', async () => {
  const world = createWorld();
  installStandInTui(world);
  await world.launch('--name', 'ada', '--tmux', 'claude');
  await world.nexus('stop', 'ada');
  const gate = `[ "$1" = --version ] || until [ -e '${world.root}/go' ]; do sleep 0.05; done`;
  world.program('claude', `${gate}\nexec node '${STAND_IN_TUI}' "$@"`);

  const lines = Array.from({ length: 40 }, (_, line) => `line ${line}`).join('\n');
  const { id } = await world.dm('ada', lines);
  await expect.poll(async () => (await world.show('ada')).pid).not.toBeNull();
  expect(await world.message(id)).toMatchObject({ state: 'queued' });
  world.write('go', '');
  await world.untilMessage(id, 'done');
  expect(batches(world)).toEqual([[lines]]);
});

test('twenty stops and revivals leave no process, socket or scratch directory', async () => {
  const world = await worldWith('ada');
  for (let round = 0; round < 20; round++) {
    await world.ask('ada', "[[shell (trap '' HUP; exec sleep 600) >/dev/null 2>&1 &]]");
    await world.nexus('stop', 'ada');
  }
  expect(await world.agentProcesses()).toEqual([]);
  expect((await world.run('find', [world.nexusHome, '-name', 'r_*'])).stdout).toBe('');
});
