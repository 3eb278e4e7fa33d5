import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { span } from '../../src/text/durations.js';
import { readDelay, readTime } from '../../src/text/times.js';
import { fullMoment } from '../../src/text/words.js';

/** 14:00 on a Saturday in New York, where the clocks go forward that night. */
const NOW = new Date('2027-03-13T14:00:00-05:00');

beforeAll(() => void vi.stubEnv('TZ', 'America/New_York'));
afterAll(() => void vi.unstubAllEnvs());

test.each([
  ['9am', 'Sun 2027-03-14 09:00 EDT'],
  ['9', 'Sun 2027-03-14 09:00 EDT'],
  ['9:30', 'Sun 2027-03-14 09:30 EDT'],
  [' 21:00 ', 'Sat 2027-03-13 21:00 EST'],
  ['at 9 PM', 'Sat 2027-03-13 21:00 EST'],
  ['tomorrow 9', 'Sun 2027-03-14 09:00 EDT'],
  ['tomorrow morning', 'Sun 2027-03-14 06:00 EDT'],
  ['monday 8am', 'Mon 2027-03-15 08:00 EDT'],
  ['saturday 8am', 'Sat 2027-03-20 08:00 EDT'],
  ['noon', 'Sun 2027-03-14 12:00 EDT'],
  ['midnight', 'Sun 2027-03-14 00:00 EST'],
  ['midnight tonight', 'Sun 2027-03-14 00:00 EST'],
  ['tonight at midnight', 'Sun 2027-03-14 00:00 EST'],
  ['tonight at 1am', 'Sun 2027-03-14 01:00 EST'],
  ['tonight 9', 'Sat 2027-03-13 21:00 EST'],
  ['2:30am', 'Sun 2027-03-14 03:30 EDT'],
  ['2027-04-05 14:00', 'Mon 2027-04-05 14:00 EDT'],
  ['2027-04-05T14:00:00+02:00', 'Mon 2027-04-05 08:00 EDT'],
  ['2027-04-05T14:00:00.000Z', 'Mon 2027-04-05 10:00 EDT'],
  ['jan 5 9am', 'Wed 2028-01-05 09:00 EST'],
  ['25/12 9am', 'Sat 2027-12-25 09:00 EST'],
  ['9am PST', 'Sun 2027-03-14 13:00 EDT'],
  ['1pm PST', 'Sat 2027-03-13 16:00 EST'],
  ['3am JST', 'Sun 2027-03-14 14:00 EDT'],
  ['in 2 hours', 'Sat 2027-03-13 16:00 EST'],
  ['in 24 hours', 'Sun 2027-03-14 15:00 EDT'],
  ['in 2 days at 9am', 'Mon 2027-03-15 09:00 EDT'],
])('%j is %s', (text, understood) => {
  expect(fullMoment(readTime(text, NOW))).toBe(understood);
});

test.each([
  ['today 9am', 'has passed: it is Sat 2027-03-13 09:00 EST'],
  ['mar 13 9am', 'has passed'],
  ['last monday 9am', 'has passed'],
  ['2 hours ago', 'has passed'],
  ['9am banana', 'understood only in part, as "9am"'],
  ['every day at 9am', 'understood only in part'],
  ['9am Europe/Berlin', 'understood only in part'],
  ['9-10am', 'is a range'],
  ['9am to 5pm', 'is a range'],
  ['3/4', 'the day or the month first'],
  ['3/4/2028 9am', 'the day or the month first'],
  ['3.4.2028 9:00', 'the day or the month first'],
  ['tomorrow', 'has no time of day'],
  ['jan 5', 'has no time of day'],
  ['25:00', 'is not a time'],
  ['feb 30 9am', 'is not a time'],
  ['', 'is not a time'],
])('%j is refused: %s', (text, cause) => {
  expect(() => readTime(text, NOW)).toThrow(cause);
});

test.each([
  ['90m', '1h 30m'],
  ['1h30m', '1h 30m'],
  ['1h 30m', '1h 30m'],
  ['2 hours', '2h'],
  ['1.5 hours', '1h 30m'],
  ['an hour', '1h'],
  ['45s', '45s'],
  ['3 days', '3d'],
])('a delay of %j is %s', (text, understood) => {
  expect(span(readDelay(text, NOW))).toBe(understood);
});

test.each([
  [7_199_900, '2h'],
  [59_900, '1m'],
  [86_400_000 * 400, '400d'],
  [-20, '0s'],
])('%i ms from now is printed as %s', (ms, printed) => {
  expect(span(ms)).toBe(printed);
});

test.each(['5', '-5m', '9am', '2 hours banana', '2 days at 9am', '', '99999999999w'])('%j is no delay', (text) => {
  expect(() => readDelay(text, NOW)).toThrow('is not a duration');
});
