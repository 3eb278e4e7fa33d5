import { expect, test } from 'vitest';
import { explainHold } from '../../src/text/receipt.js';
import { NexusError } from '../../src/protocol/errors.js';
import { toRefusal } from '../../src/web/refusal.js';
import { forPage } from '../../src/web/wording.js';

test.each([
  [explainHold('waiting', 'ada'), 'ada is waiting for a person.'],
  [explainHold('unreachable', 'bea@box'), 'bea@box gets it when the link to its machine is back.'],
  [explainHold('limited', 'ada'), expect.stringMatching(/by itself, tap Retry after the reset\.$/)],
  ['It needs you ("nexus show t_1"): Run tests.', 'It needs you: Run tests.'],
  ['Write to it, or run "nexus task retry t_12".', 'Write to it, or tap Retry.'],
])('the page does not send you to a terminal for what it does itself: %s', (hint, shown) => {
  expect(forPage(hint)).toEqual(shown);
});

test.each([explainHold('paused', 'ada'), 'Raise it with "nexus task retry t_1 --budget 2M".'])(
  'a command that has no button stays: %s',
  (hint) => expect(forPage(hint)).toBe(hint),
);

test('a refusal is worded for the page too', () => {
  const error = new NexusError('not_possible', 't_1 is at a, not at b. Read it again with "nexus diff t_1".');
  expect(toRefusal(error).message).toBe('t_1 is at a, not at b. Read it again.');
});
