import fc from 'fast-check';
import { expect, test } from 'vitest';
import { literal, toArgv, when } from '../../../src/backends/tmux/syntax.js';
import { createWorld } from '../../support/world.js';

const PIECES = [...';#[]{}()\'"\\$~%,- \n\ta😀', '#(id)', '#{pid}', '#S', '$HOME', '%if', '\n#'];
const TEXTS = fc.sample(fc.string({ unit: fc.constantFrom(...PIECES), minLength: 1, maxLength: 6 }), {
  numRuns: 100,
  seed: 1,
});

const ROUTES: Record<string, (command: string[]) => string[]> = {
  'as an argument': (command) => command,
  'inside a condition': (command) => when('1', [command]),
  'inside two conditions': (command) => when('1', [when('1', [command])]),
};

test.each(Object.entries(ROUTES))('any text reaches tmux unchanged %s', async (_, route) => {
  const world = createWorld();
  await world.tmux('new-session', '-d');
  // One call for each text, since tmux 3.7 refuses a call with very many arguments.
  for (const text of TEXTS) {
    await world.tmux(...toArgv([route(['set-buffer', '-ab', 'b', '--', text]), ['set-buffer', '-ab', 'b', '|']]));
  }
  expect((await world.tmux('show-buffer', '-b', 'b')).split('|')).toEqual([...TEXTS, '']);
});

test('literal text comes through a format unchanged', async () => {
  const world = createWorld();
  await world.tmux('new-session', '-d');
  // Some versions of tmux print these characters with escapes, whatever the format did.
  const texts = TEXTS.filter((text) => !/[\n\t$\\]/.test(text));
  const commands = texts.flatMap((text) => [
    ['set-option', '-gF', '@text', literal(`<${text}>`)],
    ['show-options', '-gv', '@text'],
  ]);
  expect((await world.tmux(...toArgv(commands))).split('\n')).toEqual(texts.map((text) => `<${text}>`));
});
