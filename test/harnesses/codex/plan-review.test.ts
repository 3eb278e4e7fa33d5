import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import type { BridgeEvent } from '../../../src/harnesses/bridge.js';
import { PlanReview } from '../../../src/harnesses/codex/plan-review.js';

const PLANNING = { model: 'big', effort: 'medium', collaborationMode: { mode: 'plan' } };

function setUp(resumed = { model: 'small', reasoningEffort: 'high', collaborationMode: { mode: 'default' } }) {
  const events: BridgeEvent[] = [];
  const requests: unknown[] = [];
  const server = {
    request: (_method: string, params: unknown) => Promise.resolve(requests.push(params)),
    tryRequest: () => Promise.resolve({ config: { model_reasoning_effort: 'low' } }),
  };
  const review = new PlanReview(server, 'own', resumed, (event) => events.push(event));
  const tell = (method: string, params: object = {}) => review.see({ method, params });
  tell('thread/settings/updated', { threadSettings: PLANNING });
  tell('item/completed', { item: { type: 'plan', id: 'p1', text: '- Pick pears\n' } });
  const end = (status = 'completed') => tell('turn/completed', { turn: { status } });
  const approve = async () => {
    const answered = review.answer({ allow: true });
    await expect.poll(() => requests).toHaveLength(1);
    tell('turn/started');
    await answered;
  };
  return { review, events, requests, tell, end, approve };
}

test('a plan is put up when its turn ends, and approving it changes only the mode and its effort', async () => {
  const { events, requests, end, approve } = setUp();
  expect(events).toEqual([]);
  end();
  await approve();

  expect(events).toMatchObject([
    { type: 'approval', asked: { kind: 'plan', text: '- Pick pears' } },
    { type: 'approval_closed' },
  ]);
  expect(requests).toEqual([
    {
      threadId: 'own',
      input: [{ type: 'text', text: 'Implement the plan.' }],
      clientUserMessageId: expect.any(String) as string,
      collaborationMode: { mode: 'default', settings: { model: 'big', reasoning_effort: 'high' } },
    },
  ]);
});

test('a thread that was resumed in Plan mode goes on with the configured effort', async () => {
  const { requests, end, approve } = setUp({ ...PLANNING, reasoningEffort: 'medium' });
  end();
  await approve();

  expect(requests).toMatchObject([{ collaborationMode: { settings: { reasoning_effort: 'low' } } }]);
});

test('an approved plan stays open until its turn has started', async () => {
  const { review, events, requests, tell, end } = setUp();
  end();
  let isAnswered = false;
  const answered = review.answer({ allow: true }).then(() => (isAnswered = true));
  await expect.poll(() => requests).toHaveLength(1);
  tell('thread/settings/updated', { threadSettings: { collaborationMode: { mode: 'default' } } });
  await setImmediate();
  expect({ isAnswered, events }).toMatchObject({ isAnswered: false, events: [{ type: 'approval' }] });

  tell('turn/started');
  await answered;
  expect(events.at(-1)).toMatchObject({ type: 'approval_closed' });
});

test.for([
  ['turn/started', {}],
  ['thread/reverted', {}],
  ['thread/settings/updated', { threadSettings: { collaborationMode: { mode: 'default' } } }],
] as const)('%s closes the review for good', ([method, params]) => {
  const { review, events, tell, end } = setUp();
  end();
  tell(method, params);
  review.repeat();

  expect(events.map(({ type }) => type)).toEqual(['approval', 'approval_closed']);
});

test('the plan of a turn that was cut, or had a later prompt, is not put up', () => {
  const [cut, steered] = [setUp(), setUp()];
  cut.end('interrupted');
  steered.tell('item/completed', { item: { type: 'userMessage', id: 'u1' } });
  steered.end();

  expect([...cut.events, ...steered.events]).toEqual([]);
});
