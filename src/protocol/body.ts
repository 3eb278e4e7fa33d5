import { printable } from '../system/controls.js';
import { NexusError } from './errors.js';
import { LIMITS } from './limits.js';

export function bodyTooLarge(): NexusError {
  return new NexusError(
    'bad_usage',
    'The message is over the limit of 1 MiB. Put the text in a file, and send its path.',
  );
}

export function checkBody(body: string): void {
  if (Buffer.byteLength(body) > LIMITS.bodyBytes) throw bodyTooLarge();
  if (printable(body).trim() === '') throw new NexusError('bad_usage', 'The message is empty. Give it some text.');
}
