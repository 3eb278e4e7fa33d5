/* eslint-disable no-control-regex -- escape sequences are made of control characters */

/** Room for a clipboard. */
const LONGEST_HELD = 1024 * 1024;
const TEXT = String.raw`[^\x00-\x1f\x7f-\x9f]*`;
const STRING = String.raw`[\]P_^Xk]`;
const WHOLE = String.raw`\x1b(?:\[[0-?]*[ -/]*[@-~]|${STRING}[^\x07\x1b]*(?:\x07|\x1b\\)|(?!\[|${STRING})[ -/]*[0-~])`;
const PIECE = new RegExp(String.raw`${WHOLE}|[\x05\x1b\x80-\x9f]`, 'g');
const UNFINISHED = new RegExp(String.raw`\x1b(?:\[[0-?]*[ -/]*|${STRING}[^\x07\x1b]*\x1b?|[ -/]*)$`);

const ALLOWED = [
  // All but the printer, and of the window's operations those that ask for its size.
  /^\x1b\[[0-?]*[ -/]*[^it]$/,
  /^\x1b\[1[4689]t$/,
  /^\x1b(?:[78=>DEHMc]|[()][0B])$/,
  // Titles, links, colours, progress, and the clipboard to write to it.
  new RegExp(String.raw`^\x1b\](?:(?:[028]|1[012]|9;4);${TEXT}|4;\d+;\?|11[012]|52;\w*;[\w+/=]*)(?:\x07|\x1b\\)$`),
];

/**
 * Lets through what a program needs to draw and to read keys. Another machine is not to read the clipboard or the
 * title, move the window, rename it, or reach past tmux to the terminal outside.
 */
export class Screening {
  #held = '';

  /** A sequence may be split between two pieces of output. */
  pass(output: string): string {
    const text = this.#held + output;
    const end = UNFINISHED.exec(text)?.index ?? text.length;
    this.#held = text.length - end > LONGEST_HELD ? '' : text.slice(end);
    return text.slice(0, end).replace(PIECE, (piece) => (ALLOWED.some((form) => form.test(piece)) ? piece : ''));
  }
}
