import { closeSync, fdatasyncSync, fstatSync, ftruncateSync, openSync, writeFileSync } from 'node:fs';
import { toFrame } from '../transport/framing.js';
import { replaceFile } from './durable.js';
import { HEADER } from './format.js';
import { linesBackward } from './lines.js';

/** A JSONL file with one writer. An append goes in whole or not at all, and a torn last line is dropped. */
export class AppendFile {
  #fd?: number;
  #size = 0;

  constructor(
    readonly path: string,
    private readonly header: object = HEADER,
  ) {}

  /** Known after the first write. */
  get size(): number {
    return this.#size;
  }

  append(text: string, { sync = false } = {}): void {
    const fd = this.#fd ?? this.#open();
    try {
      writeFileSync(fd, text);
      if (sync) fdatasyncSync(fd);
    } catch (error) {
      this.#fd = undefined;
      try {
        ftruncateSync(fd, this.#size);
      } finally {
        closeSync(fd);
      }
      throw error;
    }
    this.#size += Buffer.byteLength(text);
  }

  replace(values: object[], header = this.header): void {
    this.close();
    replaceFile(this.path, [[header, ...values].map(toFrame).join('')]);
  }

  close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  }

  #open(): number {
    const [last] = linesBackward(this.path);
    if (!last) this.replace([]);
    const fd = (this.#fd = openSync(this.path, 'a'));
    if (last && last.end < fstatSync(fd).size) ftruncateSync(fd, last.end);
    this.#size = fstatSync(fd).size;
    return fd;
  }
}
