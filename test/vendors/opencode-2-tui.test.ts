// The real OpenCode 2 in tmux, with a person at the keyboard.
import { expect, test } from 'vitest';
import { Pair, type Stage } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { sitAtTerminal } from './conformance/terminal.js';
import { Gate } from './models/scripted-model.js';
import { opencode2Rig } from './rigs/opencode-2.js';

const stages = new Stages(new Pair(opencode2Rig, 'tmux'));

const resumeId = async ({ world }: Stage) => (await world.show('ada')).resumeId;

async function leaveConversation(stage: Stage) {
  const person = await sitAtTerminal(stage);
  await person.type('/new');
  await person.insist(['Enter'], async () => (await resumeId(stage)) === null);
  return person;
}

test('mail that meets /new is recorded, on whichever side of it it falls', async () => {
  const stage = await stages.shared();
  const { world, model } = stage;
  const person = await sitAtTerminal(stage);
  const client = await world.client();

  for (const keyFirst of [true, false]) {
    await person.sees((await stage.chat()).answer!);
    await person.type('/new');
    await person.sees('New session');
    const key = person.press('Enter');
    if (keyFirst) await key;
    const sent = await client.send('ada', stage.cue({ say: 'Heard all the same.' }));
    await key;

    await world.untilMessage(sent.id, 'done');
    expect((await stage.outcome(sent)).rows).toContainEqual(expect.objectContaining({ text: 'Heard all the same.' }));
    expect(model.timesSeen(sent.body)).toBe(1);
  }
});

test('a turn left running in one conversation and a turn typed in another are both recorded whole', async () => {
  const stage = await stages.shared();
  const { world } = stage;
  await stage.chat();
  const gate = new Gate();
  const sent = await world.dm('ada', stage.cue({ say: 'Said off screen.', gate }));
  await gate.reached;

  const person = await leaveConversation(stage);
  const typed = stage.cue({ say: 'Said in the new one.' });
  await person.type(typed);
  await person.press('Enter');
  await person.sees('Said in the new one.');
  gate.open();

  const { turn, rows } = await stage.outcome(sent);
  expect(rows.findLast((row) => row.kind === 'turn_end')).toMatchObject({ outcome: 'completed' });
  expect(rows.flatMap((row) => (row.kind === 'text' ? row.text : [])).join('')).toBe('Said off screen.');
  expect((await world.rows('ada')).filter((row) => row.turn > turn!)).toMatchObject([
    { from: 'human', text: typed },
    { text: 'Said in the new one.' },
    { outcome: 'completed' },
  ]);
  await stage.chat();
  expect(stage.model.timesSeen(typed)).toBe(1);
});

test('its conversation is no tab in the other TUIs of its directory', async () => {
  const stage = await stages.shared();
  const { world } = stage;
  const person = await sitAtTerminal(stage);

  await person.sees((await stage.chat()).answer!);

  const shared = Object.entries(world.files(`${world.home}/.local/state/opencode`));
  const tabs = shared.filter(([path]) => path.includes('tabs')).join();
  expect(tabs).not.toContain(await resumeId(stage));
});

test('a question waits for the person', async () => {
  const stage = await stages.shared();
  const person = await sitAtTerminal(stage);
  const questions = [{ question: 'Which fruit?', header: 'Fruit', options: [{ label: 'Fig', description: 'A fig' }] }];

  const asking = await stage.world.dm('ada', stage.cue({ call: { name: 'question', input: { questions } } }));

  const { requests } = await stage.world.until('ada', 'waiting');
  expect(requests).toMatchObject([{ kind: 'question', title: 'Which fruit?' }]);
  await person.sees('A fig');
  await person.press('Enter');
  expect(await stage.outcome(asking)).toMatchObject({ state: 'done', end: { outcome: 'completed' } });
});

test('an interrupt takes the dialog of a permission off the screen', async () => {
  const stage = await stages.shared();
  const person = await sitAtTerminal(stage);
  const sent = await stage.world.dm('ada', stage.cue({ call: opencode2Rig.tools.guarded(stage.path('never')) }));
  await stage.world.until('ada', 'waiting');
  await person.sees(opencode2Rig.tui.approval);

  await stage.world.nexus('interrupt', 'ada');

  expect(await stage.outcome(sent)).toMatchObject({ end: { outcome: 'interrupted' } });
  await expect.poll(person.screen).not.toMatch(opencode2Rig.tui.approval);
});

test('with the plugin turned off it needs a person, and mail waits until it is on again', async () => {
  const stage = await stages.shared();
  const { world } = stage;
  const person = await sitAtTerminal(stage);
  await person.type('/plugins');
  await person.press('Enter');
  await person.sees(/Plugins[^]*nexus/);

  await person.press('Enter');

  expect((await world.until('ada', 'waiting')).detail).toContain('Turn it on with /plugins');
  const held = await world.dm('ada', stage.cue({ say: 'Back on.' }));
  expect(await world.message(held.id)).toMatchObject({ state: 'queued', heldBecause: 'waiting' });
  await person.press('Enter');
  await world.untilMessage(held.id, 'done');
  await person.press('Escape');
  await person.sees('Back on.');
});

test('the loss of its server ends the agent, and the next message brings both back', async () => {
  const stage = await stages.last();
  const { world } = stage;
  const earlier = await stage.chat();
  const server = (await world.agentProcesses()).find(({ args }) => args.includes('serve --stdio'))!;

  process.kill(server.pid, 'SIGKILL');

  await world.until('ada', 'offline');
  await stage.chat();
  expect(stage.remembers(earlier)).toBe(true);
});
