/* eslint-disable no-control-regex -- escape sequences are made of control characters */

export const ESC = '\x1b';
export const CSI = '\x1b[';
export const OSC = '\x1b]';
export const BEL = '\x07';
export const CLEAR = `${CSI}H${CSI}J`;

/** Past this, a sequence is an image or a clipboard, and is passed on in parts. */
const LONGEST_HELD = 4096;
const UNFINISHED = /\x1b(\[[0-?]*[ -/]*|[\]P_][^\x07\x1b]*\x1b?|[ -/]*)$/;

const QUERIES = [
  /\x1b\[([>=]?0?c|\??\d+n|\??\d+\$p|\?u|>0?q|\?\d+m|1[4689]t)/, // identity, cursor, modes, keyboard, size
  /\x1b\][\d;a-z]+;\?(\x07|\x1b\\)/, // colours, clipboard
  /\x1bP[$+]q[^\x1b]*\x1b\\/, // settings, capabilities
];
const QUERY = new RegExp(QUERIES.map(({ source }) => source).join('|'), 'g');

/** Splits off a sequence that a read has cut short, so that a viewer may join or leave between any two pieces. */
export function splitUnfinished(text: string): [whole: string, unfinished: string] {
  const length = UNFINISHED.exec(text.slice(-LONGEST_HELD))?.[0].length ?? 0;
  return [text.slice(0, text.length - length), text.slice(text.length - length)];
}

/** Without what a program in a pane sends past tmux, to the terminal outside. */
export function withoutPassthrough(text: string): string {
  return text.replace(/\x1bPtmux;(\x1b\x1b|[^\x1b])*\x1b\\/g, '');
}

/** Output that a terminal will show without typing an answer. */
export function withoutQueries(text: string): string {
  return text.replace(QUERY, '');
}
