import type { Readable, Writable } from 'node:stream';
import {
  createJSONRPCErrorResponse,
  isJSONRPCRequest,
  isJSONRPCResponse,
  JSONRPCClient,
  JSONRPCErrorException,
  JSONRPCServer,
} from 'json-rpc-2.0';
import { NexusError, toNexusError, type ErrorCode } from '../protocol/errors.js';
import { deferred } from '../system/deferred.js';
import { readFrames, toFrame } from './framing.js';

export { JSONRPCErrorException as RemoteError };

/** The JSON-RPC code under which a NexusError travels, with its own code as the data. */
const NEXUS_ERROR = 7000;

/** One end of a JSON-RPC conversation, over any transport. Handlers start in the order that frames arrive. */
export class Peer {
  readonly #ended = deferred<Error | undefined>();
  /** Resolves once the transport is gone, with the fault that ended it if there was one. */
  readonly closed = this.#ended.promise;
  readonly #server = new JSONRPCServer({ errorListener: () => {} });
  readonly #client: JSONRPCClient;
  #open = true;

  constructor(private readonly send: (frame: unknown) => void) {
    this.#client = new JSONRPCClient(send);
    this.#server.mapErrorToJSONRPCErrorResponse = (id, error) => {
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

  handle(method: string, handler: (params: unknown) => unknown): void {
    this.#server.addMethod(method, handler);
  }

  receive(frame: unknown): void {
    if (!this.#open || typeof frame !== 'object' || frame === null) return;
    if (isJSONRPCResponse(frame)) this.#client.receive(frame);
    else if (isJSONRPCRequest(frame)) {
      void this.#server.receive(frame).then((response) => response && this.#open && this.send(response));
    }
  }

  /** Tells the peer that its transport is gone. */
  end(fault?: Error): void {
    this.#open = false;
    this.#client.rejectAllPendingRequests('closed');
    this.#ended.resolve(fault);
  }
}

/** A peer that speaks one frame to a line, over a socket or a pair of pipes. */
export function linePeer(input: Readable, output: Writable): Peer {
  const peer = new Peer((frame) => void output.write(toFrame(frame)));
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
