import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { storedMessage, type StoredMessage } from '../protocol/stored.js';
import { parseJson } from '../system/json.js';
import { toFrame } from '../transport/framing.js';
import { replaceFile } from './durable.js';
import { HEADER } from './format.js';

/**
 * Messages that have ended, in segment files that never change and are read only on demand.
 * A segment is named by its bound: every message in it has a lower `seq`.
 */
export class Archive {
  constructor(private readonly directory: string) {}

  /** Highest first. */
  bounds(): number[] {
    const names = existsSync(this.directory) ? readdirSync(this.directory) : [];
    return names.flatMap((name) => Number(/^archive-(\d+)\.jsonl$/.exec(name)?.[1]) || []).sort((a, b) => b - a);
  }

  write(bound: number, messages: StoredMessage[]): void {
    replaceFile(this.#path(bound), [[HEADER, ...messages].map(toFrame).join('')]);
  }

  /** The messages of a segment whose line holds the text, which spares parsing the rest. */
  read(bound: number, text = ''): StoredMessage[] {
    const content = readFileSync(this.#path(bound));
    if (!content.includes(text)) return [];
    const lines = content.toString().split('\n');
    return lines.flatMap((line) => (line.includes(text) && storedMessage.safeParse(parseJson(line)).data) || []);
  }

  /** From the newest segment to the oldest. */
  *search(text: string): Generator<StoredMessage> {
    for (const bound of this.bounds()) yield* this.read(bound, text);
  }

  remove(bound: number): void {
    rmSync(this.#path(bound), { force: true });
  }

  /** Every message of such a segment had ended by that time. */
  isOlderThan(bound: number, time: number): boolean {
    return statSync(this.#path(bound)).mtimeMs < time;
  }

  removeOlderThan(time: number): void {
    for (const bound of this.bounds()) if (this.isOlderThan(bound, time)) this.remove(bound);
  }

  #path(bound: number): string {
    return join(this.directory, `archive-${bound}.jsonl`);
  }
}
