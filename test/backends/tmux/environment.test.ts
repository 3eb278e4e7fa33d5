import { expect, test } from 'vitest';
import { installStandIn } from '../../support/stand-in/install.js';
import type { World } from '../../support/world.js';
import { launch, logTmuxCalls, tmuxWorld } from './desk.js';

const IDENTITY = {
  NEXUS_TOKEN: 'theirs',
  NEXUS_SESSION_ID: 'theirs',
  NEXUS_PORT: 'theirs',
  CLAUDECODE: 'theirs',
  OPENCODE_PID: 'theirs',
};

function startServerWith(world: World, env: Record<string, string>) {
  return world.run('tmux', ['new-session', '-d'], { env });
}

test.each([
  ["the user's server", 'set -g mouse on'],
  ['a private server', 'set -s exit-unattached on'],
])("the launching shell's secrets reach its agent, and not %s that Nexus starts", async (_, line) => {
  const world = tmuxWorld(line, 'set -ga update-environment DATABASE_URL');
  Object.assign(world.env, { API_KEY: 'hush', DATABASE_URL: 'hush', SSH_AUTH_SOCK: '/hush' });
  Object.assign(world.env, { EDITOR: 'vim', DISPLAY: ':7' });
  const { socket, pane } = (await launch(world, 'ada')).tmux!;
  const tmux = (...args: string[]) => world.tmux('-S', socket, ...args);

  const global = await tmux('show-environment', '-g');
  expect(global).toContain('DISPLAY=:7');
  expect(global + (await tmux('show-environment', '-t', pane))).not.toContain('hush');
  expect(await tmux('show-options', '-gv', 'mode-keys')).toBe('vi');
  await world.ask('ada', '[[shell echo "$API_KEY" > key]]');
  expect(world.files(world.project).key).toBe('hush\n');
});

test("a new session on the user's running server takes no secret through update-environment", async () => {
  const world = tmuxWorld('set -ga update-environment DATABASE_URL');
  await world.tmux('new-session', '-d');
  world.env.DATABASE_URL = 'hush';
  const { pane } = (await launch(world, 'ada')).tmux!;
  expect(await world.tmux('show-environment', '-t', pane, 'DATABASE_URL')).toBe('-DATABASE_URL');
});

test.each(['NEXUS_RUNTIME', 'NEXUS_LAUNCH'])(
  'a server with %s loses the variables of that agent to the display',
  async (name) => {
    const world = tmuxWorld('set-environment -g MINE kept');
    installStandIn(world);
    const calls = await logTmuxCalls(world);
    await startServerWith(world, { ...IDENTITY, [name]: 'theirs', API_KEY: 'theirs', GIT_EDITOR: 'theirs' });
    await world.launch('--name', 'ada', 'stand-in');
    await expect.poll(() => world.tmux('show-environment', '-g')).not.toContain('theirs');
    expect(await world.tmux('show-environment', '-g', 'MINE')).toBe('MINE=kept');
    expect(await world.tmux('show-environment', '-g', 'HOME')).toBe(`HOME=${world.home}`);
    await world.nexus('daemon', 'stop');
    expect(calls().filter((call) => call.includes('set-environment'))).toHaveLength(1);
  },
);

test("an agent's pane never starts with the identity of another", async () => {
  const world = tmuxWorld();
  await world.tmux('new-session', '-d');
  await launch(world, 'ada');
  // The counts are as they were, so the display has no cause to look again.
  await expect.poll(() => world.tmux('show-options', '-gqv', '@nexus_busy')).toBe('0');
  await world.tmux('set-environment', '-g', 'NEXUS_RUNTIME', 'theirs');
  await world.tmux('set-hook', '-g', 'after-new-session', 'set -gF @inherited "<#{NEXUS_RUNTIME}>"');
  await launch(world, 'bea');
  expect(await world.tmux('show-options', '-gv', '@inherited')).toBe('<>');
});

test("a token or a harness's variable that the user gave their own server stays", async () => {
  const world = tmuxWorld();
  await startServerWith(world, IDENTITY);
  await launch(world, 'ada');
  expect((await world.tmux('show-environment', '-g')).match(/=theirs$/gm)).toHaveLength(5);
});
