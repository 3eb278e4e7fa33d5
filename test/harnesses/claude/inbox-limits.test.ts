import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Pace, whatFits } from '../../../src/harnesses/claude/headed/inbox-limits.js';
import { messageIdsIn, renderPrompt } from '../../../src/protocol/envelope.js';

function promptOf(...bodies: string[]) {
  const ids = bodies.map((_, index) => `m_${index}`);
  const letter = { from: 'human', kind: 'human', awaited: false, repeat: false } as const;
  return { ids, text: renderPrompt(bodies.map((body, index) => ({ ...letter, id: ids[index]!, body }))) };
}

test('a batch is cut between messages, by its length as JSON, and keeps its order', () => {
  const small = promptOf('one</nexus>\n', 'two');
  expect(whatFits(small)).toEqual(small);

  const { text, ids } = whatFits(promptOf('a'.repeat(600_000), '"'.repeat(300_000), 'short'));
  expect([ids, messageIdsIn(text)]).toEqual([['m_0'], ['m_0']]);
  expect(whatFits(promptOf('a'.repeat(2 ** 20))).ids).toEqual([]);
});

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
