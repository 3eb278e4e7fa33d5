import { expect, test } from 'vitest';
import type { BridgeEvent } from '../../../src/harnesses/bridge.js';
import { Approvals } from '../../../src/harnesses/codex/approvals.js';

function setUp(attended = true) {
  const events: BridgeEvent[] = [];
  const responses: unknown[] = [];
  const approvals = new Approvals(
    { respond: (...given) => responses.push(given) },
    (event) => events.push(event),
    attended,
  );
  return { approvals, events, responses };
}

test('an edit is titled by its paths, and answered under the id of its request', () => {
  const { approvals, events, responses } = setUp();
  approvals.see({ method: 'item/started', params: { item: { id: 'i1', changes: [{ path: '/a' }, { path: '/b' }] } } });
  approvals.see({ id: 0, method: 'item/fileChange/requestApproval', params: { itemId: 'i1', reason: null } });
  approvals.answer('0', false);
  approvals.see({ method: 'serverRequest/resolved', params: { requestId: 0 } });
  approvals.answer('0', true);

  expect(events).toEqual([
    { type: 'approval', key: '0', title: 'edit: /a, /b' },
    { type: 'approval_closed', key: '0' },
  ]);
  expect(responses).toEqual([[0, { decision: 'decline' }]]);
});

test('forms and unknown requests are left to the TUI', () => {
  const { approvals, events, responses } = setUp();
  approvals.see({ id: 1, method: 'mcpServer/elicitation/request', params: { message: 'Which region?', _meta: null } });
  approvals.see({ id: 2, method: 'something/new', params: {} });
  approvals.answer('1', true);
  approvals.see({ method: 'serverRequest/resolved', params: { requestId: 1 } });

  expect(events).toEqual([
    { type: 'dialog', detail: 'Which region?' },
    { type: 'dialog', detail: null },
  ]);
  expect(responses).toEqual([]);
});

test('with no TUI, a form or a question is passed over, so that the turn goes on', () => {
  const { approvals, events, responses } = setUp(false);
  approvals.see({ id: 1, method: 'mcpServer/elicitation/request', params: { message: 'Which region?', _meta: null } });
  approvals.see({ id: 2, method: 'item/tool/requestUserInput', params: { isBlocking: false } });

  expect(events.map(({ type }) => type)).toEqual(['notice', 'notice']);
  expect(responses).toEqual([
    [1, { action: 'decline' }],
    [2, { answers: {} }],
  ]);
});
