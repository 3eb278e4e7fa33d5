// The real Claude Code in tmux, with a person at the keyboard and other programs around it.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Pair, type Stage } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { Gate } from './models/scripted-model.js';
import { claudeRig } from './rigs/claude.js';

const stages = new Stages(new Pair(claudeRig, 'tmux'));
const { tools, tui } = claudeRig;
const sees = ({ world }: Stage, text: string | RegExp) => expect.poll(() => world.screen('ada')).toMatch(text);

test('mail cuts text and then a tool, ends that tool, and keeps the draft', async () => {
  const stage = await stages.shared();
  const { world } = stage;
  const [gate, command] = [new Gate(), stage.longCommand()];
  await world.press('ada', 'rename the');
  const first = await world.dm('ada', stage.cue({ say: 'Half of it.\nAnd all the rest.', gate }));
  await sees(stage, 'Half of it');

  const second = await world.dm('ada', stage.cue({ call: command.call }));
  await command.started();
  await stage.chat();

  expect((await stage.outcome(first)).rows.slice(1)).toMatchObject([
    { text: 'Half of it.\nAnd' },
    { outcome: 'interrupted' },
  ]);
  expect((await stage.outcome(second)).rows.slice(1)).toMatchObject([{ status: 'failed' }, { outcome: 'interrupted' }]);
  expect((await world.agentProcesses()).map(({ args }) => args)).not.toContain(command.call.input.command);
  await sees(stage, /^❯\srename the/m);
  await world.press('ada', 'C-u');
});

test('Esc pressed by the person ends the turn, and the mail that waited goes in', async () => {
  const stage = await stages.shared();
  const { world } = stage;
  const gate = new Gate();
  const first = await world.dm('ada', stage.cue({ say: 'Thinking aloud.', gate }));
  await gate.reached;
  await world.untilMessage(first.id, 'delivered');
  const held = await world.dm('ada', stage.cue({ say: 'Now yours.' }), '--timing', 'yield_turn');

  await world.press('ada', 'Escape');

  expect(await stage.outcome(first)).toMatchObject({ state: 'done', end: { outcome: 'interrupted' } });
  expect(await stage.outcome(held)).toMatchObject({ state: 'done', end: { outcome: 'completed' } });
});

test("Esc before the first token of the person's own prompt, which leaves no trace, ends the turn too", async () => {
  const stage = await stages.shared();
  const { world } = stage;
  const gate = new Gate();
  const prompt = stage.cue({ gate });
  await world.press('ada', prompt);
  await sees(stage, prompt);
  await world.press('ada', 'Enter');
  await gate.reached;
  await world.until('ada', 'busy');

  await world.press('ada', 'Escape');

  await world.until('ada', 'idle');
  expect((await world.rows('ada')).slice(-2)).toMatchObject([{ text: prompt }, { outcome: 'interrupted' }]);
  await world.press('ada', 'C-u');
});

test('a plain 429 is a limit, and a 500 is not', async () => {
  const stage = await stages.shared();
  const { world } = stage;
  const broke = await world.dm('ada', stage.cue({ fail: 500 }));
  expect(await stage.outcome(broke)).toMatchObject({ state: 'failed', error: { code: 'harness_error' } });

  const refused = await world.dm('ada', stage.cue({ fail: 429 }));

  expect(await world.until('ada', 'limited')).toMatchObject({ resetsAt: null });
  expect(await world.message(refused.id)).toMatchObject({ state: 'failed', error: { code: 'provider_limit' } });
  await world.nexus('resume', 'ada');
});

test('a message "1" does not answer a permission dialog, and arrives after the person has', async () => {
  const stage = await stages.shared();
  const { world } = stage;
  const path = stage.path('unapproved');
  await world.dm('ada', stage.cue({ call: tools.guarded(path) }));
  await world.until('ada', 'waiting');

  const one = await world.dm('ada', '1');

  expect(await world.message(one.id)).toMatchObject({ state: 'queued', heldBecause: 'waiting' });
  await sees(stage, tui.approval);
  await world.press('ada', 'Escape');
  expect(await stage.outcome(one)).toMatchObject({ state: 'done' });
  expect(await world.show('ada')).toMatchObject({ approvals: [] });
  expect(existsSync(path)).toBe(false);
});

test('a nested `claude -p` changes nothing, even when it is given our plugin', async () => {
  const stage = await stages.shared();
  const { world } = stage;
  const { resumeId, pid } = await world.show('ada');
  const { args } = (await world.agentProcesses()).find((each) => each.pid === pid)!;
  const [plugin] = /--plugin-dir=\S+/.exec(args)!;
  const nested = `CLAUDE_CODE_OAUTH_TOKEN=nested claude -p ${plugin} '${stage.cue({ say: 'From the child.' })}' </dev/null`;
  const call = tools.shell(`sh ${world.write('nested.sh', nested)}`);

  const sent = await world.dm('ada', stage.cue({ call }, { say: 'From the parent.' }), '--wait');

  expect((await stage.outcome(sent)).rows).toMatchObject([
    { kind: 'input' },
    { kind: 'tool', output: 'From the child.' },
    { kind: 'text', text: 'From the parent.' },
    { outcome: 'completed' },
  ]);
  expect(await world.show('ada')).toMatchObject({ resumeId, pid });
});

test("mail is not lost to the inbox's limit on length", async () => {
  const stage = await stages.last();
  const { world, model } = stage;
  const bodies = ['"'.repeat(600_000), 'one '.repeat(150_000), 'two '.repeat(150_000)];
  await world.nexus('pause', 'ada');
  for (const input of bodies) await world.attempt(['dm', 'ada', '--stdin'], { input });
  await world.nexus('resume', 'ada');
  await world.until('ada', 'idle');
  expect(bodies.map((body) => model.timesSeen(body))).toEqual([0, 1, 1]);
  expect(await world.nexus('admin', 'dlq', 'list', '--json')).toContain('takes a prompt of up to');
});

test("a subagent's approval blocks the agent only until it is answered, and its end is not the parent's", async () => {
  const stage = await stages.last();
  const { world } = stage;
  const [gate, childDone, path] = [new Gate(), new Gate(), stage.path('by-the-child')];
  const prompt = stage.cue({ call: tools.guarded(path) }, { say: 'Child done.', gate: childDone });
  const call = { name: 'Agent', input: { description: 'Make a file', prompt } };
  const sent = await world.dm('ada', stage.cue({ call }, { say: 'Parent done.', gate }));
  await world.until('ada', 'waiting');
  await sees(stage, tui.approval);

  await expect
    .poll(async () => existsSync(path) || void (await world.press('ada', 'Enter')), { interval: 1000 })
    .toBe(true);
  await childDone.reached;
  childDone.open();

  await world.until('ada', 'busy');
  expect(await world.message(sent.id)).toMatchObject({ state: 'delivered' });
  gate.open();
  expect((await stage.outcome(sent)).rows.filter(({ kind }) => kind !== 'notice')).toMatchObject([
    { kind: 'input' },
    { kind: 'tool', tool: 'task', title: 'Make a file' },
    { kind: 'text', text: 'Parent done.' },
    { kind: 'text', text: 'ok' },
    { outcome: 'completed' },
  ]);
});
