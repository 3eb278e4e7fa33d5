import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { linesBackward, linesForward } from '../../src/store/lines.js';
import { scratchDirectory } from '../support/scratch.js';

test('both directions give the whole lines, across blocks, and leave out a torn end', () => {
  const file = join(scratchDirectory(), 'lines');
  const line = fc.oneof(
    fc.constantFrom('', 'a'),
    fc.nat(70_000).map((length) => 'é'.repeat(length)),
  );
  const property = fc.property(fc.array(line), line, (lines, torn) => {
    writeFileSync(file, lines.map((text) => `${text}\n`).join('') + torn);
    const forward = [...linesForward(file)];
    expect(forward.map(({ text }) => text)).toEqual(lines);
    expect([...linesBackward(file)].reverse()).toEqual(forward);
  });
  fc.assert(property, { seed: 1 });
});
