// The lines under the title: what Nexus has had to report in the last day.
import type { Message } from '../../protocol/message.js';
import { NEXUS } from '../../protocol/names.js';
import type { Paint } from '../../text/paint.js';
import { excerpt, moment } from '../../text/words.js';
import { cut } from './cells.js';
import type { Size } from './layout.js';
import type { State } from './state.js';

const DAY_MS = 24 * 60 * 60_000;
const MOST_LINES = 8;
/** How many of the inbox's latest are read, and kept. */
export const NOTES_KEPT = 100;

export function withNote(state: State, message: Message): State {
  return message.from === NEXUS ? { ...state, notes: [...state.notes, message].slice(-NOTES_KEPT) } : state;
}

/** Oldest first, in up to a quarter of the screen. */
export function noteLines({ notes, mode }: State, { width, height }: Size, now: number, paint: Paint): string[] {
  const recent = notes.filter(({ acceptedAt }) => now - Date.parse(acceptedAt) < DAY_MS);
  const room = Math.min(MOST_LINES, Math.floor(height / 4));
  if (room < 2 || mode.kind === 'help') return [];
  const shown = recent.length > room ? recent.slice(1 - room) : recent;
  const earlier = recent.length - shown.length;
  return [
    ...(earlier > 0 ? [paint('dim', `${earlier} earlier notes are in "nexus inbox". Esc hides these.`)] : []),
    ...shown.map(
      ({ acceptedAt, body }) => `${paint('dim', moment(acceptedAt, new Date(acceptedAt)))} ${excerpt(body, width)}`,
    ),
  ].map((line) => cut(line, width));
}
