import { EventEmitter } from 'node:events';
import { isJSONRPCRequest, isJSONRPCResponse } from 'json-rpc-2.0';
import type * as z from 'zod';
import { isDisconnect } from '../../protocol/errors.js';
import { LIMITS } from '../../protocol/limits.js';
import type { LinkMethod, Said } from '../../protocol/link-api.js';
import type { LinkFault } from '../../protocol/machine.js';
import { deferred, unlessAborted } from '../../system/deferred.js';
import { parseJson } from '../../system/json.js';
import { toFrame } from '../../transport/framing.js';
import { Peer } from '../../transport/rpc.js';
import { LinkError, type Carrier } from './carrier.js';
import { withoutScopedNames } from './unscoped.js';

/** Each end writes at every beat. */
export const BEAT_MS = 3500;
const SILENT_BEATS = 4;
/** Timers stand still in a suspend. After one this long, the other end has given the link up. */
const SLEPT_MS = 30_000;
/** After this much work on one link, it rests for a multiple of that, and a flood leaves the daemon time for others. */
const WORK_MS = 25;
const REST_FACTOR = 3;

type Handlers<Api> = { [M in keyof Api]: (said: z.output<Api[M]>) => unknown };

/** One conversation between two daemons. It ends at silence, and at the first thing that the other may not say. */
export class Link extends EventEmitter<{ drain: [] }> {
  /** Both ends have agreed to it. */
  isUp = false;
  /** The other end has said so in its greeting. */
  takesScopes = false;
  heardAt = Date.now();
  readonly #ended = deferred<LinkError>();
  readonly closed = this.#ended.promise;
  readonly #gone = new AbortController();
  readonly signal = this.#gone.signal;
  readonly #peer: Peer;
  /** The requests of the other end that are still being answered. */
  readonly #channels = new Map<number, AbortController>();
  #lastChannel = 0;
  #silentBeats = 0;
  #workMs = 0;
  #unended = '';

  /** `name` is that of the other machine, for messages. */
  constructor(
    private readonly carrier: Carrier,
    public name: string,
    onFault: (error: unknown) => void,
  ) {
    super();
    this.#peer = new Peer(
      (frame) => this.#write(toFrame(this.takesScopes ? frame : withoutScopedNames(frame))),
      onFault,
    );
    const { input, output } = carrier;
    const lost = (): void => this.close('closed', `The link to ${this.name} has closed.`);
    input.on('error', lost).on('end', lost).on('close', lost);
    output.on('error', lost).on('drain', () => this.emit('drain'));
    input
      .setEncoding('utf8')
      .on('data', (text: string) => this.#read(text))
      .resume();
  }

  /** Whatever can wait for `drain` should. */
  get isFull(): boolean {
    return this.carrier.output.writableLength > LIMITS.batchBytes;
  }

  serve<Api extends Record<string, z.ZodType>>(api: Api, handlers: Handlers<Api>): void {
    for (const [method, schema] of Object.entries(api)) {
      this.#peer.handle(method, (params) => {
        const { data, success } = schema.safeParse(params);
        return success ? handlers[method]?.(data as never) : this.reject(`a "${method}" that is not valid`);
      });
    }
  }

  tell<M extends LinkMethod>(method: M, said: Said<M>): void {
    this.#peer.notify(method, said);
  }

  /** Rejects with a LinkError if the link ends first. */
  async ask<M extends LinkMethod>(method: M, said: Said<M>): Promise<unknown> {
    try {
      return await this.#peer.request(method, said);
    } catch (error) {
      throw this.signal.aborted && isDisconnect(error) ? await this.closed : error;
    }
  }

  /** Runs a request that the signal can give up, at both ends. */
  async onChannel<T>(signal: AbortSignal | undefined, ask: (channel: number) => Promise<T>): Promise<T> {
    signal?.throwIfAborted();
    const channel = ++this.#lastChannel;
    try {
      return await unlessAborted(ask(channel), signal);
    } catch (error) {
      this.tell('close', { channel });
      throw error;
    }
  }

  /** Answers such a request. The signal aborts when it is given up, or is over. */
  async answer<T>(channel: number, work: (signal: AbortSignal) => Promise<T>): Promise<T | undefined> {
    if (this.#channels.has(channel) || this.#channels.size >= LIMITS.queuedMessages)
      return void this.reject('too many requests');
    const over = new AbortController();
    this.#channels.set(channel, over);
    return work(over.signal).finally(() => this.giveUp(channel));
  }

  giveUp(channel: number): void {
    this.#channels.get(channel)?.abort(null);
    this.#channels.delete(channel);
  }

  beat(): void {
    this.#workMs = 0;
    this.#silentBeats++;
    this.checkSilence();
    this.#write('\n');
  }

  checkSilence(): void {
    if (this.#silentBeats >= SILENT_BEATS || Date.now() - this.heardAt > SLEPT_MS)
      this.close('silent', `${this.name} has stopped answering.`);
  }

  reject(what: string): void {
    this.close(
      'misbehaved',
      `${this.name} sent ${what}, so the link was closed. See that nothing else there writes to it, and that its Nexus is sound.`,
    );
  }

  close(fault: LinkFault, why: string): void {
    if (this.signal.aborted) return;
    const error = new LinkError(fault, why);
    this.isUp = false;
    this.#ended.resolve(error);
    this.#peer.end();
    this.carrier.end();
    for (const channel of [...this.#channels.keys()]) this.giveUp(channel);
    this.#gone.abort(error);
  }

  /** A line splitter would look through all of a long line again at each piece, and outside the reckoning of work. */
  #read(text: string): void {
    const began = performance.now();
    const [first = '', ...rest] = text.split('\n');
    const lines = [this.#unended + first, ...rest];
    [this.#unended, this.#silentBeats, this.heardAt] = [lines.pop() ?? '', 0, Date.now()];
    if (this.#unended.length > LIMITS.frameLength) this.reject('a line past the limit');
    for (const line of lines) if (line !== '' && !this.signal.aborted) this.#receive(parseJson(line));
    this.#workMs += performance.now() - began;
    if (this.#workMs < WORK_MS) return;
    this.carrier.input.pause();
    setTimeout(() => this.carrier.input.resume(), Math.min(BEAT_MS, REST_FACTOR * this.#workMs));
    this.#workMs = 0;
  }

  #receive(frame: unknown): void {
    const isFrame = typeof frame === 'object' && frame && (isJSONRPCRequest(frame) || isJSONRPCResponse(frame));
    try {
      if (isFrame) return this.#peer.receive(frame);
    } catch {
      // Only a frame of a shape that JSON-RPC forbids gets here.
    }
    this.reject('something that is no part of a link');
  }

  #write(text: string): void {
    const { output } = this.carrier;
    if (this.signal.aborted) return;
    if (output.writableLength > LIMITS.queuedBytes) this.reject('requests without reading the answers');
    else output.write(text);
  }
}
