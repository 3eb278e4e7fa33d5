import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/commands/index.js';
import { createWorld } from '../support/world.js';

test.each(Object.entries(COMMANDS))('%s has a summary and an example of itself', (id, command) => {
  expect(command.summary).toMatch(/^[A-Z].*\.$/);
  expect(JSON.stringify(command.examples)).toContain(`nexus ${id.replaceAll(':', ' ')}`);
});

test('help needs no daemon, and leaves no home behind', async () => {
  const world = createWorld();
  expect(await world.nexus('launch', '--help')).toMatch(/--initial-prompt.*EXAMPLES/s);
  expect(await world.nexus()).toContain('COMMANDS');
  expect(Object.keys(world.files(world.root))).toEqual(['bin/nexus']);
});
