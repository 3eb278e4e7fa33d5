import { expect, test } from 'vitest';
import type { Item, Row } from '../../../src/protocol/row.js';
import { plain } from '../../../src/text/paint.js';
import { lastLines, MOST_CHARACTERS, MOST_ROWS, withRow } from '../../../src/ui/top/tail.js';
import { row } from './samples.js';

const TOOL = { kind: 'tool', id: 't', tool: 'shell', name: 'sh', title: 'make', input: {}, output: '' } as const;
const delta = (text: string): Item => ({ kind: 'delta', of: 'text', text });
const tail = (...items: Item[]) => items.map(row).reduce<Row[]>(withRow, []);
const body = (rows: Row[]) => lastLines(rows, 'ada', { width: 40, lines: 10 }, plain).slice(1);

test('streamed text grows in place, and shows once when it is stored', () => {
  expect(body(tail(delta('Hel'), delta('lo')))).toEqual(['  Hello']);
  expect(body(tail(delta('lo'), { kind: 'text', text: 'Hello' }))).toEqual(['  Hello']);
});

test('a running tool gives way to its result, or to the end of the turn', () => {
  const running: Item = { ...TOOL, status: 'running' };
  expect(body(tail(running, running))).toEqual(['  … shell make']);
  expect(body(tail(running, { ...TOOL, status: 'completed' }))).toEqual(['  ✓ shell make']);
  expect(body(tail(running, { kind: 'turn_end', outcome: 'interrupted' }))).toEqual([]);
});

test('a flood is kept small, and its end is what stays', () => {
  const streamed = tail(...Array.from({ length: 100 }, () => delta('x'.repeat(65_536))), delta('end'));
  expect(streamed).toMatchObject([{ text: `…${'x'.repeat(MOST_CHARACTERS - 4)}end` }]);

  const big = 'x'.repeat(1 << 20);
  const tool = tail({ ...TOOL, status: 'completed', input: { big }, title: big, output: big, diff: big });
  expect(JSON.stringify(tool).length).toBeLessThan(4 * MOST_CHARACTERS);

  const many = tail(...Array.from({ length: 1000 }, (_, index): Item => ({ kind: 'text', text: `row ${index}` })));
  expect(many).toHaveLength(MOST_ROWS);
  expect(body(many).at(-1)).toBe('  row 999');
});

test('a long line is broken under its own indentation', () => {
  const lines = lastLines(tail({ kind: 'text', text: 'one two three' }), 'ada', { width: 10, lines: 2 }, plain);
  expect(lines).toEqual(['  one two', '  three']);
});
