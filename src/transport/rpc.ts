import type { Readable, Writable } from 'node:stream';
import {
  createJSONRPCErrorResponse,
  isJSONRPCRequest,
  isJSONRPCResponse,
  JSONRPCClient,
  JSONRPCErrorCode,
  JSONRPCErrorException,
  JSONRPCServer,
} from 'json-rpc-2.0';
import { NexusError, toNexusError, type ErrorCode } from '../protocol/errors.js';
import { deferred } from '../system/deferred.js';
import { readFrames, toFrame } from './framing.js';

export { JSONRPCErrorException as RemoteError };

/** The JSON-RPC code under which a NexusError travels, with its own code as the data. */
const NEXUS_ERROR = 7000;

/** A handler throws this to give another program JSON-RPC's own code for it. */
export class InvalidParams extends Error {}

/** `id` is that of a request. */
type Handler = (params: unknown, id?: unknown) => unknown;

/** With nobody else to hear of it, a fault goes to the process's own handler. */
function throwLater(fault: unknown): void {
  process.nextTick(() => {
    throw fault;
  });
}

/** One end of a JSON-RPC conversation, over any transport. Handlers start in the order that frames arrive. */
export class Peer {
  readonly #ended = deferred<Error | undefined>();
  /** Resolves once the transport is gone, with the fault that ended it if there was one. */
  readonly closed = this.#ended.promise;
  // The failure of a request goes back to whoever asked.
  readonly #server = new JSONRPCServer<unknown>({ errorListener: () => {} });
  readonly #handlers = new Map<string, Handler>();
  readonly #client: JSONRPCClient;
  #open = true;

  /** `onFault` hears of a notification whose handler failed, which has no answer to carry the error. */
  constructor(
    private readonly send: (frame: unknown) => void,
    private readonly onFault = throwLater,
  ) {
    this.#client = new JSONRPCClient(send);
    this.#server.mapErrorToJSONRPCErrorResponse = (id, error) => {
      if (error instanceof InvalidParams)
        return createJSONRPCErrorResponse(id, JSONRPCErrorCode.InvalidParams, error.message);
      const { code, message } = toNexusError(error);
      return createJSONRPCErrorResponse(id, NEXUS_ERROR, message, code);
    };
  }

  get open(): boolean {
    return this.#open;
  }

  /** Rejects with a NexusError (`disconnected` if the transport goes first), or with another program's RemoteError. */
  async request(method: string, params: unknown): Promise<unknown> {
    try {
      if (this.#open) return (await this.#client.request(method, params)) as unknown;
    } catch (error) {
      if (!(error instanceof JSONRPCErrorException)) throw error;
      if (error.code === NEXUS_ERROR) throw new NexusError(error.data as ErrorCode, error.message);
      if (this.#open || error.code !== 0) throw error;
    }
    throw new NexusError('disconnected', 'The connection closed before the answer came.');
  }

  notify(method: string, params: unknown): void {
    if (this.#open) this.#client.notify(method, params);
  }

  handle(method: string, handler: Handler): void {
    this.#handlers.set(method, handler);
    this.#server.addMethod(method, handler);
  }

  receive(frame: unknown): void {
    if (!this.#open || typeof frame !== 'object' || frame === null) return;
    if (isJSONRPCResponse(frame)) this.#client.receive(frame);
    else if (!isJSONRPCRequest(frame)) return;
    else if (frame.id === undefined) this.#notice(frame.method, frame.params).catch(this.onFault);
    else void this.#server.receive(frame, frame.id).then((response) => response && this.#open && this.send(response));
  }

  /** Tells the peer that its transport is gone. */
  end(fault?: Error): void {
    this.#open = false;
    this.#client.rejectAllPendingRequests('closed');
    this.#ended.resolve(fault);
  }

  async #notice(method: string, params: unknown): Promise<void> {
    await this.#handlers.get(method)?.(params);
  }
}

/** A peer that speaks one frame to a line, over a socket or a pair of pipes. */
export function linePeer(input: Readable, output: Writable, onFault?: (fault: unknown) => void): Peer {
  const peer = new Peer((frame) => void output.write(toFrame(frame)), onFault);
  // A write fails only once the other end has gone, which the input tells.
  output.on('error', () => {});
  readFrames(input, (frame) => peer.receive(frame)).then(
    () => peer.end(),
    (fault: Error) => {
      input.destroy();
      peer.end(fault);
    },
  );
  return peer;
}
