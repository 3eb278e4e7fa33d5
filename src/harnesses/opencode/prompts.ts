import { messageIdsIn } from '../../protocol/envelope.js';
import type { BridgeEvent } from '../bridge.js';
import type { TextPart } from './events.js';

/** How long a stored prompt may take to start a turn. One that comes in the last instant of a turn never does. */
export const START_MS = 5000;

/** OpenCode announces a request a moment before it sends it. After this long it has, even if no answer has begun. */
export const SEND_MS = 2000;

const SUBAGENT_REPORT = /^<task id="(\w+)"/;

interface Stored {
  id: string;
  /** What a person or Nexus wrote. */
  text?: string;
  /** What OpenCode wrote. */
  own?: string;
  /** When it counts as stranded, unless a turn is running. */
  dueAt: number;
}

/** The prompts of one conversation that OpenCode has stored, and that no request to the model has held yet. */
export class Prompts {
  readonly #seen = new Set<string>();
  #unread: Stored[] = [];
  #request?: { upTo: string; sentBy: number };

  /** `onReport` hears that a turn has taken the report of a subagent that ran in the background. */
  constructor(private readonly onReport: (subagent: string) => void) {}

  get holdsMail(): boolean {
    return this.#unread.some(isMail);
  }

  knows(id: string): boolean {
    return this.#seen.has(id);
  }

  add(id: string, now: number): void {
    this.#seen.add(id);
    this.#unread.push({ id, dueAt: now + START_MS });
  }

  onText({ messageID, text, synthetic, ignored }: TextPart): void {
    const prompt = this.#unread.find(({ id }) => id === messageID);
    if (!prompt || ignored) return;
    if (synthetic) prompt.own ??= text;
    else prompt.text = prompt.text === undefined ? text : `${prompt.text}\n${text}`;
  }

  /** What has started a turn. Mail stays behind until a request holds it. */
  opening(): BridgeEvent[] {
    return this.#take((prompt) => !isMail(prompt), true);
  }

  /** OpenCode is about to send a request that holds all prompts up to this one. */
  announce(upTo: string, now: number): void {
    this.#request ??= { upTo, sentBy: now + SEND_MS };
  }

  /** What the announced request holds, if it is out by `now`. With no time, the provider has answered it. */
  read(now = Infinity): BridgeEvent[] {
    const request = this.#request;
    if (!request || now < request.sentBy) return [];
    this.#request = undefined;
    const last = this.#unread.findIndex(({ id }) => id === request.upTo);
    return this.#take((_, index) => index <= last);
  }

  takeAll(): BridgeEvent[] {
    return this.#take(() => true);
  }

  /** After a turn that was cut or failed, OpenCode leaves prompts in the history unanswered. */
  strand(now: number): BridgeEvent[] {
    this.expectTurnBy(now);
    return this.#take((prompt) => !isMail(prompt));
  }

  /** The turn is over, and what it has not read needs another. */
  expectTurnBy(time: number): void {
    this.#request = undefined;
    for (const prompt of this.#unread) prompt.dueAt = time;
  }

  /** OpenCode's ids of the mail that no turn has come for. Each is named again later, until it is removed. */
  overdue(now: number): string[] {
    const due = this.#unread.filter((prompt) => isMail(prompt) && prompt.dueAt <= now);
    for (const prompt of due) prompt.dueAt = now + START_MS;
    return due.map(({ id }) => id);
  }

  /** Drops one prompt, or all. Only mail that has left the history can be sent again without being read twice. */
  remove(id?: string): BridgeEvent[] {
    const gone = this.#unread.filter((prompt) => id === undefined || prompt.id === id);
    this.#unread = this.#unread.filter((prompt) => !gone.includes(prompt));
    return gone.filter(isMail).map((prompt) => ({ type: 'returned', ids: idsOf(prompt) }));
  }

  #take(wanted: (prompt: Stored, index: number) => boolean, opensTurn = false): BridgeEvent[] {
    const taken = this.#unread.filter(wanted);
    this.#unread = this.#unread.filter((prompt) => !taken.includes(prompt));
    return taken.flatMap((prompt): BridgeEvent[] => {
      const { text, own } = prompt;
      if (isMail(prompt)) return [{ type: 'confirmed', ids: idsOf(prompt) }];
      if (text !== undefined) return [{ type: 'input', text }];
      const [, subagent] = SUBAGENT_REPORT.exec(own ?? '') ?? [];
      if (subagent) this.onReport(subagent);
      // Within a turn, its other prompts only carry it over a compaction or a change of agent.
      return own && (subagent || opensTurn) ? [{ type: 'input', text: own, own: true }] : [];
    });
  }
}

function idsOf({ text = '' }: Stored): string[] {
  return messageIdsIn(text);
}

function isMail(prompt: Stored): boolean {
  return idsOf(prompt).length > 0;
}
