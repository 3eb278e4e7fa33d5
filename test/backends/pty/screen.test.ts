import xterm from '@xterm/headless';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Screen } from '../../../src/backends/pty/screen.js';

const [columns, rows] = [70, 5];

async function drawingOf(output: string) {
  const screen = new Screen({ columns, rows }, () => {});
  await screen.write(output);
  return screen.drawing();
}

/** What a terminal looks like after the output. */
async function look(output: string) {
  const terminal = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  await new Promise<void>((resolve) => terminal.write(output, resolve));
  const buffer = terminal.buffer.active;
  const describe = (cell: xterm.IBufferCell) =>
    `${cell.getChars().trim() && `${cell.getChars()}${cell.getFgColor()}`}/${cell.getBgColor()}`;
  const cells = Array.from({ length: rows }, (_, y) =>
    Array.from({ length: columns }, (_, x) => describe(buffer.getLine(buffer.baseY + y)!.getCell(x)!)).join(' '),
  );
  return { cells, type: buffer.type, cursor: [Math.min(buffer.cursorX, columns - 1), buffer.cursorY] };
}

test('an emoji takes two columns', async () => {
  expect(await drawingOf('😀\x1b[3Gx')).toContain('😀x');
});

// Wrapped and blank coloured rows are left out: docs/tmux.md lists what the serializer does to them.
test('a drawing looks as the output did, and so does what is written next', async () => {
  const move = fc.tuple(fc.integer({ min: 1, max: rows }), fc.integer({ min: 1, max: 10 }));
  const step = fc.oneof(
    fc.constantFrom('ab', '漢', '\r\n', '\x1b[K', '\x1b[J', '\x1b[?1049h', '\x1b[?1049l'),
    fc.constantFrom('\x1b[31m', '\x1b[0m'),
    move.map(([row, column]) => `\x1b[${row};${column}H`),
  );
  const property = fc.asyncProperty(fc.array(step, { maxLength: 25, size: 'max' }), async (steps) => {
    const output = steps.join('');
    expect(await look(`${await drawingOf(output)}\rnext`)).toEqual(await look(`${output}\rnext`));
  });
  await fc.assert(property, { seed: 20_260_101, numRuns: 300 });
});
