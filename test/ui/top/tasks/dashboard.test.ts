import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeRepository } from '../../../support/repository.js';
import { batches, worldWith } from '../../../support/stand-in/install.js';
import { inTerminal, nexusInTerminal } from '../../../support/terminal.js';

const SUBMIT = '[[mcp task_submit {"summary":"All done."}]]';

/** Its check says "testing", and then waits until `pass` is called. */
async function shop() {
  const world = await worldWith();
  const passed = join(world.root, 'passed');
  const check = `echo test''ing; until test -e ${passed}; do sleep 0.1; done`;
  world.write(join(world.project, 'nexus.toml'), `[work]\nharness = "stand-in"\ncheck = "${check}"\n`);
  return { world, git: await makeRepository(world), pass: () => world.write(passed, '') };
}

test('in tmux, a task is added, checked, read, sent back and landed, and a dead daemon changes nothing', async () => {
  const { world, git, pass } = await shop();
  const top = inTerminal(world, ['tmux', '-u', 'new-session', 'nexus top'], { columns: 100, rows: 36 });
  await top.shows('No agents yet');
  top.type('\t');
  await top.shows('No tasks yet');
  top.type(`aWrite a [[shell echo first > a]] ${SUBMIT}\r`);
  await top.shows(/▸ t_1 +◐ checking[^]*│ testing/);
  pass();
  await top.shows(/▸ t_1 +◆ review[^]*All done\.[^]*Check passed[^]*\n \+first/);
  top.type('\t');
  await top.shows(/tasks: 1 in review\n[^]*AGENT/);

  await world.killDaemon();
  top.type(`\tm[[shell echo second > a]] ${SUBMIT}\r`);
  await top.shows(/▸ t_1 +◆ review[^]*Commit \w{7}[^]*\n \+second/);
  top.type('d');
  await top.shows('esc back');
  top.type('l');
  await top.shows(/Land t_1 \(\w{7}\) on main\?/);
  top.type('lq');
  await top.shows(/▸ t_1 +✓ landed/);
  expect(await git(world.project, 'show', 'main:a')).toBe('second');
});

test('it opens on open tasks; Enter leads to a request, R retries and x x cancels', async () => {
  const { world } = await shop();
  await world.nexus('task', 'add', 'Ask [[ask git push]] [[mcp task_blocked {"reason":"No key."}]]');
  const top = nexusInTerminal(world, ['top']);
  await top.shows(/▸ t_1 +▲ held/);
  top.type('\r');
  await top.shows('┃ git push');
  top.type('y\t');
  await top.shows(/▸ t_1 +✗ stuck[^]*No key\./);
  const turns = batches(world).length;
  top.type('R');
  await expect.poll(() => batches(world).length).toBeGreaterThan(turns);
  top.type('xx');
  await top.shows(/▸ t_1 +· cancelled/);
});

test('a task that is refused stays on the line, under the reason', async () => {
  const top = nexusInTerminal(await worldWith(), ['top']);
  await top.shows('q quit');
  top.type('\takeep this\r');
  await top.shows(/✗ [^]*New task: keep this/);
});
