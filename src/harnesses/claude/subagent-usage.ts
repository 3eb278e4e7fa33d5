import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Usage } from '../../protocol/row.js';
import { addUsage } from '../../protocol/usage.js';
import { parseJson } from '../../system/json.js';
import { Tail } from './files.js';
import { transcriptRow } from './payloads.js';

interface Reading {
  tail: Tail;
  /** Each row of a response repeats its usage so far. */
  counted?: { id: string; outputTokens: number };
}

/** Counts tokens in the transcripts of a conversation's subagents. Unless it is new, what they hold is history. */
export class SubagentUsage {
  readonly #readings = new Map<string, Reading>();

  constructor(
    private readonly transcript: string,
    { isNew = false } = {},
  ) {
    if (isNew) return;
    for (const path of this.#paths()) this.#readings.set(path, { tail: new Tail(path, statSync(path).size) });
  }

  /** What has been used since the last time. */
  take(): Usage | undefined {
    for (const path of this.#paths()) if (!this.#readings.has(path)) this.#readings.set(path, { tail: new Tail(path) });
    const added = [...this.#readings.values()].flatMap((each) => each.tail.read().map((line) => count(each, line)));
    return added.reduce(addUsage, undefined);
  }

  #paths(): string[] {
    const directory = this.transcript.replace(/\.jsonl$/, '/subagents');
    const names = existsSync(directory) ? readdirSync(directory, { recursive: true, encoding: 'utf8' }) : [];
    return names.filter((name) => name.endsWith('.jsonl')).map((name) => join(directory, name));
  }
}

function count(reading: Reading, line: string): Usage | undefined {
  const { data: row } = transcriptRow.safeParse(parseJson(line));
  const usage = row?.type === 'assistant' && row.message.usage;
  if (!usage) return undefined;
  const { counted } = reading;
  reading.counted = { id: row.message.id, outputTokens: usage.outputTokens };
  if (counted?.id !== row.message.id) return usage;
  return { inputTokens: 0, outputTokens: usage.outputTokens - counted.outputTokens };
}
