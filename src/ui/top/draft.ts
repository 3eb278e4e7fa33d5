// The line that the user types a message or a filter on.
import stringWidth from 'string-width';
import { cut } from './cells.js';
import type { Key } from './keyboard.js';

/** The text on each side of the cursor. */
export interface Draft {
  before: string;
  after: string;
}

export function textOf({ before, after }: Draft): string {
  return before + after;
}

export function edited({ before, after }: Draft, { name, text = '' }: Key): Draft {
  const letters = new Intl.Segmenter();
  const last = letters.segment(before).containing(before.length - 1)?.segment ?? '';
  const next = letters.segment(after).containing(0)?.segment ?? '';
  const shorter = before.slice(0, before.length - last.length);
  switch (name) {
    case 'backspace':
      return { before: shorter, after };
    case 'delete':
      return { before, after: after.slice(next.length) };
    case 'left':
      return { before: shorter, after: last + after };
    case 'right':
      return { before: before + next, after: after.slice(next.length) };
    case 'home':
    case 'ctrl-a':
      return { before: '', after: before + after };
    case 'end':
    case 'ctrl-e':
      return { before: before + after, after: '' };
    case 'ctrl-u':
      return { before: '', after };
    case 'ctrl-w':
      return { before: before.replace(/\S+\s*$/, ''), after };
    default:
      return { before: before + text, after };
  }
}

/** The part around the cursor that fits in so many columns, and the cursor's column in it. */
export function draftLine({ before, after }: Draft, width: number): { text: string; cursor: number } {
  const flat = (text: string): string => text.replaceAll('\n', '↵').replaceAll('\t', ' ');
  const left = cut(flat(before.slice(-width * 4)), width - 1, 'start');
  return { text: cut(left + flat(after.slice(0, width * 4)), width), cursor: stringWidth(left) };
}
