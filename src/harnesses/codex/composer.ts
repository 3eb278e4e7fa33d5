import type { Screen } from '../bridge.js';
import { styledRows, textOf, withoutHints } from '../shared/screen.js';

/** Shell mode has "!" in its place. It is dim while the composer does not have the keyboard. */
const PROMPT = /^[›»]$/;
const START = 2;
/** What waits just above the composer: attached images, and prompts that are queued. */
const ATTACHED = /^\s*(\[Image #\d+]$|↳ )/;
/** Codex keeps nothing of a side conversation. The footer names it, whether it is shown or hidden. */
const SIDE = /Ask a follow-up question|Side from main|\/ for side/;

/** Undefined only if the screen shows Codex's composer, with the cursor in it and nothing typed. */
export function unsentIn(screen: Screen): string | undefined {
  const { row, column } = screen.cursor;
  const rows = styledRows(screen);
  const texts = rows.map(textOf);
  if (texts.slice(row).some((text) => SIDE.test(text))) return 'a side conversation';
  // Only an empty composer has a hint, with or without colours.
  const isEmpty = column === START && PROMPT.test(withoutHints(rows[row] ?? [])) && texts[row]?.[START] !== undefined;
  const hasAttached = texts.slice(Math.max(0, row - 4), row).some((text) => ATTACHED.test(text));
  if (isEmpty && !hasAttached) return undefined;
  const first = texts.slice(0, row + 1).findLast((text) => /^[^\s─]/.test(text));
  return /^[›»!]( |$)/.test(first ?? '') ? 'a draft' : 'an open menu';
}
