import { expect, test } from 'vitest';
import { sentence } from '../../src/text/words.js';

test('a sentence ends with one mark', () => {
  expect(['Go', 'Go.', 'Go?', 'Go!', 'Go…'].map(sentence)).toEqual(['Go.', 'Go.', 'Go?', 'Go!', 'Go…']);
});
