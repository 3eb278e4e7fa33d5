import { expect, test } from 'vitest';
import { hearAlerts } from '../../support/alerts.js';
import type { World } from '../../support/world.js';
import { IDLE_TUI, paneOf, sitDown, tmuxWorld } from './desk.js';

const PREFIX = '\x02';

const isSeen = async (world: World, agent: string) => (await world.show(agent)).lastTurn?.seen;

async function finish(world: World, agent: string, body: string) {
  await world.dm(agent, body);
  await world.until(agent, 'idle');
}

test('the segment gives the news, and the jump key visits the failed and then the done', async () => {
  const world = tmuxWorld('set -g status-right ""');
  hearAlerts(world, 'message = false');
  const user = await sitDown(world);
  await world.tmux('source-file', world.write('init.conf', await world.nexus('tmux', 'init')));
  await user.launch('ada', '--window');
  await user.launch('bea');
  await finish(world, 'ada', '[[say #[fg=red]#(id) ok]]');
  await user.terminal.shows('1 done ada: #[fg=red]#(id) ok');
  await finish(world, 'bea', '[[fail]]');
  await user.terminal.shows('1 failed 1 done bea: ');

  for (const name of ['bea', 'ada']) {
    await expect.poll(() => world.tmux('show-options', '-gv', '@nexus_jump')).toBe(await paneOf(world, name));
    user.terminal.type(`${PREFIX}W`);
    await expect.poll(() => isSeen(world, name)).toBe(true);
    expect(await user.focus()).toBe(await paneOf(world, name));
  }
  await expect.poll(() => world.tmux('display-message', '-p', '#{E:@nexus_status}')).toBe('');
});

test("with no lines of ours, a visit counts as a look, and the user's own hook still runs", async () => {
  const world = tmuxWorld('set -g focus-events on', 'set-hook -g pane-focus-in "set -gF @came \'#{pane_id}\'"');
  const user = await sitDown(world);
  await user.launch('ada', '--window');
  const pane = await paneOf(world, 'ada');
  await finish(world, 'ada', 'hello');
  await expect.poll(() => world.tmux('show-hooks', '-p', '-t', pane)).toContain('pane-focus-in');
  expect(await isSeen(world, 'ada')).toBe(false);

  user.terminal.type(`${PREFIX}n`);

  await expect.poll(() => isSeen(world, 'ada')).toBe(true);
  await expect.poll(() => world.tmux('show-options', '-gv', '@came')).toBe(pane);
});

test('no alert fires for the pane that the user is working in, and its turns are seen', async () => {
  const world = tmuxWorld();
  const heard = hearAlerts(world, 'message = false\nkinds = ["waiting", "failed", "done"]');
  const user = await sitDown(world);
  await user.launch('ada', '--window');
  await user.launch('bea');
  user.terminal.type(`${PREFIX}n`);
  await user.terminal.shows(IDLE_TUI);

  for (const body of ['hello', '[[fail]]']) {
    await finish(world, 'ada', body);
    await expect.poll(() => isSeen(world, 'ada')).toBe(true);
  }
  await world.dm('ada', '[[ask Deploy]]');
  await user.terminal.shows('Allow Deploy?');
  await finish(world, 'bea', 'hello');

  await expect.poll(heard).toMatchObject([{ kind: 'done', agent: 'bea' }]);
  expect(await isSeen(world, 'bea')).toBe(false);
});
