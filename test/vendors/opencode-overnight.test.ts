// What the real OpenCode does by itself while nobody is there: it waits out a limit, and keeps schedules and drafts.
import { expect, test } from 'vitest';
import { Pair, type Stage } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { sitAtTerminal } from './conformance/terminal.js';
import { chatCompletions } from './models/chat-completions.js';
import { TOKENS, type Wire } from './models/scripted-model.js';
import { addSettings, opencode2Rig } from './rigs/opencode-2.js';
import { opencodeRig } from './rigs/opencode.js';

/** Any other provider's limit counts as one only if the wait is over 90 s. */
const ownPlan: Wire = {
  ...chatCompletions,
  async write(response, reply, request) {
    if (!reply.fail) return chatCompletions.write(response, reply, request);
    response.writeHead(429, { 'content-type': 'application/json', 'retry-after-ms': '500' });
    response.end(JSON.stringify({ error: { type: 'FreeUsageLimitError', message: 'No more for now' } }));
  },
};

const version1 = new Stages(new Pair({ ...opencodeRig, wire: ownPlan }, null));
const version2 = new Stages(new Pair(opencode2Rig, 'tmux'));

function untilAwakeFor({ world }: Stage, reason: string) {
  return expect.poll(async () => (await world.show('ada')).awakeBecause).toBe(reason);
}

test('OpenCode 1 goes on after a limit by itself, and that work is recorded and done once', async () => {
  const stage = await version1.empty();
  const { world, model } = stage;
  const prompt = stage.cue(() => (model.requests.length === 1 ? { fail: 'limit' } : { say: 'Done after all.' }));
  await stage.launch({ flags: ['--on-limit', 'wait', '--sleep-after', '300ms', '--initial-prompt', prompt] });
  await world.until('ada', 'asleep');

  expect((await world.rows('ada')).filter(({ kind }) => kind === 'text' || kind === 'turn_end')).toMatchObject([
    { error: { code: 'provider_limit' } },
    { text: 'Done after all.' },
    { outcome: 'completed', usage: { inputTokens: TOKENS.input, outputTokens: TOKENS.output } },
  ]);
  expect(model.requests).toHaveLength(2);
  expect(await world.show('ada')).toMatchObject({ retriesAt: null, queued: 0 });
});

test('OpenCode 2 stays awake for a schedule, and for a draft in a conversation that is off screen', async () => {
  const stage = await version2.empty();
  const { world } = stage;
  const run = (code: string) => world.ask('ada', stage.cue({ call: { name: 'execute', input: { code } } }));
  addSettings(world, { experimental: { schedules: true } });
  await stage.launch();
  await run(`return tools.opencode.schedule_create({ when: { type: 'in', in: '2 hours' }, prompt: 'Look again' })`);
  await world.nexus('set', 'ada', '--sleep-after', '300ms');
  await untilAwakeFor(stage, 'a wake-up of its own');

  const person = await sitAtTerminal(stage);
  await person.type('half a thought');
  await run(`const { schedules } = await tools.opencode.schedule_list({});
    return tools.opencode.schedule_pause({ id: schedules[0].id })`);
  await untilAwakeFor(stage, 'a draft');

  await person.press('C-x', 'n');
  await expect.poll(async () => (await world.show('ada')).resumeId).toBeNull();
  await stage.chat();
  await untilAwakeFor(stage, 'a draft');
  expect(await person.screen()).not.toContain('half a thought');
});
