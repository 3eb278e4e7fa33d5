import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { TIMINGS } from '../../src/protocol/choices.js';
import { scratchDirectory } from '../support/scratch.js';
import { Simulation } from './simulation.js';

type EventName = keyof Simulation['events'];

const PROGRESS: EventName[] = ['resume', 'ready', 'answer', 'request', 'report', 'report', 'confirm', 'finish'];
const TROUBLE: EventName[] = ['drop', 'drop', 'ask', 'limit', 'pause', 'wait', 'die', 'stop', 'restartDaemon'];

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] }));
afterEach(() => void vi.useRealTimers());

async function settle(agent: Simulation) {
  const isOpen = ({ state }: { state: string }) => state !== 'done' && state !== 'failed';
  for (let round = 0; round < 200 && agent.messages.some(isOpen); round++) {
    for (const event of [...PROGRESS, 'wait' as const]) await agent.happen(event);
  }
}

test('in any order of events, each message is read once and in order, is held with a reason, or is a dead letter', async () => {
  const root = scratchDirectory();
  const abilities = fc.record({ interrupt: fc.constantFrom('cancel', 'preempt', 'steer'), steer: fc.boolean() });
  const event = fc.oneof(
    { weight: 1, arbitrary: fc.record({ send: fc.constantFrom(...TIMINGS) }) },
    { weight: 8, arbitrary: fc.constantFrom(...PROGRESS) },
    { weight: 1, arbitrary: fc.constantFrom(...TROUBLE) },
  );
  const events = fc.array(event, { minLength: 40, maxLength: 200, size: 'max' });
  const property = fc.asyncProperty(abilities, events, async (can, events) => {
    vi.clearAllTimers();
    const agent = new Simulation(mkdtempSync(join(root, 'run-')), can);
    for (const each of events) {
      await agent.happen(each);
      if (agent.mailbox.held === null) expect(agent.messages.filter(({ state }) => state === 'queued')).toEqual([]);
    }
    await settle(agent);
    // Whatever came before, an agent that is left in peace takes its mail.
    await agent.happen({ send: 'interrupt' });
    await settle(agent);
    expect(agent.messages.at(-1)).toMatchObject({ state: 'done' });
    await agent.happen('die');

    const inOrder = agent.messages.filter(({ id, state }) => state === 'done' || agent.read.includes(id));
    expect(agent.read).toEqual(inOrder.map(({ id }) => id));
    expect(agent.messages.filter(({ state, error }) => state !== 'done' && !(state === 'failed' && error))).toEqual([]);
    expect(agent.overlaps).toBe(0);
  });
  await fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: 300 });
});

async function busyAgent(interrupt: 'cancel' | 'preempt') {
  const agent = new Simulation(scratchDirectory(), { interrupt, steer: false });
  const steps = [
    { send: 'yield_turn' },
    'ready',
    'report',
    'report',
    'request',
    'confirm',
    'report',
    'report',
    'report',
  ];
  for (const step of steps) await agent.happen(step as never);
  return agent;
}

test('a turn whose preempting prompt comes back can be cut again', async () => {
  const agent = await busyAgent('preempt');
  const round: EventName[] = ['request', 'drop', 'report', 'report', 'report', 'request', 'confirm'];
  for (const step of [{ send: 'interrupt' as const }, ...round]) await agent.happen(step);
  expect(agent.read).toEqual(['m_0', 'm_1']);
});

test('only the mail that the harness dropped eight times fails, and not what waited behind it', async () => {
  const agent = new Simulation(scratchDirectory(), { interrupt: 'cancel', steer: false });
  for (const step of [{ send: 'yield_turn' } as const, 'ready', 'report', 'report'] as const) await agent.happen(step);
  for (let drops = 1; drops <= 8; drops++) {
    if (drops === 8) await agent.happen({ send: 'yield_turn' });
    for (const step of ['request', 'drop', 'report', 'report', 'report'] as const) await agent.happen(step);
  }
  await settle(agent);
  expect(agent.messages).toMatchObject([
    { state: 'failed', error: { message: 'Nexus tried 8 times, and the harness dropped it each time.' } },
    { state: 'done' },
  ]);
});
