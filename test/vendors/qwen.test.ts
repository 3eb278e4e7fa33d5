import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Pair, type Stage } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { sitAtTerminal } from './conformance/terminal.js';
import { Gate } from './models/scripted-model.js';
import { configureQwen, qwenRig } from './rigs/qwen.js';

const stages = new Stages(new Pair(qwenRig, 'tmux'));

async function sit() {
  const stage = await stages.shared();
  const person = await sitAtTerminal(stage);
  const enter = async (line: string) => {
    await person.typeAhead(line);
    await person.insist(['Enter'], async () => qwenRig.tui.ready.test(await person.screen()));
  };
  return { stage, world: stage.world, model: stage.model, person, enter };
}

async function makeBusy(stage: Stage) {
  const gate = new Gate();
  const sent = await stage.world.dm('ada', stage.cue({ say: 'Working.', gate, call: qwenRig.tools.shell('echo on') }));
  await gate.reached;
  await stage.world.untilMessage(sent.id, 'delivered');
  return { sent, gate };
}

test('mail stays text in shell mode, and reads no @file', async () => {
  const { stage, world, model, person } = await sit();
  const [ran, notes] = [stage.path('ran'), world.write(join(world.project, 'work/notes.txt'), 'private words')];
  await person.press('!');
  await person.sees(/shell mode/i);

  const sent = await world.dm('ada', `See @work/notes.txt\ntouch '${ran}'\n${stage.cue({ say: 'Read.' })}`, '--wait');

  expect(sent.answer).toBe('Read.');
  expect(model.timesSeen(sent.body)).toBe(1);
  expect([existsSync(ran), model.everSaw(readFileSync(notes, 'utf8'))]).toEqual([false, false]);
  await person.press('!');
});

// CI has no time for these.
if (process.env.CONFORMANCE === 'all')
  describe('at the TUI', () => {
    test.for(['Escape', 'C-c'])('%s ends a turn, and leaves no mail in the prompt', async (key) => {
      const { stage, person } = await sit();
      const { sent } = await makeBusy(stage);

      await person.press(key);

      expect(await stage.outcome(sent)).toMatchObject({ state: 'done', end: { outcome: 'interrupted' } });
      await person.sees(qwenRig.tui.ready);
      await stage.chat();
    });

    test('interrupt mail keeps a draft, and gets in before the next response', async () => {
      const { stage, world, person } = await sit();
      const { sent, gate } = await makeBusy(stage);
      await person.typeAhead('half a thought');

      const next = await world.dm('ada', stage.cue({ say: 'Changed course.' }));
      await person.sees(/Esc again/);
      gate.open();

      await world.untilMessage(next.id, 'done');
      expect(await stage.outcome(sent)).toMatchObject({ end: { outcome: 'interrupted' } });
      expect((await stage.outcome(next)).rows).toMatchObject([
        {},
        { text: 'Changed course.' },
        { outcome: 'completed' },
      ]);
      await person.sees('half a thought');
      await person.press('C-u');
    });

    test('a prompt that is typed during a turn is recorded', async () => {
      const { stage, model, enter } = await sit();
      const { sent, gate } = await makeBusy(stage);
      const typed = stage.cue({ say: 'That too.' });

      await enter(typed);
      gate.open();

      const { rows, end } = await stage.outcome(sent);
      expect(rows.filter(({ kind }) => kind === 'input')).toMatchObject([{}, { from: 'human', text: typed }]);
      expect([end?.outcome, model.timesSeen(typed)]).toEqual(['completed', 1]);
    });

    test('mail waits at an open dialog, which shows, and then arrives once', async () => {
      const { stage, world, model, person } = await sit();
      await person.type('/theme');
      await person.insist(['Enter'], async () => /Select Theme/.test(await person.screen()));

      const sent = await world.dm('ada', stage.cue({ say: 'At last.' }));
      expect((await world.until('ada', 'waiting')).detail).toContain('Close any dialog');
      await person.press('Escape');

      await world.untilMessage(sent.id, 'done');
      await stage.chat();
      expect(model.timesSeen(sent.body)).toBe(1);
    });

    test('mail follows a compaction, and the stored id follows /clear and /resume', async () => {
      const { stage, world, enter } = await sit();
      const resumeId = async () => (await world.show('ada')).resumeId;
      await enter('/compress');
      const earlier = await stage.chat();
      const first = await resumeId();

      await enter('/clear');
      await expect.poll(resumeId).not.toBe(first);
      await enter(`/resume ${first}`);
      await expect.poll(resumeId).toBe(first);

      await stage.chat();
      expect(stage.remembers(earlier)).toBe(true);
      const commands = (await world.rows('ada')).flatMap((row) => (row.kind === 'command' ? row.name : []));
      expect(commands.slice(-3)).toEqual(['compress', 'clear', 'resume']);
    });

    test('folder trust waits for a person, and the user’s and the machine’s own hooks still run', async () => {
      const stage = await stages.empty();
      const { world } = stage;
      const hooks = (name: string) => ({
        Stop: [{ hooks: [{ type: 'command', command: `touch ${world.root}/${name}` }] }],
      });
      configureQwen(world, {
        hooks: hooks('user'),
        security: { auth: { selectedType: 'openai' }, folderTrust: { enabled: true } },
      });
      const defaults = `// For all users.\n${JSON.stringify({ hooks: hooks('machine') })}`;
      world.env.QWEN_CODE_SYSTEM_DEFAULTS_PATH = world.write('defaults.json', defaults);
      await stage.launch();
      const person = await sitAtTerminal(stage);
      await person.sees(/trust this folder/i);
      const sent = await world.dm('ada', stage.cue({ say: 'Trusted.' }));
      await world.until('ada', 'waiting');

      await person.press('Enter');

      await world.untilMessage(sent.id, 'done');
      await stage.chat();
      expect(stage.model.timesSeen(sent.body)).toBe(1);
      expect(['user', 'machine'].filter((name) => existsSync(join(world.root, name)))).toHaveLength(2);
    });
  });
