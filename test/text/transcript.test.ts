import { expect, test } from 'vitest';
import type { Item } from '../../src/protocol/row.js';
import { plain } from '../../src/text/paint.js';
import { Transcript } from '../../src/text/transcript.js';

function render(...items: Item[]) {
  const transcript = new Transcript('ada', plain);
  const text = items.map((item) => transcript.add({ seq: 1, at: '2020-01-01T00:00:00Z', turn: 1, ...item })).join('');
  return text.slice(text.indexOf('\n') + 1);
}

test('a tool that has no title of its own is shown with its arguments', () => {
  const call = { id: '1', tool: 'mcp', name: 'dm', title: 'dm', input: { to: 'bea' } } as const;
  expect(render({ kind: 'tool', ...call, status: 'completed', output: '' })).toBe('  ✓ mcp dm {"to":"bea"}\n');
});

test('streamed text is indented across its pieces, and is not printed again when it is stored', () => {
  const deltas = ['one t', 'wo\nthr', 'ee'].map((text): Item => ({ kind: 'delta', of: 'text', text }));
  expect(render(...deltas, { kind: 'text', text: 'one two\nthree' })).toBe('  one two\n  three\n');
});

test('an escape sequence that is split between deltas reaches no terminal', () => {
  const deltas = ['a\x1b', '[2Jb'].map((text): Item => ({ kind: 'delta', of: 'text', text }));
  expect(render(...deltas)).toBe('  a[2Jb');
});

test.each([
  ['one t', '  one two\n  three\n'],
  ['one two\n', '  one two\n  three\n'],
  ['one two\nthree\n', '  one two\n  three\n'],
  ['wo\nthr', '  wo\n  thr\n  one two\n  three\n'],
])('after only the deltas %j, the stored row completes the text', (text, shown) => {
  expect(render({ kind: 'delta', of: 'text', text }, { kind: 'text', text: 'one two\nthree' })).toBe(shown);
});
