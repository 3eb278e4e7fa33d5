import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Usage } from '../../protocol/row.js';
import { addUsage } from '../../protocol/usage.js';
import { parseJson } from '../../system/json.js';
import { Tail } from './files.js';
import { transcriptRow } from './payloads.js';
import { Responses } from './responses.js';

/** Counts tokens in the transcripts of a conversation's subagents. Unless it is new, what they hold is history. */
export class SubagentUsage {
  readonly #tails = new Map<string, Tail>();
  readonly #responses = new Responses();

  constructor(
    private readonly transcript: string,
    { isNew = false } = {},
  ) {
    if (isNew) return;
    for (const path of this.#paths()) this.#tails.set(path, new Tail(path, statSync(path).size));
  }

  /** What has been used since the last time. */
  take(): Usage | undefined {
    for (const path of this.#paths()) if (!this.#tails.has(path)) this.#tails.set(path, new Tail(path));
    const added = [...this.#tails.values()].flatMap((tail) => tail.read().map((line) => this.#count(line)));
    return added.reduce(addUsage, undefined);
  }

  #count(line: string): Usage | undefined {
    const { data: row } = transcriptRow.safeParse(parseJson(line));
    return row?.type === 'assistant' ? this.#responses.count(row.message) : undefined;
  }

  #paths(): string[] {
    const directory = this.transcript.replace(/\.jsonl$/, '/subagents');
    const names = existsSync(directory) ? readdirSync(directory, { recursive: true, encoding: 'utf8' }) : [];
    return names.filter((name) => name.endsWith('.jsonl')).map((name) => join(directory, name));
  }
}
