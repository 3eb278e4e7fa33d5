import { expect, test } from 'vitest';
import { linkedMachine } from '../../support/machines.js';
import { worldWith } from '../../support/stand-in/install.js';
import { nexusInTerminal } from '../../support/terminal.js';

test('top steers a far agent, says when its machine is out of reach, and goes on when it is back', async () => {
  const here = await worldWith();
  const { wire } = await linkedMachine(here);
  await here.launch('--on', 'box', '--name', 'bea', 'stand-in');
  const top = nexusInTerminal(here, ['top']);
  await top.shows('▸ bea@box');
  top.type('m');
  await top.shows('To bea@box:');
  top.type('[[ask git push]]\r');
  await top.shows(/Asks for approval[^]*git push/);

  wire.silence();
  wire.cut();
  await top.shows(/1 unreachable\n No link to box for \d+s[^]*\? waiting +unreachable[^]*As last known/);
  expect(await here.nexus('members')).toMatch(/bea@box +unreachable, waiting \d+s ago/);
  expect(await here.nexus('show', 'bea@box')).toMatch(/^bea@box is unreachable, waiting \d+s ago/);
  top.type('y');
  await top.shows(/✗ .*box/);

  wire.repair();
  await here.nexus('machine', 'connect', 'box');
  await top.shows(/^ Nexus +1 waiting\n\n/);
  top.type('y');
  await top.shows(/allowed[^]*Approved for bea@box/);
  top.type('x');
  await top.shows('Stop bea@box?');
  top.type('x');
  await top.shows('bea@box is offline');
  // The daemon warns whoever follows a far record that it waits for the link.
  expect(top.output).not.toContain('Warning');
});

test("over there, the dialler's agents are listed, take mail, and are left out of --all", async () => {
  const here = await worldWith();
  const { far } = await linkedMachine(here, 'box', { wired: false });
  await here.launch('--name', 'ada', 'stand-in');
  await here.launch('--on', 'box', '--name', 'bea', 'stand-in');
  await expect.poll(() => far.nexus('members')).toMatch(/^ada@laptop +idle *$/m);
  expect(await far.json('stop', '--all')).toMatchObject([{ name: 'bea', state: 'offline' }]);
  const top = nexusInTerminal(far, ['top']);
  await top.shows('▸ bea');
  top.type('j');
  await top.shows(/▸ ada@laptop[^]*Only its name and state[^]*m message {2}\/ filter/);
  top.type('m');
  await top.shows('To ada@laptop:');
  top.type('hello\r');
  await top.shows('it reached ada@laptop');
  expect(await here.nexus('usage')).toMatch(/ada +1 [^]*bea@box +0 /);
  const listed = JSON.parse((await here.ask('ada', '[[mcp members {}]]'))!) as unknown[];
  expect(listed[1]).toMatchObject({ name: 'bea@box', machine: 'box', reachable: true });
});
