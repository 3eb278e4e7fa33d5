import type { JsonObject } from '../../protocol/agent.js';
import type { Asked } from '../../protocol/request.js';
import type { BridgeEvent } from '../bridge.js';

/** What OpenCode is asking of a person, whichever session asks: a subagent's request holds up its parent too. */
export class OpenRequests<Request extends { session: string; asked: Asked }> {
  readonly #requests = new Map<string, Request>();
  /** The arguments of the running tool calls, by session and call. A request only names its call. */
  readonly #inputs = new Map<string, Map<string, JsonObject>>();

  /** The host closes all requests at the end of a turn, and those of other sessions outlast it. */
  get open(): BridgeEvent[] {
    return [...this.#requests].map(([key, { asked }]) => ({ type: 'approval', key, asked }));
  }

  get(key: string): Request | undefined {
    return this.#requests.get(key);
  }

  /** The requests of one session, or of all, by key. */
  of(session?: string): [string, Request][] {
    return [...this.#requests].filter(([, each]) => session === undefined || each.session === session);
  }

  /** Closes the requests of one session, or of all. */
  close(session?: string): BridgeEvent[] {
    if (session === undefined) this.#inputs.clear();
    else this.#inputs.delete(session);
    return this.of(session).flatMap(([key]) => this.remove(key));
  }

  protected add(key: string, request: Request): BridgeEvent[] {
    this.#requests.set(key, request);
    return [{ type: 'approval', key, asked: request.asked }];
  }

  protected remove(key: string): BridgeEvent[] {
    this.#requests.delete(key);
    return [{ type: 'approval_closed', key }];
  }

  /** With no input, the call has ended. */
  protected noteCall(session: string, call: string, input: JsonObject | undefined): void {
    const inputs = this.#inputs.get(session) ?? new Map<string, JsonObject>();
    if (input) this.#inputs.set(session, inputs.set(call, input));
    else inputs.delete(call);
  }

  protected inputOf(session: string, call: string | undefined): JsonObject | undefined {
    return this.#inputs.get(session)?.get(call ?? '');
  }
}
