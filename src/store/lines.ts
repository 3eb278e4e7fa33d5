import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs';

const BLOCK_BYTES = 64 * 1024;
const NEWLINE = 0x0a;

export interface Line {
  text: string;
  /** Where it starts, and where the next one does. */
  start: number;
  end: number;
}

/** A file's whole lines from an offset on, in bounded memory. A torn last line is left out; a missing file has none. */
export function* linesForward(path: string, from = 0): Generator<Line> {
  if (!existsSync(path)) return;
  const fd = openSync(path, 'r');
  try {
    let held = Buffer.alloc(0);
    for (let start = from; ;) {
      const block = read(fd, start + held.length, Math.max(BLOCK_BYTES, held.length));
      if (block.length === 0) return;
      held = Buffer.concat([held, block]);
      let used = 0;
      for (let cut = held.indexOf(NEWLINE); cut !== -1; cut = held.indexOf(NEWLINE, used)) {
        yield { text: held.toString('utf8', used, cut), start: start + used, end: start + cut + 1 };
        used = cut + 1;
      }
      held = held.subarray(used);
      start += used;
    }
  } finally {
    closeSync(fd);
  }
}

/** The same lines, last first. */
export function* linesBackward(path: string): Generator<Line> {
  if (!existsSync(path)) return;
  const fd = openSync(path, 'r');
  try {
    let held = Buffer.alloc(0);
    for (let from = fstatSync(fd).size; from > 0;) {
      const length = Math.min(from, Math.max(BLOCK_BYTES, held.length));
      from -= length;
      held = Buffer.concat([read(fd, from, length), held]);
      for (let cut = held.lastIndexOf(NEWLINE); cut !== -1;) {
        const before = held.subarray(0, cut).lastIndexOf(NEWLINE);
        // The line may begin in a block that is not read yet.
        if (before === -1 && from > 0) break;
        yield { text: held.toString('utf8', before + 1, cut), start: from + before + 1, end: from + cut + 1 };
        held = held.subarray(0, before + 1);
        cut = before;
      }
    }
  } finally {
    closeSync(fd);
  }
}

function read(fd: number, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  return buffer.subarray(0, readSync(fd, buffer, 0, length, position));
}
