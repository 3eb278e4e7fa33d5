import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dyingClient } from '../support/dying.js';
import { seen } from '../support/stand-in/install.js';
import { panes } from '../backends/tmux/desk.js';
import { BASH, handWorld, HISTORY, startByHand, tuis } from '../backends/tmux/adoption/by-hand.js';

/** The daemon dies at a write of the descriptor, or just after a tmux command with the first line of `atWord` in it.
 * The other lines of that file run just before. */
async function mortalWorld() {
  const world = handWorld();
  const { nexus, trigger: atWrite } = await dyingClient(world);
  const atWord = join(world.root, 'dies-at-word');
  const { stdout: tmux } = await world.run('sh', ['-c', 'command -v tmux']);
  const dies = `case $* in "-u -S "*"$word"*) '${tmux}' "$@"; sed 1d ${atWord} | sh; rm ${atWord}; kill -9 $PPID; exit; esac`;
  world.program('tmux', `test -e ${atWord} && read word <${atWord} && ${dies}\nexec '${tmux}' "$@"`);

  /** As a command does that dies with the daemon. */
  function adoptOnce(pane: string) {
    const once = (again: boolean) => (again ? expect.unreachable('killed') : { pane, name: 'ada' });
    return nexus.calls.follow('adopt', once, {}).catch(String);
  }

  return { world, nexus, atWrite, atWord, adoptOnce };
}

test('whatever step the daemon is killed at, with or without the command, one agent works in that pane', async () => {
  const { world, nexus, atWrite, atWord, adoptOnce } = await mortalWorld();
  const survives = async (trigger: string, step: string, commandDies: boolean, isBare = false) => {
    const { pane } = await (isBare ? startByHand(world, ['claude', '--verbose']) : startByHand(world, BASH, 'claude'));
    const { pid } = seen(world, 'start').at(-1)!;
    world.write(trigger, `${step}\n`);
    await (commandDies ? adoptOnce(pane) : nexus.adopt(pane, { name: 'ada' }));
    // The next daemon finishes what was saved by itself. Short of that, nothing has been touched.
    if ((await nexus.members()).length === 0) {
      expect([step, await tuis(world)]).toEqual(['1', [pid]]);
      await nexus.adopt(pane, { name: 'ada' });
    }
    await expect.poll(() => nexus.members(), { message: step }).toMatchObject([{ state: 'idle', tmux: { pane } }]);
    const wasKilled = !existsSync(trigger);
    rmSync(trigger, { force: true });
    expect((await nexus.ask('ada', HISTORY)).answer, step).toBe('early');
    expect([await tuis(world), await panes(world)], step).toEqual([[(await nexus.show('ada')).pid], [pane]]);
    await world.tmux('kill-server');
    await nexus.remove('ada');
    return wasKilled;
  };

  let writes = 1;
  while (await survives(atWrite, String(writes), writes % 3 !== 0)) writes++;

  expect(writes).toBeGreaterThan(10);
  expect(await survives(atWord, 'remain-on-exit', true)).toBe(true);
  expect(await survives(atWord, 'paste-buffer -d', false)).toBe(true);
  expect(await survives(atWord, 'respawn-pane', true, true)).toBe(true);
}, 240_000);

test('a TUI that has been turned to again by the time of the next daemon stays as it is', async () => {
  const { world, nexus, atWord, adoptOnce } = await mortalWorld();
  const person = await startByHand(world, BASH, 'claude');
  const before = await tuis(world);
  const typed = `until tmux capture-pane -p -t ${person.pane} | grep -q draft; do sleep 0.1; done`;
  world.write(atWord, `remain-on-exit\ntmux send-keys -t ${person.pane} draft; ${typed}\n`);
  await adoptOnce(person.pane);

  await expect.poll(() => nexus.members()).toEqual([]);

  expect([await tuis(world), await world.tmux('show-options', '-p', '-t', person.pane)]).toEqual([before, '']);
  expect([existsSync(atWord), await person.screen()]).toEqual([false, expect.stringContaining('> draft')]);
});
