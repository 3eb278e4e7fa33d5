import stringWidth from 'string-width';
import { expect } from 'vitest';
import { EDGE, type Frame } from '../../../src/ui/top/frame.js';

/** It fills the height, and no line is too wide or has a control character. */
export function expectToFit({ lines }: Frame, width: number, height: number) {
  expect(lines).toHaveLength(height);
  expect(lines.filter((line) => stringWidth(line) > width - 2 * EDGE || /\p{Cc}/u.test(line))).toEqual([]);
}
