import { expect, test } from 'vitest';
import { about, paneOf, panes, reboot, sitDown, tmuxWorld } from './desk.js';

const WHERE = '#{session_name} #{window_name}';

/** ada and bea were launched from the session `work`, and the machine has restarted. */
async function afterReboot(flag: string) {
  const world = tmuxWorld();
  const user = await sitDown(world);
  for (const name of ['ada', 'bea']) await user.launch(name, flag);
  await reboot(world);
  return world;
}

test.each(['work', 'other'])('after a reboot, `up` opens the windows of a team in the session %s', async (session) => {
  const world = tmuxWorld();
  const agent = (name: string) => `[agents.${name}]\nharness = "claude"\nwindow = true\n`;
  world.write(`${world.project}/nexus.toml`, agent('ada') + agent('bea'));
  const up = async (env: Record<string, string>) => {
    const { exitCode, stdout, stderr } = await world.attempt(['up'], { env });
    expect(exitCode, stderr).toBe(0);
    return stdout.match(/\([a-z ]+\)$/gm);
  };
  await up((await sitDown(world)).env);
  await reboot(world);

  const user = await sitDown(world, session);
  expect(await up(user.env)).toEqual(['(revived)', '(revived)']);
  expect(await panes(world, '#{session_name}')).toEqual([session, session, session]);
  expect(await about(world, await paneOf(world, 'bea'), WHERE)).toBe(`${session} bea`);
  expect(await user.focus()).toBe(user.pane);
});

test('a session with the name of the launch comes before that of the reviver, and needs no reviver', async () => {
  const world = await afterReboot('--window');
  const user = await sitDown(world, 'other');
  await world.tmux('new-session', '-d', '-s', 'work');
  await world.ask('ada', 'hello');
  await world.attempt(['dm', 'bea', '-m', 'hello', '--wait'], { env: user.env });
  expect(await about(world, await paneOf(world, 'ada'), WHERE)).toBe('work ada');
  expect(await about(world, await paneOf(world, 'bea'), WHERE)).toBe('work bea');
});

test("a split opens beside its reviver, on the reviver's server, and with no reviver in a session of its own", async () => {
  const world = await afterReboot('--split');
  const user = await sitDown(world, 'other', ['-L', 'second']);
  await world.attempt(['dm', 'ada', '-m', 'hello', '--wait'], { env: user.env });
  const { socket, pane } = (await world.show('ada')).tmux!;
  expect(socket).toBe(user.env.TMUX.split(',')[0]);
  expect(await world.tmux('-S', socket, 'list-panes', '-F', '#{pane_id}')).toBe(`${user.pane}\n${pane}`);

  await world.ask('bea', 'hello');
  expect(await panes(world, WHERE)).toEqual(['nexus-bea bea']);
});

test('an agent that was launched in a session of its own stays out of that of its reviver', async () => {
  const world = await afterReboot('--tui');
  const user = await sitDown(world);
  await world.attempt(['dm', 'ada', '-m', 'hello', '--wait'], { env: user.env });
  expect(await about(world, await paneOf(world, 'ada'), WHERE)).toBe('nexus-ada ada');
});
