import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { deferred } from '../../../src/system/deferred.js';
import { parseJson } from '../../../src/system/json.js';

/** A call of one of the vendor's tools, by the name that its model would use. */
export interface ToolUse {
  name: string;
  input: Record<string, unknown>;
  namespace?: string;
}

/** Holds a response at a known point until the test lets it go on. */
export class Gate {
  readonly #reached = deferred();
  readonly #opened = deferred();
  /** Resolves when the model has streamed all that comes before the gate. */
  readonly reached = this.#reached.promise;

  open() {
    this.#opened.resolve();
  }

  pass() {
    this.#reached.resolve();
    return this.#opened.promise;
  }
}

/** One response, streamed in the order of these fields. */
export interface Reply {
  /** An HTTP error in place of a response. `limit` is the provider's usage limit, which resets at RESETS_AT. */
  fail?: 'limit' | 400 | 401 | 429 | 500;
  /** A limit resets this soon instead, where the wire can say so. */
  resetsInS?: number;
  think?: string;
  say?: string;
  /** The stream pauses here, in the middle of the text. With nothing before it, no token has been sent. */
  gate?: Gate;
  call?: ToolUse;
}

export const RESETS_AT = new Date((Math.floor(Date.now() / 1000) + 3600) * 1000);
export const TOKENS = { input: 100, output: 20 };

export interface ModelRequest {
  model: string;
  /** The names of the tools on offer, without their namespaces. */
  tools?: string[];
  /** The system prompt and every message, in order. A tool's result has the role `tool`. */
  messages: { role: 'system' | 'user' | 'assistant' | 'tool'; text: string }[];
}

/** One provider's HTTP format. */
export interface Wire {
  /** Reads a request of the conversation. Any other, such as for a title, it answers itself and returns undefined. */
  read(request: IncomingMessage, body: unknown, response: ServerResponse): ModelRequest | undefined;
  /** Streams a reply that reports TOKENS as its usage. */
  write(response: ServerResponse, reply: Reply, request: ModelRequest): Promise<void>;
}

export type Step = Reply | ((request: ModelRequest) => Reply);

/** A model on loopback that says what the test told it to, and keeps what it was asked. */
export class ScriptedModel {
  readonly requests: ModelRequest[] = [];
  readonly #scripts = new Map<string, Step[]>();
  readonly #server = createServer((request, response) => void this.#serve(request, response));

  constructor(private readonly wire: Wire) {}

  /** Such as `http://127.0.0.1:4000`. */
  get url() {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return this;
  }

  /**
   * Scripts the turn whose prompt holds the cue: the first step, then one more after each tool result.
   * The newest cue in a conversation wins. Once it has been answered, or with none, the model says "ok".
   */
  when(cue: string, ...steps: Step[]) {
    this.#scripts.set(cue, steps);
  }

  /** How often the newest request holds a text, outside the model's own words. */
  timesSeen(needle: string) {
    const heard = this.requests.at(-1)?.messages.filter(({ role }) => role !== 'assistant') ?? [];
    return heard.reduce((sum, message) => sum + message.text.split(needle).length - 1, 0);
  }

  /** Whether any request so far has held a text, outside the model's own words. */
  everSaw(needle: string) {
    return this.requests.some(({ messages }) =>
      messages.some(({ role, text }) => role !== 'assistant' && text.includes(needle)),
    );
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  async #serve(incoming: IncomingMessage, response: ServerResponse) {
    const body = await text(incoming).catch(() => '');
    const request = this.wire.read(incoming, parseJson(body), response);
    if (!request) return;
    this.requests.push(request);
    await this.wire.write(response, this.#replyTo(request), request);
  }

  #replyTo(request: ModelRequest): Reply {
    const { messages } = request;
    for (const [index, { role, text }] of [...messages.entries()].reverse()) {
      const cues = role === 'assistant' ? [] : [...this.#scripts.keys()].filter((cue) => text.includes(cue));
      const cue = cues.sort((a, b) => text.lastIndexOf(a) - text.lastIndexOf(b)).at(-1);
      if (cue === undefined) continue;
      const later = messages.slice(index + 1);
      const lastAnswer = later.findLastIndex((message) => message.role === 'assistant');
      if (lastAnswer !== -1 && !later.slice(lastAnswer).some((message) => message.role === 'tool')) break;
      const step = this.#scripts.get(cue)![later.filter((message) => message.role === 'tool').length];
      return typeof step === 'function' ? step(request) : (step ?? { say: 'ok' });
    }
    return { say: 'ok' };
  }
}
