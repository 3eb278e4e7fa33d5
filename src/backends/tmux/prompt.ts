// Whether a shell has anything typed. A prompt may change with the directory, the time or the last status, but its sign stays.
import type { Screen } from '../../harnesses/bridge.js';
import { styledRows, textOf } from '../../harnesses/shared/screen.js';

/** For a prompt that was never seen. */
const USUAL_SIGN = /([$#%❯»λ]|(?<=\S)>) $/;
/** A bare ">", or one after a word of zsh's, asks for the rest of a command. */
const CONTINUATION = /(^ *|quote|heredoc|pipe|cmd\w*|for|while|then|else|if|case|function|sub\w+|cursh)> $/;

/** What its line shows before the cursor. */
export function promptOn(screen: Screen): string {
  return split(screen).before;
}

/** `known` is how the prompt once looked with nothing typed. In doubt, something is. */
export function isEmptyPrompt(screen: Screen, known?: string): boolean {
  const { before, after } = split(screen);
  const [ending] = /\S *$/u.exec(known ?? USUAL_SIGN.exec(before)?.[0] ?? '') ?? [];
  if (!ending || (CONTINUATION.test(before) && (before !== known || before.trim() === '>'))) return false;
  const signsIn = (text: string): number => text.split(ending.trim()).length;
  // A prompt may have a second part at the right edge.
  return before.endsWith(ending) && signsIn(before) === signsIn(known ?? ending) && /^( {3}|$)/.test(after);
}

function split(screen: Screen): { before: string; after: string } {
  const { row, column } = screen.cursor;
  const cells = [...textOf(styledRows(screen)[row] ?? [])];
  const before = Array.from({ length: column }, (_, at) => cells[at] ?? ' ');
  return { before: before.join(''), after: cells.slice(column).join('') };
}
