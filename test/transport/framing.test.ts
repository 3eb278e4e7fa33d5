import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readFrames, toFrame } from '../../src/transport/framing.js';

test('frames arrive whole and in order, wherever the reads are split and whatever lies between them', async () => {
  const frame = fc.record({
    text: fc.string({ unit: 'grapheme' }),
    more: fc.constantFrom('\n', '\r\n', '\u2028', '"'),
  });
  const garbage = fc.constantFrom('', '\n', 'not json\n', 'null\n', '{"torn":\n');
  const property = fc.asyncProperty(
    fc.array(fc.tuple(garbage, frame)),
    fc.integer({ min: 1, max: 40 }),
    async (lines, size) => {
      const bytes = Buffer.from(lines.map(([junk, value]) => junk + toFrame(value)).join(''));
      const reads = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
        bytes.subarray(n * size, (n + 1) * size),
      );
      const frames: unknown[] = [];
      await readFrames(Readable.from(reads), (each) => frames.push(each));
      expect(frames).toEqual(lines.map(([, value]) => value));
    },
  );
  await fc.assert(property, { seed: 1 });
});

test('a line without end is refused at the limit', async () => {
  const endless = new Readable({ read: () => void setImmediate(() => endless.push('x'.repeat(100))) });
  await expect(readFrames(endless, () => {}, 1000)).rejects.toMatchObject({ code: 'over_limit' });
  endless.destroy();
});
