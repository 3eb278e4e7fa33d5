import { existsSync, readFileSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { Step } from '../../models/scripted-model.js';
import type { Stage } from '../stage.js';
import { Stages } from '../stages.js';

const QUESTION = 'Which store shall the cart use?';
const OPTIONS = [
  { label: 'Redis', description: 'Fast, and in memory' },
  { label: 'Postgres', description: 'Already deployed' },
];
const PLAN = '# Round once\n\n1. Move the rounding after tax.\n2. Add a test for 0.005.';

export function requestCases(shared: Stages) {
  const { rig, mode, lacks } = shared.pair;
  const asks = rig.requests ?? {};
  if (lacks.approval) return;

  describe('requests:', () => {
    const stages = asks.argv ? new Stages(shared.pair, (world) => asks.argv!(mode, world)) : shared;

    test('the whole command shows, and the model gets the reason for a denial', async () => {
      const stage = await stages.shared();
      // Longer than any title.
      const path = stage.path(`${'long/'.repeat(120)}reasoned`);
      const { sent, request } = await provoke(stage, { call: rig.tools.guarded(path) });
      expect(request).toMatchObject({ kind: 'permission', command: expect.stringContaining(path) as string });
      expect(request.takesReason ?? false).toBe(!lacks.reason);

      const { answered } = await (await stage.world.client()).deny('ada', request.id, { reason: 'Not on a Friday.' });

      expect(answered.reasonSentAs === null).toBe(!lacks.reason);
      expect(await stage.outcome(sent)).toMatchObject({ state: 'done' });
      expect(stage.model.everSaw('Not on a Friday.')).toBe(true);
      expect(existsSync(path)).toBe(false);
    });

    if (!lacks.edit_diff)
      test('an edit shows its diff', async () => {
        const stage = await stages.shared();
        const path = stage.world.write(stage.path('prices.txt'), 'round first\n');
        const calls = asks.edit!(path, 'round first', 'round last');
        const { sent, request } = await provoke(stage, ...calls.map((call) => ({ call })));
        expect(request.diff).toMatch(/^--- .*prices\.txt\n(.*\n)*-round first\n\+round last/);

        await (await stage.world.client()).approve('ada');

        expect(await stage.outcome(sent)).toMatchObject({ state: 'done', end: { outcome: 'completed' } });
        expect(readFileSync(path, 'utf8').trim()).toBe('round last');
      });

    if (!lacks.question)
      test('a question is answered by choice, in words, or not at all', async () => {
        const stage = await stages.shared();
        const nexus = await stage.world.client();
        const ask = () => provoke(stage, { call: asks.question!(QUESTION, OPTIONS) }, { say: 'Noted.' });
        const result = () => stage.model.requests.at(-1)!.messages.findLast(({ role }) => role === 'tool')?.text;

        const first = await ask();
        expect(first.request).toMatchObject({
          kind: 'question',
          questions: [{ text: QUESTION, free: !lacks.own_words }],
        });
        expect(first.request.questions![0]!.options.map(({ label }) => label)).toEqual(['Redis', 'Postgres']);
        await stage.world.nexus('answer', 'ada', '2');
        expect(await stage.outcome(first.sent)).toMatchObject({ state: 'done', end: { outcome: 'completed' } });
        expect(result()).toContain('Postgres');

        if (!lacks.own_words) {
          const second = await ask();
          await nexus.answer('ada', [{ text: 'A flat file will do' }]);
          expect(await stage.outcome(second.sent)).toMatchObject({ state: 'done', end: { outcome: 'completed' } });
          expect(result()).toContain('A flat file will do');
        }

        const third = await ask();
        await nexus.deny('ada');
        expect(await stage.outcome(third.sent)).toMatchObject({ state: 'done' });
        expect(await stage.world.show('ada')).toMatchObject({ state: 'idle', requests: [] });
      });

    if (!lacks.plan_review)
      test('a plan shows its text, is sent back with a reason, and is approved', async () => {
        const stage = await stages.shared();
        const nexus = await stage.world.client();
        await asks.plan!.enter?.(stage);
        const first = await provoke(stage, ...asks.plan!.steps(PLAN, stage.world));
        expect(first.request).toMatchObject({
          kind: 'plan',
          text: expect.stringContaining('Add a test for 0.005.') as string,
        });

        await nexus.deny('ada', undefined, { reason: 'Cover refunds too.' });
        await nexus.wait('ada');
        expect(stage.model.everSaw('Cover refunds too.')).toBe(true);

        await provoke(stage, ...asks.plan!.steps(`${PLAN}\n3. Cover refunds.`, stage.world));
        const before = stage.model.requests.length;
        await stage.world.nexus('approve', 'ada');
        await expect.poll(() => stage.model.requests.length).toBeGreaterThan(before);
        expect(await nexus.wait('ada')).toMatchObject({ requests: [] });

        // It may act now, and still has to ask.
        const path = stage.path('after-the-plan');
        const { sent } = await provoke(stage, { call: rig.tools.guarded(path) });
        await nexus.approve('ada');
        await stage.outcome(sent);
        expect(existsSync(path)).toBe(true);
      });

    test('--always lasts for the conversation and writes no settings, or is refused', async () => {
      const stage = await stages.shared();
      const { world } = stage;
      const nexus = await world.client();
      const path = stage.path('granted');
      const call = asks.grantable?.(path) ?? rig.tools.guarded(path);
      const [settings, project] = [stage.settings(), Object.keys(world.files(world.project))];
      const { sent, request } = await provoke(stage, { call });
      expect(request.always === undefined).toBe(lacks.always !== undefined);

      if (lacks.always) {
        await expect(nexus.approve('ada', undefined, { always: true })).rejects.toMatchObject({ code: 'not_possible' });
        await nexus.deny('ada');
        return void (await stage.outcome(sent));
      }
      await nexus.approve('ada', undefined, { always: true });
      await stage.outcome(sent);
      rmSync(path, { recursive: true });

      expect(await nexus.ask('ada', stage.cue({ call }), { timeoutMs: 60_000 })).toMatchObject({ state: 'done' });
      rmSync(path, { recursive: true });
      expect(stage.settings()).toEqual(settings);
      expect(Object.keys(world.files(world.project))).toEqual(project);
    });
  });
}

async function provoke(stage: Stage, ...steps: Step[]) {
  const nexus = await stage.world.client();
  const sent = await nexus.send('ada', stage.cue(...steps));
  // A harness may show its dialog before it says what the dialog is for.
  const requests = async () => (await nexus.show('ada')).requests;
  await expect.poll(requests).toHaveLength(1);
  return { sent, request: (await requests())[0]! };
}
