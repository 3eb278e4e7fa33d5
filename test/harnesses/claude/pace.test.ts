import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Pace } from '../../../src/harnesses/claude/headed/pace.js';

test("the first posts go at once, and none overdraws Claude's allowance", () => {
  const property = fc.property(fc.array(fc.nat(1500), { minLength: 100, maxLength: 200 }), (gaps) => {
    const pace = new Pace();
    let [now, allowance] = [0, 30];
    for (const [index, gap] of gaps.entries()) {
      const wait = pace.book(now + gap);
      now += gap + wait;
      allowance = Math.min(30, allowance + (gap + wait) / 2000) - 1;
      expect(allowance).toBeGreaterThanOrEqual(0);
      if (index < 25) expect(wait).toBe(0);
    }
  });
  fc.assert(property, { seed: 30 });
});
