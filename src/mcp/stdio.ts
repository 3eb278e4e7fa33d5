// The SDK's own transport drops a line that it cannot read, and any batch, so that the client waits for ever.
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { ErrorCode, JSONRPCMessageSchema, type JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { jsonObject } from '../protocol/agent.js';
import { deferred, type Deferred } from '../system/deferred.js';
import { withoutNulls } from './tool.js';

const request = z.object({ id: z.union([z.string(), z.number()]) });

const NEWLINE = 10;

/** What to do after this long without a frame, if no request is open and none has partly come. */
export interface Idle {
  ms: number;
  then: () => void;
}

export class Stdio implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  readonly #ended = deferred();
  /** By the JSON of their ids. The SDK gets that in place of the id, since it cannot cancel a request whose id is 0. */
  readonly #open = new Map<string, Deferred<object | undefined>>();
  #idleTimer?: NodeJS.Timeout;

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
    private readonly idle?: Idle,
  ) {}

  /** The client has closed either pipe. */
  get ended(): Promise<void> {
    return this.#ended.promise;
  }

  start(): Promise<void> {
    const end = (): void => this.#ended.resolve();
    this.output.on('error', end);
    createInterface({ input: this.input })
      .on('line', (line) => line.trim() && void this.#onLine(line))
      .on('error', end)
      .on('close', end);
    if (this.idle) this.#watchIdleness(this.idle);
    return Promise.resolve();
  }

  send(message: JSONRPCMessage): Promise<void> {
    if ('method' in message) this.#write(message);
    else this.#open.get(String(message.id))?.resolve(message);
    return Promise.resolve();
  }

  close(): Promise<void> {
    this.input.destroy();
    this.onclose?.();
    return Promise.resolve();
  }

  #watchIdleness({ ms, then }: Idle): void {
    // What has been read is lost with the process, and at first that may be the byte which woke it.
    let isMidLine = true;
    const timer = (this.#idleTimer = setTimeout(() => {
      if (isMidLine || this.#open.size > 0) return;
      if (this.output.writableLength > 0) timer.refresh();
      else then();
    }, ms));
    this.input.on('data', (chunk: Buffer) => {
      isMidLine = chunk.at(-1) !== NEWLINE;
      timer.refresh();
    });
  }

  async #onLine(line: string): Promise<void> {
    let frame: unknown;
    try {
      frame = JSON.parse(line);
    } catch {
      return this.#write(refusal(null, ErrorCode.ParseError, 'The line is not JSON.'));
    }
    const batch = Array.isArray(frame) && frame.length > 0 ? (frame as unknown[]) : undefined;
    const replies = (await Promise.all((batch ?? [frame]).map((each) => this.#receive(each)))).filter(Boolean);
    if (replies.length > 0) this.#write(batch ? replies : replies[0]);
  }

  /** Resolves to the reply, if one is due. */
  async #receive(frame: unknown): Promise<object | undefined> {
    const { data: message } = JSONRPCMessageSchema.safeParse(tidy(frame));
    if (!message) {
      const { method, id, result, error } = jsonObject.catch({}).parse(frame);
      const wantsNoReply = method === undefined ? (result ?? error) !== undefined : id === undefined;
      if (wantsNoReply) return undefined;
      const known = request.safeParse(frame).data?.id ?? null;
      return refusal(known, ErrorCode.InvalidRequest, 'This is not a JSON-RPC 2.0 request.');
    }
    if (!('method' in message)) return void this.onmessage?.(message);
    // Pings come again, and each would cost a start.
    if (message.method === 'ping') clearTimeout(this.#idleTimer);
    if ('id' in message) {
      const [key, replied] = [JSON.stringify(message.id), deferred<object | undefined>()];
      this.#open.set(key, replied);
      this.onmessage?.({ ...message, id: key });
      const reply = await replied.promise;
      this.#open.delete(key);
      return reply && { ...reply, id: message.id };
    }
    if (message.method !== 'notifications/cancelled') return void this.onmessage?.(message);
    const requestId = JSON.stringify(message.params?.requestId);
    this.onmessage?.({ ...message, params: { requestId } });
    return void this.#open.get(requestId)?.resolve(undefined);
  }

  #write(frame: unknown): void {
    this.output.write(`${JSON.stringify(frame)}\n`);
    this.#idleTimer?.refresh();
  }
}

/** Some clients write null for `params`, `arguments`, `cursor` or a progress token that they do not have. */
function tidy(frame: unknown): unknown {
  const { data } = jsonObject.safeParse(frame);
  if (!data || !('params' in data)) return frame;
  const { data: params } = jsonObject.safeParse(data.params ?? {});
  const meta = params?._meta ? jsonObject.safeParse(params._meta).data : undefined;
  return params ? { ...data, params: { ...withoutNulls(params), _meta: meta && withoutNulls(meta) } } : frame;
}

function refusal(id: string | number | null, code: ErrorCode, message: string): object {
  return { jsonrpc: '2.0', id, error: { code, message } };
}
