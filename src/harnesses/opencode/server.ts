import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { createServer, type AddressInfo } from 'node:net';
import { stringify } from 'node:querystring';
import { text } from 'node:stream/consumers';
import type { JsonObject } from '../../protocol/agent.js';
import { codeOf, NexusError } from '../../protocol/errors.js';
import { parseJson } from '../../system/json.js';
import type { Environment } from '../../system/programs.js';
import { ROUTES, type Method, type Reply } from './api.js';
import { readEvents, sendJson } from './http.js';

const HOST = '127.0.0.1';
const USER = 'nexus';
const GONE = ['ECONNREFUSED', 'ECONNRESET', 'EPIPE'];

/** The HTTP server that `opencode acp` always opens. Without a password, any local user could drive the agent. */
export class Server {
  readonly #password = randomBytes(24).toString('base64url');

  private constructor(
    private readonly port: number,
    private readonly directory: string,
  ) {}

  /** OpenCode does not tell which port it took, so one is picked for it. */
  static async plan(directory: string): Promise<Server> {
    const probe = createServer().listen(0, HOST);
    await once(probe, 'listening');
    const { port } = probe.address() as AddressInfo;
    await once(probe.close(), 'close');
    return new Server(port, directory);
  }

  get args(): string[] {
    return ['--hostname', HOST, '--port', String(this.port)];
  }

  get env(): Environment {
    return { OPENCODE_SERVER_USERNAME: USER, OPENCODE_SERVER_PASSWORD: this.#password };
  }

  /** Resolves once events flow. The stream closes when OpenCode ends it. */
  async subscribe(onEvent: (event: unknown) => void): Promise<IncomingMessage> {
    const stream = await this.#send('GET', '/global/event');
    if (stream.statusCode !== 200) throw new Error(`its event stream has status ${stream.destroy().statusCode}`);
    await readEvents(stream, onEvent, 'its event stream closed');
    return stream;
  }

  /** The fields of the input that the route does not name are the body, or else the query. */
  async call(name: Method, input: JsonObject): Promise<Reply> {
    const [method = '', route = ''] = ROUTES[name].split(' ');
    const path = route.replace(/\{(\w+)\}/g, (_, key: string) => encodeURIComponent(String(input[key])));
    const rest = Object.fromEntries(Object.entries(input).filter(([key]) => !route.includes(`{${key}}`)));
    try {
      const response = await this.#send(method, path, rest);
      const { statusCode: status = 0 } = response;
      const data = parseJson(await text(response));
      const cursor = response.headers['x-next-cursor']?.toString();
      return status < 300 ? { status, data, cursor } : { status, error: data ?? `${name} got status ${status}` };
    } catch (error) {
      // Its exit follows, and explains it.
      if (GONE.includes(codeOf(error) ?? '')) throw new NexusError('disconnected', 'OpenCode closed its server.');
      throw error;
    }
  }

  #send(method: string, path: string, input: object = {}): Promise<IncomingMessage> {
    const body = method === 'POST' ? input : undefined;
    const query = stringify({ ...(!body && input), directory: this.directory });
    return sendJson(method, `http://${HOST}:${this.port}${path}?${query}`, `${USER}:${this.#password}`, body);
  }
}
