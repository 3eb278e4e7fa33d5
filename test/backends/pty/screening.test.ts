import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Screening } from '../../../src/backends/pty/screening.js';

const DRAWING = [
  '世界\r\n\x07',
  '\x1b[1;38;2;1;2;3m',
  '\x1b[?1049h',
  '\x1b[>1u',
  '\x1b[6n',
  '\x1b[2 q',
  '\x1b7\x1bM\x1b(0',
  '\x1b]8;;https://example.org\x1b\\',
  '\x1b]11;?\x07',
  '\x1b]52;c;aGk=\x07',
];
const MORE = [
  '\x1b]52;c;?\x07',
  '\x1b[21t',
  '\x1b[3;0;0t',
  '\x1b[5i',
  '\x1bkname\x1b\\',
  '\x1b]1337;File=name=eA==:eA==\x07',
  '\x1b]7;file:///etc\x07',
  '\x1b_Gt=f;L2V0Yw==\x1b\\',
  '\x1bP1000p\x1b\\',
  '\x9b',
  '\x05',
];

test('what draws passes and all else is dropped, wherever the output is split', () => {
  const pieces = fc.array(fc.constantFrom(...DRAWING, ...MORE));
  fc.assert(
    fc.property(pieces, fc.integer({ min: 1, max: 40 }), (all, step) => {
      const screening = new Screening();
      const reads = all.join('').match(new RegExp(`.{1,${step}}`, 'gs')) ?? [];
      const passed = reads.map((read) => screening.pass(read)).join('');
      expect(passed).toBe(all.filter((piece) => DRAWING.includes(piece)).join(''));
    }),
  );
});

test('nothing reaches past tmux, and dropping one sequence does not make another', () => {
  expect(new Screening().pass('\x1bPtmux;\x1b\x1b]52;c;?\x07\x1b\\')).not.toContain('\x1b');
  expect(new Screening().pass('\x1b\x1b[21t[21t\x1b[2\x051t')).not.toContain('\x1b');
});
