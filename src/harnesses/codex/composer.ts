import type { Screen } from '../bridge.js';
import { styledRows, textOf, withoutHints } from '../shared/screen.js';

/** Shell mode has "!" in its place. It is dim while the composer does not have the keyboard. */
const PROMPT = /^[›»]$/;
const START = 2;
/** What waits just above the composer: attached images, and prompts that are queued. */
const ATTACHED = /^\s*(\[Image #\d+]$|↳ )/;

/** Undefined only if the screen shows Codex's composer, with the cursor in it and nothing typed. */
export function unsentIn(screen: Screen): string | undefined {
  const { row, column } = screen.cursor;
  const rows = styledRows(screen);
  const line = rows[row] ?? [];
  // Only an empty composer has a hint, with or without colours.
  const isEmpty = column === START && PROMPT.test(withoutHints(line)) && textOf(line).length > START;
  if (isEmpty)
    return rows.slice(Math.max(0, row - 4), row).some((each) => ATTACHED.test(textOf(each))) ? 'a draft' : undefined;
  const first = rows
    .slice(0, row + 1)
    .map(textOf)
    .findLast((text) => /^[^\s─]/.test(text));
  return /^[›»!]( |$)/.test(first ?? '') ? 'a draft' : 'an open menu';
}
