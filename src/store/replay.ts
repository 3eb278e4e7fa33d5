import * as z from 'zod';
import { progress, storedMessage, type Progress, type StoredMessage } from '../protocol/stored.js';
import { parseJson } from '../system/json.js';
import { refuseNewerFormat } from './format.js';

const header = z.object({ format: z.number(), archived: z.number() });

export interface Replay {
  messages: Map<string, StoredMessage>;
  /** The bound of the last archive segment that this file knows of. */
  archived?: number;
  damaged: string[];
}

/** Still on its way to the end of a turn. */
export function isOpen({ state }: Progress): boolean {
  return state === 'queued' || state === 'sending' || state === 'delivered';
}

/** Timed mail before its time. */
export function isScheduled({ state, scheduled }: Progress): boolean {
  return state === 'queued' && scheduled === true;
}

export function isDeadLetter({ state, purged }: Progress): boolean {
  return state === 'failed' && !purged;
}

/** The messages that a journal's lines add up to. A message's first line is whole; later ones hold its progress. */
export function replay(lines: Iterable<{ text: string }>, path: string): Replay {
  const result: Replay = { messages: new Map(), damaged: [] };
  const { messages } = result;
  for (const { text } of lines) {
    const value = parseJson(text);
    if (text.startsWith('{"format"')) refuseNewerFormat(value, path);
    const whole = text.includes('"letter":') ? storedMessage.safeParse(value).data : undefined;
    const change = whole ?? progress.safeParse(value).data;
    const letter = whole?.letter ?? (change && messages.get(change.id)?.letter);
    if (change && letter) messages.set(change.id, { ...change, letter });
    else if (header.safeParse(value).success) result.archived = header.parse(value).archived;
    else {
      result.damaged.push(text);
      distrust(messages, text);
    }
  }
  return result;
}

/** The damaged line may have said that the message arrived, so it must not simply go out again. */
function distrust(messages: Map<string, StoredMessage>, line: string): void {
  const message = messages.get(/m_[a-z0-9]+/.exec(line)?.[0] ?? '');
  if (!message || !isOpen(message)) return;
  const error = { code: 'outcome_unknown', message: 'Its record in the journal was damaged.' } as const;
  messages.set(message.id, { ...message, state: 'failed', error, untold: true });
}
