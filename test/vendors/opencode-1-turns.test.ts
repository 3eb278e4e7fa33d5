import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { World } from '../support/world.js';
import { Pair, type Stage } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { sitAtTerminal } from './conformance/terminal.js';
import { Gate, TOKENS } from './models/scripted-model.js';
import { opencodeRig } from './rigs/opencode.js';
import type { Rig } from './rigs/rig.js';

/** A plugin of the user's, which tells the test what OpenCode has stored and holds a prompt until it is released. */
const witness = (root: string) => `
import { appendFileSync, existsSync } from 'node:fs';
const tell = (text) => appendFileSync('${root}/witnessed', text + '\\n');
export const Witness = async () => ({
  event: async ({ event }) => event.properties.part?.type === 'text' && tell('stored ' + event.properties.part.text),
  'chat.message': async (_, { parts }) => {
    if (!parts[0].text?.includes('Hold this')) return;
    tell('holding');
    while (!existsSync('${root}/released')) await new Promise((resolve) => setTimeout(resolve, 50));
  },
});`;

let authorization: string | undefined;
const logIn = (world: World, key: string) =>
  world.write('home/.local/share/opencode/auth.json', JSON.stringify({ scripted: { type: 'api', key } }));

const rig: Rig = {
  ...opencodeRig,
  wire: {
    ...opencodeRig.wire,
    read(request, body, response) {
      authorization = request.headers.authorization;
      return opencodeRig.wire.read(request, body, response);
    },
  },
  prepare(world, modelUrl) {
    opencodeRig.prepare(world, modelUrl);
    // The key comes from the stored login, in place of the settings.
    const [settings] = opencodeRig.settingsFiles(world);
    world.write(settings!, readFileSync(settings!, 'utf8').replace(',"apiKey":"none"', ''));
    logIn(world, 'first');
    world.env.OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS = '1';
    world.write('home/.config/opencode/plugins/witness.js', witness(world.root));
    world.write('witnessed', '');
  },
};

const witnessed = ({ world }: Stage, pattern: string) =>
  expect.poll(() => readFileSync(join(world.root, 'witnessed'), 'utf8')).toMatch(new RegExp(pattern));
const task = (prompt: string, background = false) => ({
  name: 'task',
  input: { description: 'Look around', prompt, subagent_type: 'general', ...(background && { background }) },
});
const usageOf = (requests: number) => ({
  inputTokens: requests * TOKENS.input,
  outputTokens: requests * TOKENS.output,
});
const notices = async ({ world }: Stage) =>
  (await world.rows('ada')).flatMap((row) => (row.kind === 'notice' ? row.text : [])).join('\n');

/** Ends ada's own part of a turn, while its subagent stands at a gate. */
async function sendOffSubagent(stage: Stage) {
  const gate = new Gate();
  const report = stage.cue({ say: 'The subagent found figs.' });
  const call = task(stage.cue({ say: report, gate }), true);
  const answered = stage.world.dm('ada', stage.cue({ call }, { say: 'I have sent one off.' }), '--wait');
  await gate.reached;
  await restsAfter(stage, 'I have sent one off.');
  return { answered, gate };
}

const restsAfter = ({ world }: Stage, text: string) =>
  expect.poll(async () => (await world.rows('ada')).slice(-2)).toMatchObject([{ text }, { subagents: 1 }]);

describe.for(['headed', 'headless'])('%s', (mode) => {
  const backend = mode === 'headed' ? 'tmux' : null;
  const stages = new Stages(new Pair(rig, backend));

  test('steer mail that an interrupt leaves unread is delivered again, and read once', async () => {
    const stage = await stages.shared();
    const { world, model } = stage;
    const gate = new Gate();
    const first = await world.dm('ada', stage.cue({ say: 'The earlier answer.', gate }));
    await gate.reached;
    const steer = await world.dm('ada', stage.cue({ say: 'The later answer.' }), '--timing', 'steer');
    await witnessed(stage, `stored .*${steer.id}`);

    await world.nexus('interrupt', 'ada');

    const cut = await stage.outcome(first);
    expect(cut.end).toMatchObject({ outcome: 'interrupted' });
    expect(await stage.outcome(steer)).toMatchObject({
      state: 'done',
      turn: cut.turn! + 1,
      rows: [{ messageId: steer.id }, { text: 'The later answer.' }, { outcome: 'completed' }],
    });
    expect(model.timesSeen(steer.body)).toBe(1);
  });

  test('a subagent has a row, and its tokens are the turn’s', async () => {
    const stage = await stages.shared();
    const call = task(stage.cue({ call: rig.tools.shell('echo figs') }, { say: 'Figs.' }));
    const sent = await stage.world.dm('ada', stage.cue({ call }, { say: 'It found figs.' }));

    expect((await stage.outcome(sent)).rows).toMatchObject([
      { kind: 'input' },
      { kind: 'tool', tool: 'task', status: 'completed' },
      { kind: 'text', text: 'It found figs.' },
      { kind: 'turn_end', outcome: 'completed', usage: usageOf(4) },
    ]);
  });

  test('a turn lasts while a subagent works in the background, and its answer is the one that follows', async () => {
    const stage = await stages.shared();
    const { world } = stage;
    const { answered, gate } = await sendOffSubagent(stage);
    expect(await world.show('ada')).toMatchObject({ state: 'busy' });

    gate.open();

    expect(await answered).toMatchObject({ answer: 'The subagent found figs.' });
    const { rows, end } = await stage.outcome(await answered);
    expect(rows.slice(-3, -1)).toMatchObject([
      { kind: 'input', from: 'ada', text: expect.stringContaining('Background task completed') as string },
      { kind: 'text', text: 'The subagent found figs.' },
    ]);
    expect(end).toMatchObject({ outcome: 'completed', usage: usageOf(4) });
  });

  test('mail leaves a subagent in the background at work, and an interrupt ends it', async () => {
    const stage = await stages.shared();
    const { answered } = await sendOffSubagent(stage);
    const waited = answered.catch(String);
    const sent = await stage.world.dm('ada', stage.cue({ say: 'Still here.' }));
    await restsAfter(stage, 'Still here.');

    await stage.world.nexus('interrupt', 'ada');

    expect((await stage.outcome(sent)).end).toMatchObject({ outcome: 'interrupted' });
    expect(await notices(stage)).toContain('ended a subagent in the background');
    await waited;
    await stage.chat();
  });

  test('after a refused login, `resume` takes up the new one', async () => {
    const stage = await stages.shared();
    const { world } = stage;
    await world.dm('ada', stage.cue({ fail: 401 }));
    await world.until('ada', 'waiting');
    expect(authorization).toBe('Bearer first');

    logIn(world, 'second');
    await world.nexus('resume', 'ada');

    await stage.chat();
    expect(authorization).toBe('Bearer second');
  });

  if (backend) personCases(stages);
  else
    test('a grant does not pass to the conversation that takes the place of a lost one', async () => {
      const stage = await stages.last();
      const { world } = stage;
      const call = rig.tools.guarded(stage.path('granted'));
      const sent = await world.dm('ada', stage.cue({ call }));
      const { resumeId } = await world.until('ada', 'waiting');
      await world.nexus('approve', 'ada', '--always');
      await stage.outcome(sent);

      await world.run('opencode', ['session', 'delete', resumeId!]);
      await world.dm('ada', stage.cue({ call }));

      expect((await world.until('ada', 'waiting')).requests).toMatchObject([{ kind: 'permission' }]);
    });
});

function personCases(stages: Stages) {
  async function sitDown(stage: Stage) {
    const person = await sitAtTerminal(stage);
    async function submit(text: string) {
      await person.type(text);
      await person.press('Enter');
    }
    /** Flips the entry "nexus" in one of the palette's lists, and leaves the list. */
    async function toggle(list: string, flipped: RegExp) {
      await person.press('C-p');
      await person.sees('Commands');
      await person.press('-l', list);
      await person.sees(new RegExp(`${list}[^]*${list}`));
      await person.press('Enter');
      await person.sees(/toggle +space/);
      await person.press('-l', 'nexus');
      await expect.poll(person.screen).not.toContain('internal:');
      await person.press('Space');
      await person.sees(flipped);
      await person.press('Escape');
      await expect.poll(person.screen).not.toMatch(/toggle +space/);
    }
    return { ...person, submit, toggle };
  }

  test('an interrupt takes the dialog of a permission off the screen', async () => {
    const stage = await stages.shared();
    const person = await sitAtTerminal(stage);
    const sent = await stage.world.dm('ada', stage.cue({ call: rig.tools.guarded(stage.path('never')) }));
    await stage.world.until('ada', 'waiting');
    await person.sees(rig.tui.approval);

    await stage.world.nexus('interrupt', 'ada');

    expect(await stage.outcome(sent)).toMatchObject({ end: { outcome: 'interrupted' } });
    await expect.poll(person.screen).not.toMatch(rig.tui.approval);
  });

  test('mail that comes while a subagent is on screen goes to its parent', async () => {
    const stage = await stages.shared();
    const person = await sitDown(stage);
    const earlier = await stage.world.dm('ada', stage.cue({ call: task(stage.cue({ say: 'Inside.' })) }), '--wait');
    const { resumeId } = await stage.world.show('ada');
    await person.press('C-x', 'Down');
    await person.sees(/Parent +up/);

    await stage.chat();

    expect(stage.model.timesSeen(earlier.body)).toBe(1);
    expect(await stage.world.show('ada')).toMatchObject({ resumeId });
    await person.press('Up');
  });

  test('a shell command, /undo and /compact are recorded, and mail goes on', async () => {
    const stage = await stages.shared();
    const person = await sitDown(stage);
    const recorded = (row: object) =>
      expect.poll(() => stage.world.rows('ada')).toContainEqual(expect.objectContaining(row));

    await person.sees(rig.tui.ready);
    await person.press('!');
    await person.sees('Shell');
    await person.press('-l', 'echo quinces');
    await person.press('Enter');
    await recorded({ tool: 'shell', title: 'echo quinces', status: 'completed' });
    const undone = await stage.chat();
    await person.submit('/undo');
    await recorded({ kind: 'command', name: 'undo' });
    await person.sees('reverted');
    await person.press('C-c');
    await stage.chat();
    expect(stage.model.timesSeen(undone.body)).toBe(0);
    await person.submit('/compact');
    await recorded({ kind: 'notice', text: 'OpenCode compacted the conversation.' });
    await recorded({ kind: 'command', name: 'compact' });
    await stage.chat();
  });

  test('mail that arrives just as /new is typed is recorded, and so is a turn that is typed meanwhile', async () => {
    const stage = await stages.shared();
    const { world } = stage;
    const person = await sitDown(stage);
    const gate = new Gate();
    const sent = await world.dm('ada', `Hold this. ${stage.cue({ say: 'Answered off screen.', gate })}`);
    await witnessed(stage, 'holding');
    await person.submit('/new');
    await expect.poll(() => world.show('ada')).toMatchObject({ resumeId: null });

    world.write('released', '');
    await gate.reached;
    const typed = stage.cue({ say: 'Answered on screen.' });
    await person.submit(typed);
    await person.sees('Answered on screen.');
    gate.open();

    const { state, turn, rows } = await stage.outcome(sent);
    expect(state).toBe('done');
    expect(rows.slice(0, 3)).toMatchObject([{}, { text: 'Answered off screen.' }, { outcome: 'completed' }]);
    expect((await world.rows('ada')).filter((row) => row.turn > turn!)).toMatchObject([
      { kind: 'input', from: 'human', text: typed },
      { text: 'Answered on screen.' },
      { outcome: 'completed', usage: usageOf(1) },
    ]);
  });

  test('with the MCP server turned off mail goes on, and the record says what is missing', async () => {
    const stage = await stages.shared();
    const person = await sitDown(stage);
    expect(await notices(stage)).not.toContain('nexus tools');

    await person.toggle('Toggle MCPs', /Disabled/);
    await stage.chat();

    expect(await notices(stage)).toContain('the MCP server "nexus" is turned off');
  });

  test('with the plugin turned off mail is held, through a restart too, until it is turned on', async () => {
    const stage = await stages.last();
    const { world } = stage;
    const off = { state: 'waiting', detail: expect.stringContaining('plugin is turned off') as string };
    const earlier = await stage.chat();

    await (await sitDown(stage)).toggle('Plugins', /nexus.*disabled/);
    await expect.poll(() => world.show('ada')).toMatchObject(off);
    const held = await world.dm('ada', stage.cue({ say: 'On again.' }));
    await expect
      .poll(() => readFileSync(join(world.home, '.local/state/opencode/kv.json'), 'utf8'))
      .toMatch(/"nexus": ?false/);
    await world.nexus('restart', 'ada');
    await expect.poll(() => world.show('ada')).toMatchObject(off);
    expect(await world.message(held.id)).toMatchObject({ state: 'queued' });

    const person = await sitDown(stage);
    await person.sees(earlier.answer!);
    await person.toggle('Plugins', /nexus.* active/);
    expect((await stage.outcome(held)).rows).toContainEqual(expect.objectContaining({ text: 'On again.' }));
    expect(stage.remembers(earlier)).toBe(true);
  });
}
