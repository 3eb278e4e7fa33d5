import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import * as z from 'zod';
import { codeOf } from '../../../protocol/errors.js';
import { parseJson } from '../../../system/json.js';
import { readEvents, sendJson } from '../http.js';

type Method = 'GET' | 'POST' | 'DELETE';

const PAGE = 200;

const envelope = z.object({ data: z.unknown() });
const page = z.object({ data: z.array(z.unknown()), cursor: z.object({ next: z.string().nullish() }) });
const refusal = z.object({ message: z.string() });

/** The server answered, and said no. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** For a request about something that may have gone meanwhile, or that never was. */
export function unlessGone(error: unknown): undefined {
  if (error instanceof Refusal && [400, 404, 409].includes(error.status)) return undefined;
  throw error;
}

/** Whether a request failed because the server has gone. Its exit is the better explanation. */
export function isCutOff(error: unknown): boolean {
  return ['ECONNREFUSED', 'ECONNRESET', 'EPIPE'].includes(codeOf(error) ?? '');
}

/** The HTTP API of one OpenCode server. */
export class Api {
  constructor(
    readonly url: string,
    readonly password: string,
  ) {}

  /** The `data` of the answer, or all of an answer that has none. */
  async call(method: Method, path: string, body?: object): Promise<unknown> {
    const answer = parseJson(await text(await this.#send(method, path, body)));
    return envelope.safeParse(answer).data?.data ?? answer;
  }

  /** Every page of a list. `query` is for the first, and its cursor carries that on. */
  async all(path: string, query: Record<string, string>): Promise<unknown[]> {
    const entries: unknown[] = [];
    for (let asked = query; ;) {
      const search = new URLSearchParams({ ...asked, limit: String(PAGE) }).toString();
      const { data, cursor } = page.parse(parseJson(await text(await this.#send('GET', `${path}?${search}`))));
      entries.push(...data);
      if (data.length < PAGE || !cursor.next) return entries;
      asked = { cursor: cursor.next };
    }
  }

  /** Resolves once events flow. `closed` comes after the last one. */
  async subscribe(onEvent: (event: unknown) => void): Promise<{ closed: Promise<void> }> {
    const stream = await this.#send('GET', '/event');
    const closed = new Promise<void>((resolve) => stream.on('close', resolve));
    await readEvents(stream, onEvent, 'OpenCode closed its event stream.');
    return { closed };
  }

  async #send(method: Method, path: string, body?: object): Promise<IncomingMessage> {
    const response = await sendJson(method, `${this.url}/api${path}`, `opencode:${this.password}`, body);
    const { statusCode = 0 } = response;
    if (statusCode < 300) return response;
    const said = refusal.safeParse(parseJson(await text(response))).data?.message;
    throw new Refusal(statusCode, said ?? `OpenCode answered ${method} ${path} with status ${statusCode}.`);
  }
}
