import { once } from 'node:events';
import type { Socket } from 'node:net';
import { WebSocket } from 'ws';
import * as z from 'zod';
import { currentBuild } from '../../install/build.js';
import { parseJson } from '../../system/json.js';
import { readFrames, toFrame } from '../../transport/framing.js';
import { Peer } from '../../transport/rpc.js';
import type { PipedChild } from '../bridge.js';

const call = z.object({
  method: z.string(),
  params: z.unknown().optional(),
  id: z.union([z.string(), z.number()]).optional(),
});

/** A notification or, with an id, a request from the server. */
export type ServerCall = z.infer<typeof call>;

/** A client of `codex app-server`, whose JSON-RPC leaves out the `jsonrpc` field. */
export class AppServer extends Peer {
  /**
   * Gets every call of the server. They bypass `Peer`, which would refuse a request that it does not know:
   * the first answer counts, and that must be left to the TUI.
   */
  onCall: (call: ServerCall) => void = () => {};

  constructor(private readonly write: (frame: unknown) => void) {
    super(write);
  }

  override receive(frame: unknown): void {
    const { data } = call.safeParse(frame);
    if (data) this.onCall(data);
    else if (typeof frame === 'object') super.receive({ ...frame, jsonrpc: '2.0' });
  }

  respond(id: ServerCall['id'], result: unknown): void {
    this.write({ id, result });
  }

  async initialize(): Promise<void> {
    await this.request('initialize', {
      clientInfo: { name: 'nexus', version: currentBuild().version },
      // A thread's permissions can be followed and set only through the experimental part.
      capabilities: { experimentalApi: true },
    });
    this.notify('initialized', undefined);
  }
}

export async function overSocket(socket: Socket): Promise<AppServer> {
  const link = new WebSocket('ws://localhost/', {
    createConnection: () => socket,
    perMessageDeflate: false,
    // Whoever awaits a reply then runs before the events that follow it.
    allowSynchronousEvents: false,
  });
  const server = new AppServer((frame) => link.send(JSON.stringify(frame)));
  link.on('message', (data: Buffer) => server.receive(parseJson(data.toString())));
  link.on('error', (fault) => server.end(fault));
  link.on('close', () => server.end());
  await once(link, 'open');
  return server;
}

export function overPipes({ stdin, stdout }: PipedChild): AppServer {
  const server = new AppServer((frame) => void stdin.write(toFrame(frame)));
  stdin.on('error', () => {});
  readFrames(stdout, (frame) => server.receive(frame)).then(
    () => server.end(),
    (fault: Error) => server.end(fault),
  );
  return server;
}
