import { expect, test } from 'vitest';
import { Gate, TOKENS } from '../../models/scripted-model.js';
import type { Stage } from '../stage.js';
import type { Stages } from '../stages.js';
import { sitAtTerminal } from '../terminal.js';

const DRAFT = 'unsent';
/** More responses than the first turn takes, even with one for a title. */
const BUDGET = 4;

/** One launch for all of it, since each vendor starts twice as it is. */
export function overnightCases(stages: Stages) {
  const { rig, mode, backend, lacks } = stages.pair;
  if (lacks.sleep) return;
  // The backend has no part in a budget.
  const cuts = backend !== 'pty' && !lacks.live_usage;

  test(`overnight: it sleeps once nothing would be lost, and mail wakes it${cuts ? ' until its budget is spent' : ''}`, async () => {
    const stage = await stages.empty();
    const { world, model } = stage;
    const job = stage.backgroundCommand();
    const answer = 'It runs in the background.';
    const prompt = stage.cue({ call: job.call }, { say: answer });
    const budget = cuts ? ['--budget', String(BUDGET * (TOKENS.input + TOKENS.output))] : [];
    await stage.launch({ flags: ['--initial-prompt', prompt, '--sleep-after', '1s', ...budget] });

    await stage.staysAwakeFor('a background job');
    const { resumeId } = await world.show('ada');
    if (mode === 'headed') await visit(stage, (person) => person.type(DRAFT));
    job.release();
    if (mode === 'headed') {
      await stage.staysAwakeFor('a draft');
      await visit(stage, erase);
    }
    await stage.staysAwakeFor(undefined);

    const calls = Array.from({ length: BUDGET }, () => ({ call: rig.tools.shell('echo more') }));
    const sent = await world.dm('ada', stage.cue(...(cuts ? [...calls, { gate: new Gate() }] : [{ say: 'Awake.' }])));
    await expect.poll(async () => (await world.message(sent.id)).outcome).toBe(cuts ? 'interrupted' : 'completed');

    expect(stage.remembers({ body: prompt, answer })).toBe(true);
    expect(model.timesSeen(sent.body)).toBe(1);
    expect(await world.show('ada')).toMatchObject({ resumeId, ...(cuts && { budgets: [{ reached: true }] }) });
    if (!cuts) return;
    const held = await world.dm('ada', 'More.');
    expect(await world.message(held.id)).toMatchObject({ state: 'queued', heldBecause: 'budget' });
  });
}

type Person = Awaited<ReturnType<typeof sitAtTerminal>>;

/** A person who stayed attached would keep it awake. */
async function visit(stage: Stage, act: (person: Person) => Promise<void>) {
  const person = await sitAtTerminal(stage);
  await act(person);
  await person.leave();
}

async function erase(person: Person) {
  await person.sees(DRAFT);
  await person.press('C-u');
  await expect.poll(person.screen).not.toContain(DRAFT);
}
