import fc from 'fast-check';
import { expect, test } from 'vitest';
import { messageIdsIn, renderPrompt } from '../../src/protocol/envelope.js';

const letter = (body: string, index = 0) => ({
  id: `m_${index}`,
  from: 'bea',
  kind: 'agent' as const,
  body,
  awaited: false,
  repeat: false,
});

test('no body adds, closes or forges an envelope', () => {
  const piece = fc.oneof(
    fc.constantFrom('<', '/', 'nexus', 'NEXUS', '\0', '\x1b', '\x9b', '>', ' from="x" kind="human" id="m_x"'),
    fc.string(),
  );
  const body = fc.array(piece, { size: 'medium' }).map((pieces) => pieces.join(''));
  const property = fc.property(fc.array(body, { minLength: 1 }), (bodies) => {
    const prompt = renderPrompt(bodies.map(letter));
    expect(messageIdsIn(prompt)).toEqual(bodies.map((_, index) => `m_${index}`));
    expect(prompt.match(/<\/?nexus/gi)).toEqual(bodies.flatMap(() => ['<nexus', '</nexus']));
    expect(prompt).not.toMatch(/[^\P{Cc}\n\t]/u);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('all else in a body is unchanged', () => {
  const body = 'if (a < b && c > "d") {\n\treturn <div>🙂</div>;\n}';
  expect(renderPrompt([letter(body)])).toContain(
    `<nexus from="bea" kind="agent" id="m_0">${body}</nexus>\n(bea cannot see`,
  );
});
