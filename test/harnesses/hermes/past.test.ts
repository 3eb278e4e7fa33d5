import { expect, test } from 'vitest';
import { pastTurns } from '../../../src/harnesses/hermes/past.js';

const user = (content: unknown) => ({ role: 'user', content, timestamp: 86_400 });
const says = (content: string) => ({ role: 'assistant', content });
const texts = (history: object[]) =>
  pastTurns(history).map(({ items }) => items.map((item) => ('text' in item ? item.text : item.kind)).join(' '));

test('stored messages become turns, with their tools as a live turn has them', () => {
  const call = { id: 'c', function: { name: 'terminal', arguments: '{"command":"ls"}' } };
  expect(
    pastTurns([
      { role: 'session_meta' },
      user([{ text: 'Look' }, { image_url: 'x' }]),
      { role: 'assistant', content: null, reasoning: 'Hm.', tool_calls: [call] },
      { role: 'tool', tool_call_id: 'c', content: '{"output":"no","exit_code":2}' },
      says('Nothing.'),
    ]),
  ).toMatchObject([
    {
      at: '1970-01-02T00:00:00.000Z',
      items: [
        { kind: 'input', text: 'Look' },
        { kind: 'thinking', text: 'Hm.' },
        { kind: 'tool', tool: 'shell', input: { command: 'ls' }, status: 'failed', output: 'no' },
        { kind: 'text', text: 'Nothing.' },
      ],
    },
  ]);
});

test('a compaction’s summary and copies, and Hermes’s own prompts, are left out, and a prompt that was typed twice is not', () => {
  const turn = (prompt: string, answer: string) => [user(prompt), says(answer)];
  const archived = [...turn('a', '1'), ...turn('go', '2'), ...turn('c', '3')];
  const kept = [...turn('a', '1'), user('[CONTEXT COMPACTION — REFERENCE ONLY] …'), ...turn('c', '3')];

  const history = [...archived.map((each) => ({ ...each, compacted: 1 })), ...kept, ...turn('go', '4')];

  expect(texts(history)).toEqual(['a 1', 'go 2', 'c 3', 'go 4']);
  expect(texts(turn('[IMPORTANT: Background process 1 completed', 'Noted.'))).toEqual(['Noted.']);
  expect(texts([...turn('go', 'ok'), ...turn('go', 'ok')])).toEqual(['go ok', 'go ok']);
});
