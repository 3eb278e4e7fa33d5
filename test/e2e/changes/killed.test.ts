import { existsSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Params } from '../../../src/protocol/daemon-api.js';
import { newId } from '../../../src/protocol/ids.js';
import { dyingClient } from '../../support/dying.js';
import { batches, seen, worldWith } from '../../support/stand-in/install.js';
import { harnessesIn, installHeir, installPicky } from './desk.js';

type Asked = Omit<Params<'handoff'>, 'agent' | 'mark' | 'harness'>;

/** Runs a change again and again, and kills the daemon a little later each time, until it gets through unharmed. */
async function atEveryStep(
  method: 'set' | 'handoff',
  requestFor: (step: number, harness: string) => Asked & { harness?: string },
  check: (step: number, found: { isChanged: boolean; outcome: string; prompts: string[][] }) => void,
) {
  const world = await worldWith();
  installHeir(world);
  installPicky(world);
  const { nexus, trigger } = await dyingClient(world);
  await nexus.launch({ name: 'ada', harness: 'picky', cwd: world.project });
  await nexus.ask('ada', 'first');

  for (let step = 1; ; step++) {
    const before = await nexus.show('ada');
    const [request, known] = [
      { ...requestFor(step, before.harness), agent: 'ada', mark: newId('m') },
      seen(world, 'prompt').length,
    ];
    world.write(trigger, String(step));
    // At two steps in three the command dies with the daemon. Otherwise it turns to the next daemon by itself.
    const asking = (again: boolean) => (again && step % 3 !== 0 ? expect.unreachable('killed') : (request as never));
    const outcome = await nexus.calls.follow(method, asking, {}).then(() => 'made', String);
    const wasKilled = !existsSync(trigger);
    rmSync(trigger, { force: true });

    expect(await nexus.ask('ada', 'still there?', { timing: 'yield_turn' }), `step ${step}`).toMatchObject({
      state: 'done',
      contextLost: false,
    });
    const after = await nexus.wait('ada');
    expect(await harnessesIn(world), `step ${step}`).toHaveLength(1);
    expect(after, `step ${step}`).toMatchObject({ sessionId: before.sessionId, deadLetters: 0 });
    expect(after.role === before.role, `step ${step}: all of it, or none`).toBe(
      method === 'set' ? after.pid === before.pid || request.argv?.[0] === '--bad' : after.harness === before.harness,
    );
    if (method === 'set') expect(after.resumeId).toBe(before.resumeId);
    check(step, { isChanged: after.role !== before.role, outcome, prompts: batches(world).slice(known, -1) });
    if (!wasKilled) return expect(step, 'it was killed at several steps').toBeGreaterThan(10);
  }
}

test(
  'a `set` that is killed at any step is finished, if it had begun',
  () =>
    atEveryStep(
      'set',
      (step) => ({ role: `role ${step}`, argv: [`--${step}`] }),
      (step, { isChanged, outcome }) => {
        expect(isChanged, `step ${step}`).toBe(step > 1);
        expect(outcome).toMatch(step % 3 === 0 ? /^made$/ : /^made$|killed/);
      },
    ),
  300_000,
);

test(
  'one that does not start is undone, at whatever step it is killed',
  () =>
    atEveryStep(
      'set',
      (step) => ({ role: `role ${step}`, argv: ['--bad'] }),
      (step, { isChanged, outcome }) => {
        expect(isChanged, `step ${step}`).toBe(false);
        expect(outcome).toMatch(step % 3 === 0 ? /No such flag/ : /No such flag|killed/);
      },
    ),
  300_000,
);

test(
  'a handoff that is killed at any step sends one brief',
  () =>
    atEveryStep(
      'handoff',
      (step, harness) => ({ role: `role ${step}`, harness: harness === 'heir' ? 'picky' : 'heir' }),
      (step, { isChanged, prompts }) => {
        expect(isChanged, `step ${step}`).toBe(step > 1);
        expect(prompts, `step ${step}`).toEqual(
          isChanged ? [[expect.stringContaining('from your user: "first"')]] : [],
        );
      },
    ),
  300_000,
);
