import type { Readable } from 'node:stream';
import split from 'split2';
import { NexusError } from '../protocol/errors.js';
import { LIMITS } from '../protocol/limits.js';
import { parseJson } from '../system/json.js';

/** Hands over each line of JSON in order, and skips other lines, which `onOther` hears of. Rejects at a line past the limit. */
export function readFrames(
  input: Readable,
  onFrame: (frame: unknown) => void,
  maxLength: number = LIMITS.frameLength,
  onOther?: (line: string) => void,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const frames = input.pipe(split((line) => parseJson(line) ?? void onOther?.(line), { maxLength }));
    frames.on('data', onFrame).on('end', resolve);
    frames.on('error', () => reject(new NexusError('over_limit', `A line was longer than ${maxLength} characters.`)));
    // A stream that is reset or destroyed closes without ending.
    input.on('error', () => {}).on('close', () => frames.end());
  });
}

export function toFrame(value: unknown): string {
  return `${JSON.stringify(value)}\n`;
}
