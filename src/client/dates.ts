import { NexusError } from '../protocol/errors.js';

/** An option's Date in epoch milliseconds. A script in plain JavaScript may pass anything. */
export function timeOf(option: string, date: Date | undefined): number | undefined {
  if (date === undefined || (date instanceof Date && !Number.isNaN(date.getTime()))) return date?.getTime();
  throw new NexusError('bad_usage', `"${option}" takes a valid Date, such as new Date("2027-01-05T14:00").`);
}
