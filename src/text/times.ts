// Times as people type them. Import this late: the parser is large.
import { casual, type ParsedResult } from 'chrono-node/en';
import { NexusError } from '../protocol/errors.js';
import { parseDuration } from '../system/duration.js';
import { excerpt, fullMoment } from './words.js';

const DAY_MS = 24 * 60 * 60_000;
const EXAMPLES = 'Give one such as 9am, 21:00, "monday 8am", "2027-01-05 14:00" or "in 2 hours".';
const DAY_AND_MONTH = /(?<![\d:./-])(\d{1,2})(?:\/(\d{1,2})|([.-])(\d{1,2})\3\d{2,4})(?!\d)/;
const PART_OF_DAY = /^casualReference\/(morning|afternoon|evening|tonight)$/;

/** The one moment that the whole text names. A time of day that has passed means the next one. */
export function readTime(typed: string, now = new Date(), { mayBePast = false } = {}): Date {
  const refuse = (why: string): NexusError => new NexusError('bad_usage', `${quoted(typed)} ${why}`);
  // chrono takes "midnight tonight" for noon.
  const text = tidy(typed).replace(/^(?=.*midnight)(.*?) ?(?:tonight|today) ?(.*)$/i, '$1$2');
  // It takes a bare number for an hour only after "at".
  const found = parseWhole(text, now) ?? parseWhole(text.replace(/(?<=^| )\d{1,2}$/, '$&:00'), now);
  if (isAmbiguous(text))
    throw refuse('could have the day or the month first. Write the date as 2027-03-04 or "4 March".');
  if (!found) {
    const [part] = casual.parse(text, now);
    throw refuse(`${part ? `is understood only in part, as ${quoted(part.text)}` : 'is not a time'}. ${EXAMPLES}`);
  }
  if (found.end) throw refuse('is a range. Give one time.');
  if (!hasTimeOfDay(found)) throw refuse(`has no time of day. Add one, as in ${quoted(`${text} 9am`)}.`);
  const at = momentOf(found, now);
  if (Number.isNaN(at.getTime())) throw refuse('is too far off.');
  if (at < now && !mayBePast) throw refuse(`has passed: it is ${fullMoment(at)}. Give a later time.`);
  return at;
}

/** The milliseconds in `90m`, `1h30m` or `2 hours`. */
export function readDelay(typed: string, now = new Date()): number {
  const text = tidy(typed);
  const found = /^[\w.][\w., ]*$/.test(text) ? parseWhole(`in ${text.replace(/^in /i, '')}`, now) : undefined;
  const isDelay = found?.tags().has('result/relativeDate') && !found.tags().has('parser/ENTimeExpressionParser');
  const ms = parseDuration(text) ?? (found && isDelay ? found.date().getTime() - now.getTime() : NaN);
  if (ms >= 0 && !Number.isNaN(new Date(now.getTime() + ms).getTime())) return ms;
  throw new NexusError('bad_usage', `${quoted(typed)} is not a duration. Give one such as 90m, 1h30m or "2 hours".`);
}

function tidy(text: string): string {
  return text.slice(0, 200).trim().replace(/\s+/g, ' ');
}

function quoted(text: string): string {
  return JSON.stringify(excerpt(text, 60));
}

/** Undefined unless one result covers all the text. */
function parseWhole(text: string, now: Date): ParsedResult | undefined {
  // Going forward, chrono would make the next Monday of "last monday", and next year's date of today's.
  const [plain] = casual.parse(text, now);
  const isToday = plain?.start.isCertain('day') && plain.date().toDateString() === now.toDateString();
  const [found] = isToday || /\b(last|past)\b/i.test(text) ? [plain] : casual.parse(text, now, { forwardDate: true });
  const rest = found && text.slice(0, found.index) + text.slice(found.index + found.text.length);
  return rest !== undefined && /^((at|on|next|this) ?)?[ .,]*$/i.test(rest) ? found : undefined;
}

function isAmbiguous(text: string): boolean {
  const [, first, afterSlash, , afterDot] = DAY_AND_MONTH.exec(text) ?? [];
  const [one, other] = [Number(first), Number(afterSlash ?? afterDot)];
  return one <= 12 && other <= 12 && one !== other;
}

function hasTimeOfDay(found: ParsedResult): boolean {
  const isImplied = (tag: string): boolean => tag === 'result/relativeDate' || PART_OF_DAY.test(tag);
  return found.start.isCertain('hour') || [...found.tags()].some(isImplied);
}

function momentOf(found: ParsedResult, now: Date): Date {
  const { start } = found;
  if (!start.isCertain('timezoneOffset')) {
    const isAfterMidnight = found.tags().has('casualReference/tonight') && (start.get('hour') ?? 0) < 12;
    return onLocalClock(start, isAfterMidnight && onLocalClock(start) < now ? 1 : 0);
  }
  const at = start.date();
  if (start.isCertain('day') || start.isCertain('weekday')) return at;
  // It may be another day in that zone, and chrono goes by ours.
  return new Date(at.getTime() - Math.floor((at.getTime() - now.getTime()) / DAY_MS) * DAY_MS);
}

/** chrono would keep today's offset for "in 2 days at 9am", though the clocks change in between. */
function onLocalClock(parts: ParsedResult['start'], daysLater = 0): Date {
  const get = (part: Parameters<typeof parts.get>[0]): number => parts.get(part) ?? 0;
  return new Date(get('year'), get('month') - 1, get('day') + daysLater, get('hour'), get('minute'), get('second'));
}
