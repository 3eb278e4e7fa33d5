import { NexusError } from '../protocol/errors.js';
import type { DUE_FLAGS, FlagValues } from './flag-specs.js';

/** Gives the time of --at or --in. It is called once the text has been read, which may take long. */
export type Due = () => Date;

export async function dueFlags(flags: FlagValues<typeof DUE_FLAGS> & { key?: string }): Promise<Due | undefined> {
  if (flags.at === undefined && flags.in === undefined) return undefined;
  if (flags.at !== undefined && flags.in !== undefined)
    throw new NexusError('bad_usage', 'Give the time only once: with --at, or with --in.');
  const { readDelay, readTime } = await import('../text/times.js');
  if (flags.in !== undefined) {
    const ms = readDelay(flags.in);
    return () => new Date(Date.now() + ms);
  }
  const now = new Date();
  // A repeat with a key finds the first message, even after its time. The daemon refuses any other.
  const at = readTime(flags.at ?? '', now, { mayBePast: flags.key !== undefined });
  return () => (at < now ? at : new Date(Math.max(at.getTime(), Date.now())));
}
