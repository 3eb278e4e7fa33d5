import { recordPath, trimRecord } from '../store/record.js';
import { parseDuration } from '../system/duration.js';
import { pruneBuilds } from './agents/pinned-build.js';
import type { Daemon } from './daemon.js';
import { keepUsageBefore } from './usage/accounts.js';

const EVERY_MS = 6 * 60 * 60 * 1000;

type Parts = Pick<Daemon, 'home' | 'tasks' | 'events' | 'faults' | 'settings' | 'journal' | 'roster'>;

/** Deletes what the retention settings no longer keep: now, and then a few times a day. */
export function applyRetention(parts: Parts): void {
  const run = (): void => {
    try {
      removeExpired(parts);
    } catch (error) {
      parts.faults.report('Old data was not removed', error);
    }
  };
  run();
  setInterval(run, EVERY_MS);
}

function removeExpired(parts: Parts): void {
  const { home, settings, journal, roster, events } = parts;
  pruneBuilds(
    home,
    roster.all().flatMap(({ data }) => data.runtime?.build ?? []),
  );
  // The defaults that stand in for a faulty file may keep less than the user wants.
  if (settings.error) return;
  const messages = parseDuration(settings.current.retention.messages);
  const records = parseDuration(settings.current.retention.records);
  if (messages !== undefined) journal.archive.removeOlderThan(Date.now() - messages);
  if (records === undefined) return;
  const before = Date.now() - records;
  for (const member of roster.all().filter(({ link, data }) => link.atRest && !data.runtime)) {
    keepUsageBefore(parts, member, before);
    if (trimRecord(recordPath(home, member.id), before)) events.emit('trimmed', member.id);
  }
}
