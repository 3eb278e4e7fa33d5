import { NexusError } from '../protocol/errors.js';
import { parseDuration } from '../system/duration.js';

/** The milliseconds in the value of a duration flag. */
export function durationFlag(flag: string, text: string | undefined): number | undefined {
  const ms = text === undefined ? undefined : parseDuration(text);
  if (text === undefined || ms !== undefined) return ms;
  throw new NexusError(
    'bad_usage',
    `--${flag} takes a duration such as 30s, 5m, 2h or 7d, not ${JSON.stringify(text)}.`,
  );
}

/** The time at which `--since` starts. */
export function sinceFlag(text: string | undefined): number | undefined {
  const ms = durationFlag('since', text);
  return ms === undefined ? undefined : Date.now() - ms;
}
