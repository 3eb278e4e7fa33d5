// The whole headed bridge, against the stand-in TUI.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installStandInTui } from '../../support/stand-in-tui/install.js';
import { batches, hold, seen } from '../../support/stand-in/install.js';
import { createWorld } from '../../support/world.js';

async function launchAda(...flags: string[]) {
  const world = createWorld();
  installStandInTui(world);
  await world.launch('--name', 'ada', '--tmux', '--detach', ...flags, 'claude', '--model', 'opus');
  await world.until('ada', 'idle');
  return world;
}

test('mail of the largest size goes in whole, and a revival resumes the conversation that /clear began', async () => {
  const world = await launchAda('--initial-prompt', 'first');
  await world.press('ada', '/clear', 'Enter');
  await expect.poll(() => seen(world, 'conversation')).toHaveLength(2);
  const body = `[[say ok]]${'é'.repeat(500_000)}`;
  expect(await world.attempt(['dm', 'ada', '--stdin', '--wait'], { input: body })).toMatchObject({ stdout: 'ok' });

  await world.killHarness('ada');
  expect(await world.ask('ada', '[[mcp whoami]]')).toContain('ada');

  expect(batches(world)).toEqual([[], [body], ['[[mcp whoami]]']]);
  const { id } = seen(world, 'conversation')[1]!;
  expect(seen(world, 'start')[1]!.argv!.slice(4)).toEqual([`--resume=${id}`, '--model', 'opus']);
});

test('mail cuts a turn, and ends its tool first', async () => {
  const world = await launchAda();
  await world.dm('ada', '[[shell sleep 600]]');
  await expect.poll(async () => (await world.show('ada')).detail).toBe('sleep 600');
  await world.dm('ada', hold(world).directive);
  await expect.poll(() => world.screen('ada')).toContain('holding');

  expect(await world.ask('ada', 'enough')).toBe('echo: enough');

  const ends = (await world.rows('ada')).flatMap((row) => (row.kind === 'turn_end' ? row.outcome : []));
  expect(ends).toEqual(['interrupted', 'interrupted', 'completed']);
});

test('mail that a killed harness had not read is delivered after the revival', async () => {
  const world = await launchAda();
  const { directive } = hold(world);
  const running = await world.dm('ada', directive);
  await expect.poll(() => world.screen('ada')).toContain('holding');
  const unread = await world.dm('ada', 'unread', '--timing', 'steer');
  await expect.poll(() => world.message(unread.id)).toMatchObject({ state: 'sending' });

  await world.killHarness('ada');

  await expect.poll(() => world.message(unread.id)).toMatchObject({ state: 'done' });
  expect(await world.message(running.id)).toMatchObject({ error: { code: 'harness_exited' } });
  expect(batches(world)).toEqual([[directive], ['unread']]);
});

test('an approval is answered by id or at the terminal, and a limit is typed', async () => {
  const world = await launchAda();
  for (const answer of [() => world.nexus('deny', 'ada'), () => world.press('ada', 'Enter')]) {
    const asking = world.ask('ada', '[[ask Deploy]]');
    expect(await world.until('ada', 'waiting')).toMatchObject({ approvals: [{ title: 'Deploy' }] });
    await expect.poll(() => world.screen('ada')).toContain('Allow Deploy?');
    await answer();
    await asking;
  }
  expect(seen(world, 'approval')).toMatchObject([{ allowed: false }, { allowed: true }]);

  await world.dm('ada', '[[limit]]');
  expect(await world.until('ada', 'limited')).toMatchObject({ approvals: [] });
});

test('mail still goes in after the MCP server has died', async () => {
  const world = await launchAda();
  const servers = async () => (await world.agentProcesses()).filter(({ args }) => args.endsWith('mcp.cjs'));
  process.kill((await servers())[0]!.pid, 'SIGKILL');
  await expect.poll(servers).toEqual([]);

  expect(await world.ask('ada', 'still there')).toBe('echo: still there');
});

test('with its inbox deleted it needs a person, `doctor` says so, and its mail waits for the restart', async () => {
  const world = await launchAda();
  rmSync(join(world.env.XDG_RUNTIME_DIR!, `${(await world.show('ada')).pid}.sock`));

  const { id } = await world.dm('ada', 'hello');

  expect((await world.until('ada', 'waiting')).detail).toContain('inbox has been deleted');
  expect((await world.attempt(['doctor'])).stdout).toContain('ada can take no mail.');
  expect(await world.untilMessage(id, 'queued')).toMatchObject({ heldBecause: 'waiting' });
  await world.nexus('restart', 'ada');
  await world.untilMessage(id, 'done');
});

test('a burst of mail to a slow host presses no Esc, so the mail of the cut turn is seen once', async () => {
  const world = createWorld();
  installStandInTui(world);
  // tmux would thaw the process of a pane at once.
  const ada = await world.launch('--name', 'ada', '--backend', 'pty', '--detach', 'claude');
  const { directive } = hold(world, 'silent');
  const running = await world.dm('ada', directive);
  await world.untilMessage(running.id, 'delivered');
  const { pid } = world.descriptor(ada).runtime!.host;

  process.kill(pid, 'SIGSTOP');
  await world.dm('ada', 'one');
  await world.dm('ada', 'two');
  process.kill(pid, 'SIGCONT');

  await expect.poll(() => batches(world).flat()).toContain('two');
  expect(batches(world).flat()).toEqual([directive, 'one', 'two']);
});
