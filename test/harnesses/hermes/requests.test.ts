import { expect, test } from 'vitest';
import { sessionGrant } from '../../../src/harnesses/hermes/acp-approvals.js';
import { clarifyResult, readApproval, readClarify, request } from '../../../src/harnesses/hermes/requests.js';
import { toolCall } from '../../../src/harnesses/shared/tools.js';

test('headed: --always is offered only where Hermes remembers it for the session', () => {
  const always = (payload: object) => readApproval(request.parse({ command: 'rm -r x', ...payload })).always;

  expect(always({ choices: ['once', 'session', 'deny'], description: 'recursive delete' })).toContain(
    'recursive delete',
  );
  expect(always({ choices: ['once', 'deny'] })).toBeUndefined();
  expect(always({ choices: ['once', 'session', 'deny'], pattern_key: 'mcp_elicitation' })).toBeUndefined();
});

test('headless: --always never takes the option that Hermes stores', () => {
  const call = toolCall({ id: '1', tool: 'shell', name: 'execute', input: { command: 'rm -r x' } });
  const stored = { optionId: 'allow_always', kind: 'allow_always', name: 'Allow always' };
  const session = { optionId: 'allow_session', kind: 'allow_always', name: 'Allow for session' };

  expect(sessionGrant([stored, session], call)?.option).toBe(session);
  expect(sessionGrant([stored], call)).toBeUndefined();
});

test('several questions are answered together, each under its id', () => {
  const questions = [
    { qid: 'a', question: 'Which fruits?', choices: ['Pear', 'Fig'], multi_select: true },
    { qid: 'b', question: 'Why?' },
  ];
  const asked = request.parse({ id: 'srq-1', questions });

  expect(readClarify(asked)?.questions).toMatchObject([{ multiple: true }, { options: [], free: true }]);
  expect(clarifyResult(asked, { allow: true, answers: [['Pear', 'Fig'], ['Ripe']] })).toEqual({
    answers: { a: '["Pear","Fig"]', b: 'Ripe' },
  });
  expect(clarifyResult(asked, { allow: false })).toEqual({});
});
