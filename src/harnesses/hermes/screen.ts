// The TUI tells its backend nothing of what is being typed, so this reads the foot of its screen.
import type { Screen } from '../bridge.js';
import { styledRows, textOf, withoutHints, type Run } from '../shared/screen.js';

/** A profile's name, and the symbol that the skin picks. `$` is for shell commands. Further rows are indented. */
const EMPTY_PROMPT = /^ (?:[\w-]+ )?[^\w\s$]{1,3}$/u;
/** By a setting it lies above the prompt, below it or nowhere. */
const STATUS_BAR = /^ ─ /;
const QUEUE = /^ queued \(\d+\)/;
const TURN = /Ctrl\+C to interrupt…$/;
const IN_BACKGROUND = /│ (\d+ bg|⛓ \d+)\b/;

/** What a restart would cut or lose, as far as the screen tells. */
export function workShown(screen: Screen): string | undefined {
  const rows = styledRows(screen).map(textOf).filter(Boolean);
  const bar = rows.findLast((row) => STATUS_BAR.test(row)) ?? '';
  if (rows.slice(-2).some((row) => TURN.test(row))) return 'a turn';
  if (!isAtEmptyPrompt(screen)) return 'a draft';
  return IN_BACKGROUND.test(bar) ? 'a background job' : undefined;
}

/** The prompt is the last thing on screen, and it is not drawn while a dialog is open. */
export function isAtEmptyPrompt(screen: Screen): boolean {
  const rows = styledRows(screen).filter((row) => textOf(row) !== '' && !STATUS_BAR.test(textOf(row)));
  return EMPTY_PROMPT.test(typedIn(rows.at(-1) ?? [])) && !rows.some((row) => QUEUE.test(textOf(row)));
}

/** A placeholder is dim. In a terminal without the focus, its first letter is drawn as the cursor instead. */
function typedIn(row: Run[]): string {
  return withoutHints(row, (run) => run.dim || (run.inverse && row[row.indexOf(run) + 1]?.dim === true));
}
