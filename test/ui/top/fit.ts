import stringWidth from 'string-width';
import { expect } from 'vitest';
import type { Frame } from '../../../src/ui/top/frame.js';

/** They fill the height, and no line is too wide or has a control character. */
export function expectToFit(bands: Frame['bands'], height: number) {
  expect(bands.reduce((sum, [panel]) => sum + panel!.lines.length, 0)).toBe(height);
  for (const panel of bands.flat()) {
    expect(panel.lines.filter((line) => stringWidth(line) > panel.width || /\p{Cc}/u.test(line))).toEqual([]);
  }
}
