// What keeps the real Claude Code awake, and what it does by itself at a limit.
import { describe, expect, test } from 'vitest';
import { Pair } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import type { ModelRequest } from './models/scripted-model.js';
import { claudeRig } from './rigs/claude.js';

const headed = new Stages(new Pair(claudeRig, 'tmux'));

describe.for([headed, new Stages(new Pair(claudeRig, null))])('$pair.mode', (stages) => {
  test('a scheduled prompt keeps it awake until it is deleted', async () => {
    const stage = await stages.empty();
    const schedule = { name: 'CronCreate', input: { cron: '0 0 29 2 *', prompt: 'Tick.' } };
    const remove = ({ messages }: ModelRequest) => {
      const id = /job (\w+)/.exec(messages.findLast(({ role }) => role === 'tool')!.text)?.[1];
      return { call: { name: 'CronDelete', input: { id } } };
    };
    await stage.launch({ flags: ['--sleep-after', '1s', '--initial-prompt', stage.cue({ call: schedule })] });
    await stage.staysAwakeFor('a wake-up of its own');

    await stage.world.ask('ada', stage.cue(remove));
    await stage.staysAwakeFor(undefined);
  });
});

test('the mail that follows a limit calls off its own continuation, and closes its menu', async () => {
  const stage = await headed.empty();
  const { world } = stage;
  const agent = await stage.launch();
  const limit = async (resetsInS: number) => {
    await world.dm('ada', stage.cue({ fail: 'limit', resetsInS }));
    await world.until('ada', 'limited');
    await expect.poll(() => world.descriptor(agent).facts.limit).not.toBeNull();
    return world.descriptor(agent).facts.limit;
  };

  expect(await limit(3600)).toMatchObject({ continues: true });
  await world.nexus('resume', 'ada');
  await stage.chat();
  expect(await world.screen('ada')).not.toContain('Continuing automatically');

  // It waits for no reset that is over a day away.
  expect(await limit(3 * 86_400)).not.toHaveProperty('continues');
  expect(await world.screen('ada')).toContain('What do you want to do?');
  await world.nexus('resume', 'ada');
  await stage.chat();
});
