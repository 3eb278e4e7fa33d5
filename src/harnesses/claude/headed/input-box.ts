import type { Screen } from '../../bridge.js';
import { styledRows, textOf, withoutHints, type Run } from '../../shared/screen.js';

/** Shell mode has "!" in its place. A terminal without Unicode gets the second. */
const PROMPT = /^[❯>]( |$)/;
const START = 2;
/** Of the 256 colours. */
const GREYS = /^(7|8|59|102|145|23[2-9]|24\d|25[0-2])$/;
const STASHED = /draft stashed|› stashed/i;
/** The hint of a new conversation, for a terminal without styles. */
const EXAMPLE = /^. Try ".*["…]$/;

/** Undefined only if the screen shows Claude's input box, with the cursor in it and nothing typed. */
export function unsentIn(screen: Screen): string | undefined {
  const { row, column } = screen.cursor;
  const rows = styledRows(screen);
  const texts = rows.map(textOf);
  const top = texts.findLastIndex((text, at) => at < row && isRule(text));
  const bottom = texts.findIndex((text, at) => at > row && isRule(text));
  const first = texts[top + 1] ?? '';
  if (top === -1 || bottom === -1 || !/^[❯>!]( |$)/.test(first)) return 'an open menu';
  const isOneLine = bottom - top === 2 && column === START && PROMPT.test(first);
  // Claude offers its shortcuts only while nothing is typed, and not beside a custom status line.
  const isEmpty = isBlank(rows[row] ?? []) || EXAMPLE.test(first) || texts[bottom + 1]?.includes('? for shortcuts');
  const isStashed = texts.slice(Math.max(0, top - 2)).some((text) => STASHED.test(text));
  return isOneLine && isEmpty && !isStashed ? undefined : 'a draft';
}

/** A rule may bear the conversation's name. */
function isRule(text: string): boolean {
  return /^─|─$/.test(text);
}

/** A hint is dim or grey, but for its first letter, where the cursor is drawn. The marker of a paste is no hint. */
function isBlank(runs: Run[]): boolean {
  const isFaint = ({ dim, colour }: Run): boolean => dim || isGrey(colour);
  const hasHint = textOf(runs.filter(isFaint)).replace(PROMPT, '') !== '' && textOf(runs)[START] !== '[';
  return withoutHints(runs, (run) => hasHint && (isFaint(run) || run.inverse)).length <= 1;
}

function isGrey(colour = ''): boolean {
  const parts = colour.split(';').map(Number);
  if (parts.length === 3) return Math.max(...parts) - Math.min(...parts) < 24 && Math.max(...parts) < 224;
  return GREYS.test(colour);
}
