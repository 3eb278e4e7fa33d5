// Questions about all messages, the archived ones too.
import type { StoredMessage } from '../protocol/stored.js';
import type { Journal } from './journal.js';

export function findMessage(journal: Journal, id: string): StoredMessage | undefined {
  const recent = journal.get(id);
  if (recent) return recent;
  for (const message of journal.archive.search(`"id":${JSON.stringify(id)}`)) if (message.id === id) return message;
  return undefined;
}

export interface Selection {
  limit: number;
  matches: (message: StoredMessage) => boolean;
  /** A text that the line of every match holds, which lets most of the archive go unparsed. */
  clue?: string;
  /** No match was accepted before this time, so older segments go unread. */
  since?: number;
}

/** The newest matches, oldest first. It reads no more of the archive than it must. */
export function newestMessages(journal: Journal, { limit, matches, clue, since }: Selection): StoredMessage[] {
  // By id, since a compaction that failed halfway leaves messages in two places.
  const found = new Map([...journal.recent()].filter(matches).map((message) => [message.id, message]));
  const newest = (): StoredMessage[] => [...found.values()].sort((a, b) => a.seq - b.seq).slice(-limit);
  for (const bound of journal.archive.bounds()) {
    if (found.size >= limit && (newest()[0]?.seq ?? 0) >= bound) break;
    if (since !== undefined && journal.archive.isOlderThan(bound, since)) continue;
    for (const message of journal.archive.read(bound, clue).filter(matches)) found.set(message.id, message);
  }
  return newest();
}

/** The id of each message that was sent with a key, by `senderKey`. */
export function readKeys(journal: Journal): Map<string, string> {
  const keys = new Map<string, string>();
  for (const source of [journal.archive.search('"key":'), journal.recent()]) {
    for (const { id, letter } of source)
      if (letter.key !== undefined) keys.set(senderKey(letter.from.id, letter.key), id);
  }
  return keys;
}

/** The ids of the messages that have come from another machine, or may have gone to one. */
export function readCrossedIds(journal: Journal): Set<string> {
  const ids = new Set<string>();
  for (const source of [journal.archive.search('"via":'), journal.archive.search('"offered":'), journal.recent()])
    for (const { id, letter, offered } of source) if (letter.via ?? offered) ids.add(id);
  return ids;
}

/** Archived messages that came from other machines. However many are wanted, each segment is read once at most. */
export function findHandedOver({ archive }: Journal, ids: string[]): StoredMessage[] {
  const [wanted, found] = [new Set(ids), [] as StoredMessage[]];
  for (const bound of ids.length > 0 ? archive.bounds() : [])
    if (wanted.size > 0) found.push(...archive.read(bound, '"via":').filter(({ id }) => wanted.delete(id)));
  return found;
}

/** The matches after a place in the order of acceptance, oldest first. */
export function messagesAfter(
  journal: Journal,
  seq: number,
  { matches, clue }: Pick<Selection, 'matches' | 'clue'>,
): StoredMessage[] {
  const archived = journal.archive.bounds().flatMap((bound) => (bound > seq ? journal.archive.read(bound, clue) : []));
  return [...archived, ...journal.recent()]
    .filter((each) => each.seq > seq && matches(each))
    .sort((a, b) => a.seq - b.seq);
}

export function senderKey(senderId: string, key: string): string {
  return `${senderId} ${key}`;
}
