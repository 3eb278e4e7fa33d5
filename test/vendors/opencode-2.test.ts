// The real OpenCode 2, headless. Its turns are read from its server in the same way when a TUI is attached.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Pair } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { Gate, TOKENS, type Wire } from './models/scripted-model.js';
import { opencode2Rig } from './rigs/opencode-2.js';

const COME_BACK_LATER = 'a rate limit that OpenCode waits out';
const wire: Wire = {
  ...opencode2Rig.wire,
  async write(response, reply, request) {
    if (reply.say !== COME_BACK_LATER) return opencode2Rig.wire.write(response, reply, request);
    const error = { code: 'rate_limit_exceeded', message: 'Too many requests' };
    response
      .writeHead(429, { 'content-type': 'application/json', 'retry-after': '600' })
      .end(JSON.stringify({ error }));
  },
};

const stages = new Stages(new Pair({ ...opencode2Rig, wire }, null));
const { tools } = opencode2Rig;

const subagent = (prompt: string, background = false) => ({
  call: { name: 'subagent', input: { agent: 'general', description: 'Look around', prompt, background } },
});

test('steer mail that an interrupt leaves unread is queued again, and gets an answer of its own', async () => {
  const stage = await stages.shared();
  const { world, model } = stage;
  const command = stage.longCommand();
  const first = await world.dm('ada', stage.cue({ say: 'For the first.', call: command.call }));
  await command.started();
  const second = await world.dm('ada', stage.cue({ say: 'For the second.' }), '--timing', 'steer');
  await expect.poll(async () => (await world.message(second.id)).state).not.toBe('queued');

  await world.nexus('interrupt', 'ada');

  await world.untilMessage(second.id, 'done');
  const cut = await stage.outcome(first);
  expect(cut.end).toMatchObject({ outcome: 'interrupted' });
  expect(await stage.outcome(second)).toMatchObject({
    turn: cut.turn! + 1,
    rows: [{ messageId: second.id }, { text: 'For the second.' }, { outcome: 'completed' }],
  });
  expect(model.timesSeen(second.body)).toBe(1);
});

test('a subagent has a row, its approval reaches Nexus, and its tokens count', async () => {
  const stage = await stages.shared();
  const { world } = stage;
  const path = stage.path('by-the-subagent');
  const task = stage.cue({ call: tools.guarded(path) }, { say: 'The subagent made it.' });
  const sent = await world.dm('ada', stage.cue(subagent(task), { say: 'It is made.' }));

  const { requests } = await world.until('ada', 'waiting');
  await world.nexus('approve', 'ada', requests[0]!.id);

  expect((await stage.outcome(sent)).rows).toMatchObject([
    { kind: 'input' },
    { tool: 'task', status: 'completed', output: expect.stringContaining('The subagent made it.') as string },
    { text: 'It is made.' },
    { outcome: 'completed', usage: { outputTokens: 4 * TOKENS.output } },
  ]);
  expect(existsSync(path)).toBe(true);
});

test('--wait returns the answer that follows a background subagent', async () => {
  const stage = await stages.shared();
  const { world } = stage;
  const gate = new Gate();
  const task = stage.cue({ say: stage.cue({ say: 'The whole answer.' }), gate });
  const waiting = world.dm('ada', stage.cue(subagent(task, true), { say: 'It is on its way.' }), '--wait');

  await expect.poll(() => world.rows('ada')).toContainEqual(expect.objectContaining({ subagents: 1 }));
  expect(await world.show('ada')).toMatchObject({ state: 'busy' });
  gate.open();

  const sent = await waiting;
  expect(sent.answer).toBe('The whole answer.');
  expect((await stage.outcome(sent)).end).toMatchObject({ usage: { outputTokens: 4 * TOKENS.output } });
});

test('an interrupt stops a background subagent, and its report sets nothing off', async () => {
  const stage = await stages.shared();
  const { world, model } = stage;
  const command = stage.longCommand();
  model.when('state="cancelled"', { say: 'Going on regardless.', gate: new Gate() });
  const sent = await world.dm('ada', stage.cue(subagent(stage.cue({ call: command.call }), true), { say: 'Sent.' }));
  await command.started();
  await expect.poll(async () => (await world.rows('ada')).at(-1)).toMatchObject({ subagents: 1 });

  await world.nexus('interrupt', 'ada');

  expect(await stage.outcome(sent)).toMatchObject({ state: 'done', end: { outcome: 'interrupted' } });
  const running = async () => (await world.agentProcesses()).map(({ args }) => args);
  await expect.poll(running).not.toContain(command.call.input.command);
  await stage.chat();
});

test('the turn that a background command sets off is recorded as the agent’s own', async () => {
  const stage = await stages.shared();
  const { world } = stage;
  const command = stage.longCommand();
  const script = `${String(command.call.input.command)}; cat ${world.write('cue', stage.cue({ say: 'It has ended.' }))}`;
  const call = { name: 'shell', input: { command: script, background: true } };
  const { turn } = await world.dm('ada', stage.cue({ call }, { say: 'Started.' }), '--wait');

  command.release();

  await expect
    .poll(async () => (await world.rows('ada')).filter((row) => row.turn > turn!))
    .toMatchObject([
      { kind: 'input', from: 'ada' },
      { text: 'It has ended.' },
      { outcome: 'completed', usage: { outputTokens: TOKENS.output } },
    ]);
});

test('a long wait to try again is a limit, and the failed mail is not tried behind its sender’s back', async () => {
  const stage = await stages.shared();
  const { world } = stage;
  const refused = await world.dm('ada', stage.cue({ say: COME_BACK_LATER }));

  expect(await world.until('ada', 'limited')).toMatchObject({ resetsAt: expect.any(String) as string });
  await world.nexus('resume', 'ada');

  await stage.chat();
  expect(await world.message(refused.id)).toMatchObject({ state: 'failed', error: { code: 'provider_limit' } });
});

test('a denied call goes on to an answer', async () => {
  const stage = await stages.shared();
  const { world } = stage;
  const waiting = world.dm('ada', stage.cue({ call: tools.guarded(stage.path('no')) }, { say: 'Then not.' }), '--wait');

  await world.nexus('deny', 'ada', (await world.until('ada', 'waiting')).requests[0]!.id);

  expect(await waiting).toMatchObject({ state: 'done', answer: 'Then not.' });
});

test('the agent’s commands have its identity, and neither its configuration nor its server’s password', async () => {
  const stage = await stages.shared();
  const sent = await stage.world.dm('ada', stage.cue({ call: tools.shell('env') }), '--wait');

  const { output } = (await stage.outcome(sent)).rows.find((row) => row.kind === 'tool')!;
  expect(output).toContain(`NEXUS_SESSION_ID=${(await stage.world.show('ada')).sessionId}`);
  expect(output).not.toMatch(/OPENCODE_(CONFIG|PASSWORD)/);
});

test('a conversation that another OpenCode has deleted is said to be lost, and mail starts a new one', async () => {
  const stage = await stages.shared();
  const { world } = stage;
  const { resumeId } = await world.show('ada');

  await world.run('opencode', ['session', 'delete', '--standalone', resumeId!]);

  expect(await stage.chat()).toMatchObject({ contextLost: true });
  expect((await world.show('ada')).resumeId).not.toBe(resumeId);
});

test('mail that a killed server had not read is not read after the revival', async () => {
  const stage = await stages.shared();
  const { world, model } = stage;
  const command = stage.longCommand();
  await world.dm('ada', stage.cue({ call: command.call }));
  await command.started();
  const unread = await world.dm('ada', stage.cue({ say: 'Too late.' }), '--timing', 'steer');
  // The API says nothing until the model reads it, but the database has it.
  const stored = () => Object.values(world.files(`${world.home}/.local/share/opencode`)).join('');
  await expect.poll(() => stored().includes(unread.id)).toBe(true);

  await world.killHarness('ada');

  await world.untilMessage(unread.id, 'failed');
  await stage.chat();
  expect(model.everSaw(unread.body)).toBe(false);
});
