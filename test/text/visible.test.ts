import { expect, test } from 'vitest';
import { visible } from '../../src/text/strings.js';

test('characters that have no shape are spelt out, unless they shape an emoji or a word', () => {
  expect(visible('a\u200bb\u{e0041}\ufe0f é\ufe01\u200d')).toBe('a\\u200bb\\u{e0041}\\ufe0f é\\ufe01\\u200d');
  const shaped = '❤\ufe0f\u200d🔥 ⚠\ufe0f 1\ufe0f\u20e3 می\u200cروم';
  expect(visible(shaped)).toBe(shaped);
});
