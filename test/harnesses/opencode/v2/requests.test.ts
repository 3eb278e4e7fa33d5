import { expect, test, vi } from 'vitest';
import { Refusal } from '../../../../src/harnesses/opencode/v2/api.js';
import { readOtherEvent } from '../../../../src/harnesses/opencode/v2/events.js';
import { ServerRequests } from '../../../../src/harnesses/opencode/v2/requests.js';

function setUp() {
  const call = vi.fn(() => Promise.resolve());
  const requests = new ServerRequests({ call });
  const hear = (type: string, data: object) => requests.take(readOtherEvent({ type, data })!);
  const metadata = { kind: 'mcp-elicitation', message: 'Set up the deploy' };
  const open = (...fields: object[]) =>
    hear('form.created', { form: { id: 'frm_1', sessionID: 'global', title: 'ci wants input', metadata, fields } });
  return { call, requests, hear, open };
}

const options = [
  { value: 'eu', label: 'Europe' },
  { value: 'us', label: 'America' },
];

test('each field of a form is a question, and its answer has the field’s type', async () => {
  const { call, requests, open } = setUp();
  const opened = open(
    { key: 'home', type: 'string', title: 'Home', options },
    { key: 'copies', type: 'multiselect', options },
    { key: 'dry', type: 'boolean' },
    { key: 'count', type: 'integer' },
  );
  const questions = [
    { text: 'Home', free: false },
    { multiple: true },
    { options: [{ label: 'Yes' }, { label: 'No' }] },
    { options: [], free: true },
  ];
  expect(opened).toMatchObject([
    { asked: { text: 'ci wants input: Set up the deploy', questions, takesReason: false } },
  ]);
  const answer = (count: string) =>
    requests.answer('frm_1', { allow: true, answers: [['Europe'], ['Europe', 'America'], ['No'], [count]] });

  await expect(answer('a few')).rejects.toThrow('"count" takes a number');
  await answer('3');

  expect(call).toHaveBeenCalledExactlyOnceWith('POST', '/session/global/form/frm_1/reply', {
    answer: { home: 'eu', copies: ['eu', 'us'], dry: false, count: 3 },
  });
});

test('a login in the browser is left to the TUI, and says where it is', () => {
  const { hear, open } = setUp();

  expect(open({ key: 'login', type: 'external', url: 'https://ci.example/login' })).toEqual([
    { type: 'dialog', detail: 'ci wants input: Set up the deploy: https://ci.example/login' },
  ]);
  expect(hear('form.cancelled', { id: 'frm_1', sessionID: 'global' })).toEqual([{ type: 'dialog', detail: null }]);
});

test('a request that has just gone can be denied, and not approved', async () => {
  const { call, requests, hear } = setUp();
  hear('permission.asked', { id: 'per_1', sessionID: 'root', action: 'shell', resources: ['rm x'] });
  call.mockRejectedValue(new Refusal(404, 'No such request.'));

  await expect(requests.answer('per_1', { allow: false })).resolves.toBeUndefined();
  await expect(requests.answer('per_1', { allow: true })).rejects.toThrow('No such request.');
});
