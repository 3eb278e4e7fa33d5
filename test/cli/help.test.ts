import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/commands/index.js';
import { GROUPS } from '../../src/entry/overview.js';
import { createWorld } from '../support/world.js';

test.each(Object.entries(COMMANDS))('%s has a summary and an example of itself', (id, command) => {
  expect(command.summary).toMatch(/^[A-Z].*\.$/);
  expect(JSON.stringify(command.examples)).toContain(`nexus ${id.replaceAll(':', ' ')}`);
});

test('--help has each command in one group, and the daily ones first', async () => {
  const listed = Object.values(GROUPS).flat();
  const shown = Object.keys(COMMANDS).filter((id) => !COMMANDS[id as keyof typeof COMMANDS].hidden);
  expect(shown.filter((id) => !listed.some((name) => `${id}:`.startsWith(`${name}:`)))).toEqual([]);

  const help = await createWorld().nexus('--help');
  const rows = help.match(/^ {2}[a-z][a-z ,]*?(?= {2,}[A-Z])/gm)!.map((row) => row.trim().split(', ')[0]);
  expect(rows).toEqual(listed.map((id) => id.replace(':', ' ')));
  expect(rows.slice(0, 3)).toEqual(['launch', 'top', 'dm']);
});

test('help needs no daemon, and leaves no home behind', async () => {
  const world = createWorld();
  expect(await world.nexus('launch', '--help')).toMatch(/--initial-prompt.*EXAMPLES/s);
  expect(await world.nexus()).toContain('COMMANDS');
  expect(Object.keys(world.files(world.root))).toEqual(['bin/nexus']);
});
