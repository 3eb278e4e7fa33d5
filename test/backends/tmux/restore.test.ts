import { join } from 'node:path';
import { expect, test } from 'vitest';
import { showsNothingNew } from '../../../src/backends/tmux/restored.js';
import { installRestorer } from '../../support/stand-in-restore/install.js';
import { inTerminal } from '../../support/terminal.js';
import type { World } from '../../support/world.js';
import { about, configureTmux, launch, paneOf, panes, reboot, sitDown, tmuxWorld } from './desk.js';

const LAYOUT = '#{session_name}:#{window_index}.#{pane_index} #{?@nexus_name,#{@nexus_name},shell}';

/** ada has run in a session of her own, which a plugin has saved. */
async function savedWorld(...edit: Parameters<ReturnType<typeof installRestorer>['save']>) {
  const world = tmuxWorld();
  const plugin = installRestorer(world);
  await launch(world, 'ada');
  await plugin.save(...edit);
  await reboot(world);
  return { world, plugin };
}

async function shows(world: World, pane: string, text: string | RegExp) {
  await expect.poll(() => world.tmux('capture-pane', '-p', '-t', pane)).toMatch(text);
}

test.each([
  ['run -b', (restore: string) => `run -b '${restore}'`],
  ['run -b, after a pause', (restore: string) => `run -b 'sleep 1; ${restore}'`],
  ['a job that it leaves behind', (restore: string) => `run '(sleep 1; ${restore}) >/dev/null 2>&1 &'`],
])(
  'a message that starts tmux is answered in the one session, boot after boot, with a restore by %s',
  async (_, line) => {
    const { world, plugin } = await savedWorld();
    configureTmux(world, line(plugin.program));
    for (let boot = 0; boot < 2; boot++) {
      expect(await world.ask('ada', 'hello')).toBe('echo: hello');
      const { pid } = await world.show('ada');
      await plugin.hasRestored();
      expect(await panes(world, LAYOUT)).toEqual(['nexus-ada:0.0 ada']);
      expect(await world.show('ada')).toMatchObject({ pid, state: 'idle' });
      await plugin.save();
      await reboot(world);
    }
  },
);

test('a restore that comes only after the agent has started does not replace its pane', async () => {
  const { world, plugin } = await savedWorld();
  configureTmux(world, `run -b 'tmux wait-for late; ${plugin.program}'`);
  expect(await world.ask('ada', 'hello')).toBe('echo: hello');
  const pane = await paneOf(world, 'ada');
  await world.tmux('wait-for', '-S', 'late');
  await plugin.hasRestored();
  expect(await panes(world, `#{pane_id} ${LAYOUT}`)).toContain(`${pane} nexus-ada:0.0 ada`);
});

test('sessions that have piled up become one, which ends with the agent', async () => {
  const { world, plugin } = await savedWorld(([pane]) =>
    ['nexus-ada', 'nexus-ada-2', 'nexus-ada-3', 'work'].map((session) => ({ ...pane!, session })),
  );
  await plugin.restore();
  await world.ask('ada', 'hello');
  expect(await panes(world, LAYOUT)).toEqual(['nexus-ada:0.0 ada', 'work:0.0 shell']);
  await world.nexus('rename', 'ada', 'bea');
  await expect.poll(() => panes(world, '#{session_name}')).toEqual(['nexus-bea', 'work']);
  await world.nexus('stop', 'bea');
  await expect.poll(() => panes(world, LAYOUT)).toEqual(['work:0.0 shell']);
});

test('a restored shell that is in use in any way is left, and the agent opens beside it', async () => {
  const uses: Record<string, object> = {
    typed: {},
    watched: {},
    scrolled: {},
    relaunched: { command: 'cat' },
    output: { command: 'echo mine' },
    job: { command: String.raw`sleep 600 & printf '\033[H\033[2J\033[3J'` },
    replayed: { text: 'shell> make\nmine' },
    moved: { directory: '/' },
  };
  const { world, plugin } = await savedWorld(([pane]) => [
    ...Object.values(uses).map((use, index) => ({ ...pane!, ...use, window: String(index) })),
    // This one shows that the others were looked at.
    { ...pane!, session: 'nexus-ada-2' },
  ]);
  await plugin.restore();
  const target = (use: string) => `=nexus-ada:${Object.keys(uses).indexOf(use)}`;
  for (const use of Object.keys(uses)) await shows(world, target(use), 'shell>');
  await shows(world, target('job'), /^shell>\s*$/);
  await world.tmux('clear-history', '-t', target('job'), ';', 'copy-mode', '-t', target('scrolled'));
  await world.tmux('send-keys', '-t', target('typed'), 'ls > ');
  await inTerminal(world, ['tmux', 'attach-session', '-t', target('watched')]).shows('shell>');
  const before = (await panes(world, `#{pane_pid} ${LAYOUT}`)).slice(0, -1);

  expect(await world.ask('ada', 'hello')).toBe('echo: hello');
  const ada = expect.stringMatching(/ nexus-ada:8.0 ada$/) as string;
  expect(await panes(world, `#{pane_pid} ${LAYOUT}`)).toEqual([...before, ada]);
});

test("a restored shell that shows only the agent's old screen is replaced", async () => {
  const { world, plugin } = await savedWorld(([pane]) => [{ ...pane!, text: 'echo: earlier\n'.repeat(100) }]);
  await plugin.restore();
  await world.ask('ada', 'hello');
  expect(await panes(world, LAYOUT)).toEqual(['nexus-ada:0.0 ada']);
});

test('a launch says which restored window it has left', async () => {
  const { world, plugin } = await savedWorld(([pane]) => [{ ...pane!, command: 'cat' }]);
  await world.nexus('rm', 'ada');
  await plugin.restore();
  const { stderr } = await world.attempt(['launch', '--tui', '--detach', '--name', 'ada', 'claude']);
  expect(stderr).toContain('window nexus-ada:0 has the name of ada and may be in use');
  expect(await panes(world, LAYOUT)).toEqual(['nexus-ada:0.0 shell', 'nexus-ada:1.0 ada']);
});

test("a session of the user's that has the name is neither joined nor closed at a revival", async () => {
  const { world } = await savedWorld();
  await world.tmux('new-session', '-d', '-s', 'nexus-ada');
  await world.ask('ada', 'hello');
  expect(await panes(world, LAYOUT)).toEqual(['nexus-ada:0.0 shell', 'nexus-ada-2:0.0 ada']);
});

test("windows and splits take their restored places, and the user's shells stay", async () => {
  const world = tmuxWorld('set -g base-index 1', 'set -g pane-base-index 1', 'set -g renumber-windows on');
  const plugin = installRestorer(world);
  const user = await sitDown(world);
  await user.launch('ada', '--window');
  await user.launch('bea', '--split');
  await user.launch('cy', '--split');
  await world.tmux('new-window', '-d', '-t', '=work:');
  // The two splits may change places.
  const layout = async () => (await panes(world, LAYOUT)).map((line) => line.replace(/bea|cy/, 'split'));
  const expected = ['work:1.1 shell', 'work:1.2 split', 'work:1.3 split', 'work:2.1 ada', 'work:3.1 shell'];
  expect(await layout()).toEqual(expected);
  configureTmux(world, `run -b 'sleep 1; ${plugin.program}'`);

  for (let boot = 0; boot < 2; boot++) {
    await plugin.save();
    await reboot(world);
    await Promise.all(['ada', 'bea', 'cy'].map((name) => world.ask(name, 'hello')));
    expect(await layout()).toEqual(expected);
  }
});

test("a window that is revived before the restore does not take the number of one of the user's", async () => {
  const world = tmuxWorld();
  const plugin = installRestorer(world);
  const user = await sitDown(world);
  await world.tmux('new-window', '-d', '-t', '=work:');
  await user.launch('ada', '--window');
  await plugin.save();
  await reboot(world);
  await sitDown(world);
  await world.ask('ada', 'hello');
  await plugin.restore();
  expect(await panes(world, LAYOUT)).toEqual(['work:0.0 shell', 'work:1.0 shell', 'work:2.0 ada']);
});

test('another home has a session of its own for its ada, boot after boot', async () => {
  const world = tmuxWorld();
  const plugin = installRestorer(world);
  const env = { NEXUS_HOME: join(world.root, 'other') };
  await launch(world, 'ada');
  await world.attempt(['launch', '--tui', '--detach', '--name', 'ada', 'claude'], { env });
  for (let boot = 0; boot < 2; boot++) {
    await plugin.save();
    await world.attempt(['daemon', 'stop'], { env });
    await reboot(world);
    await plugin.restore();
    await world.ask('ada', 'hello');
    expect((await world.attempt(['dm', 'ada', '-m', 'hi', '--wait'], { env })).stdout).toContain('echo: hi');
    expect(await panes(world, LAYOUT)).toEqual(['nexus-ada:0.0 ada', 'nexus-ada-2:0.0 ada']);
    expect(await about(world, await paneOf(world, 'ada'), '#{session_name}')).toBe('nexus-ada');
  }
});

test.each([
  ['a prompt of two lines with a clock', '~/p    09:15\n❯', '~/p  10:02\n❯\n\n', false, true],
  ['a digit typed after a clock', '09:15 $ 1', '10:02 $', false, false],
  ['a half-typed command that ends as a prompt does', '$ echo $', '$', false, false],
  ['a prompt drawn again at each resize', '%\n➜ p   9:15\n➜ p 9:15', '➜ p 9:16', false, true],
  ['two blank screens', '', '', false, false],
  ['text that nothing replayed', 'hello\n$', '$', false, false],
  ['replayed text and the bare prompts of earlier boots', 'hello\n$\n$', '$', true, true],
  ['a replayed command at a prompt that has since changed', '➜ p (dev) make\n➜ p (main)', '➜ p (main)', true, false],
])('what counts as nothing new: %s', (_, text, fresh, replayed, expected) => {
  expect(showsNothingNew(text, fresh, replayed)).toBe(expected);
});
