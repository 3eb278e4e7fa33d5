import fc from 'fast-check';
import { expect, test } from 'vitest';
import { timing } from '../../src/protocol/message.js';
import { Simulation } from './simulation.js';

type EventName = keyof Simulation['events'];

const PROGRESS: EventName[] = ['resume', 'ready', 'answer', 'arrive', 'confirm', 'finish'];
const TROUBLE: EventName[] = ['drop', 'ask', 'limit', 'pause', 'die', 'restartDaemon'];

test('in any order of events, each message is read once and in order, is held with a reason, or is a dead letter', () => {
  const abilities = fc.record({ interrupt: fc.constantFrom('cancel', 'preempt', 'steer'), steer: fc.boolean() });
  const event = fc.oneof(
    fc.record({ send: fc.constantFrom(...timing.options) }),
    fc.constantFrom(...PROGRESS),
    fc.constantFrom(...PROGRESS, ...TROUBLE),
  );
  const property = fc.property(abilities, fc.array(event, { minLength: 30, maxLength: 150 }), (can, events) => {
    const agent = new Simulation(can);
    const happen = (each: (typeof events)[number]) => {
      if (typeof each === 'string') agent.events[each]();
      else agent.send(each.send);
      agent.serve();
      if (agent.held === null) expect(agent.messages.filter(({ state }) => state === 'queued')).toEqual([]);
    };
    events.forEach(happen);
    for (let round = 0; round <= agent.messages.length; round++) PROGRESS.forEach(happen);

    const inOrder = agent.messages.filter(({ id, state }) => state === 'done' || agent.read.includes(id));
    expect(agent.read).toEqual(inOrder.map(({ id }) => id));
    expect(agent.messages.filter(({ state, error }) => state !== 'done' && !(state === 'failed' && error))).toEqual([]);
    expect(agent.overlaps).toBe(0);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
