import { once } from 'node:events';
import type { Socket } from 'node:net';
import { WebSocket } from 'ws';
import * as z from 'zod';
import { currentBuild } from '../../install/build.js';
import { parseJson } from '../../system/json.js';
import { Peer } from '../../transport/rpc.js';

const call = z.object({
  method: z.string(),
  params: z.unknown().optional(),
  id: z.union([z.string(), z.number()]).optional(),
});
const greeting = z.object({ codexHome: z.string() });
const features = z.object({
  data: z.array(z.object({ name: z.string(), enabled: z.boolean(), defaultEnabled: z.boolean() })),
});

/** A notification or, with an id, a request from the server. */
export type ServerCall = z.infer<typeof call>;

/** A client of `codex app-server`, whose JSON-RPC leaves out the `jsonrpc` field. */
export class AppServer extends Peer {
  /** Whether a steer cuts the model's response short, or would if the user had not turned that off. */
  cutsForSteers = true;
  /** Whether a subagent's report starts a turn of an idle agent. */
  wakesForReports = false;
  /** Where it keeps its threads, if it says. */
  home?: string;
  readonly #listeners: ((call: ServerCall) => void)[] = [];

  constructor(
    private readonly write: (frame: unknown) => void,
    private readonly report: (fault: unknown) => void,
  ) {
    super(write);
  }

  /**
   * Hears every call of the server. They bypass `Peer`, which would refuse a request that it does not know:
   * the first answer counts, and that must be left to the other client.
   */
  listen(listener: (call: ServerCall) => void): void {
    this.#listeners.push(listener);
  }

  override receive(frame: unknown): void {
    const { data } = call.safeParse(frame);
    if (!data && typeof frame === 'object') super.receive({ ...frame, jsonrpc: '2.0' });
    try {
      if (data) for (const listener of this.#listeners) listener(data);
    } catch (fault) {
      this.report(fault);
    }
  }

  /** For a request that may be refused, by an older server or for a thread that has moved on. */
  tryRequest(method: string, params: unknown): Promise<unknown> {
    return this.request(method, params).catch(() => undefined);
  }

  respond(id: ServerCall['id'], result: unknown): void {
    this.write({ id, result });
  }

  async initialize(): Promise<void> {
    const greeted = await this.request('initialize', {
      clientInfo: { name: 'nexus', version: currentBuild().version },
      // A thread's permissions can be followed and set only through the experimental part.
      capabilities: { experimentalApi: true },
    });
    this.home = greeting.safeParse(greeted).data?.codexHome;
    this.notify('initialized', undefined);
    const known = features.safeParse(await this.tryRequest('experimentalFeature/list', { limit: 1000 })).data?.data;
    this.cutsForSteers = known?.find(({ name }) => name === 'instant_interrupt')?.defaultEnabled ?? !known;
    this.wakesForReports = known?.some(({ name, enabled }) => name === 'wake_on_agent_messages' && enabled) ?? false;
  }
}

export async function overSocket(socket: Socket, onFault: (fault: unknown) => void): Promise<AppServer> {
  const link = new WebSocket('ws://localhost/', {
    createConnection: () => socket,
    perMessageDeflate: false,
    // Whoever awaits a reply then runs before the events that follow it.
    allowSynchronousEvents: false,
  });
  const server = new AppServer((frame) => link.send(JSON.stringify(frame, wellFormed)), onFault);
  link.on('message', (data: Buffer) => server.receive(parseJson(data.toString())));
  link.on('error', (fault) => server.end(fault));
  link.on('close', () => server.end());
  await once(link, 'open');
  return server;
}

/** The server drops a frame with half a surrogate pair in it, and does not answer. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? value.toWellFormed() : value;
}
