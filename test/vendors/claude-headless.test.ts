// The adapter ignores its argv, so each translated flag is checked by what the real CLI then does.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Pair } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { claudeRig, writeSettings } from './rigs/claude.js';

const stages = new Stages(new Pair(claudeRig, null));
const { tools } = claudeRig;

test('flags take effect, above the settings', async () => {
  const stage = await stages.empty();
  const { world, model } = stage;
  writeSettings(world, { model: 'claude-haiku-4-5' });
  const outside = join(world.directory('outside'), 'note.txt');
  const argv = [
    ...claudeRig.otherModel.argv,
    ...['--permission-mode', 'acceptEdits', '--add-dir', world.directory('outside')],
    ...['--append-system-prompt', 'Speak like a sailor.', '--disallowedTools', 'Bash(echo:*)'],
    ...['--settings', '{"env":{"FRUIT":"medlar"}}'],
  ];
  await stage.launch({ flags: ['--permissions', 'deny'], argv });
  const fruit = tools.shell(`sh ${world.write('fruit.sh', 'echo $FRUIT')}`);
  const calls = [tools.write(outside, 'ahoy'), tools.shell('echo forbidden'), fruit];

  const sent = await world.dm('ada', stage.cue(...calls.map((call) => ({ call }))));

  expect((await stage.outcome(sent)).rows.filter((row) => row.kind === 'tool')).toMatchObject([
    { status: 'completed' },
    { status: 'failed' },
    { status: 'completed', output: 'medlar' },
  ]);
  expect(existsSync(outside)).toBe(true);
  expect(model.requests.at(-1)!.model).toBe(claudeRig.otherModel.name);
  expect(model.requests.at(-1)!.messages[0]!.text).toMatch(/Speak like a sailor\.\s+.*ada/);
});

test('a flag that Claude does not know fails the launch by name', async () => {
  const { world } = await stages.empty();
  const { exitCode, stderr } = await world.attempt(['launch', '--headless', 'claude', '--no-such-flag']);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('--no-such-flag')]);
});
