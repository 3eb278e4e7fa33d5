import type { JsonObject } from '../../protocol/agent.js';
import type { Answer } from '../../protocol/request.js';
import { deferred, type Deferred } from '../../system/deferred.js';
import type { BridgeContext } from '../bridge.js';
import type { OpenRequest } from './profile.js';

interface Pending {
  /** Its JSON-RPC id, by which the agent can withdraw it. */
  id: unknown;
  /** Undefined when it is cancelled. */
  response: Deferred<JsonObject | undefined>;
  /** Set while a person can answer it. */
  shown?: OpenRequest;
}

/** What the agent has asked, and has had no response to. */
export class Requests {
  readonly #pending = new Map<string, Pending>();
  #count = 0;

  constructor(private readonly context: Pick<BridgeContext, 'emit'>) {}

  get any(): boolean {
    return this.#pending.size > 0;
  }

  /** Puts a request to a person. Resolves with the response for the agent, or undefined if it is cancelled. */
  async ask(id: unknown, request: OpenRequest | Promise<OpenRequest>): Promise<JsonObject | undefined> {
    const key = `acp-${++this.#count}`;
    const pending: Pending = { id, response: deferred() };
    this.#pending.set(key, pending);
    try {
      const cancelled = pending.response.promise.then(() => undefined);
      pending.shown = await Promise.race([cancelled, request]);
      if (pending.shown) this.context.emit({ type: 'approval', key, asked: pending.shown.asked });
      return await pending.response.promise;
    } finally {
      this.#pending.delete(key);
      this.#hide(key, pending);
    }
  }

  /** Throws if the answer cannot be given, and the request stays open. */
  answer(key: string, answer: Answer): void {
    const pending = this.#pending.get(key);
    if (!pending?.shown) return;
    const response = pending.shown.reply(answer);
    this.#hide(key, pending);
    Promise.resolve(response).then(pending.response.resolve, pending.response.reject);
  }

  withdraw(id: unknown): void {
    for (const pending of this.#pending.values()) if (pending.id === id) pending.response.resolve(undefined);
  }

  cancelAll(): void {
    for (const { response } of this.#pending.values()) response.resolve(undefined);
  }

  #hide(key: string, pending: Pending): void {
    if (pending.shown) this.context.emit({ type: 'approval_closed', key });
    pending.shown = undefined;
  }
}
