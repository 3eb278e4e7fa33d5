import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { createServer, type AddressInfo } from 'node:net';
import split from 'split2';
import { deferred } from '../../system/deferred.js';
import { parseJson } from '../../system/json.js';
import type { Environment } from '../../system/programs.js';

const HOST = '127.0.0.1';
const USER = 'nexus';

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
    const flowing = deferred();
    stream.on('error', () => {}).on('close', () => flowing.reject(new Error('its event stream closed')));
    stream.pipe(split()).on('data', (line: string) => {
      if (!line.startsWith('data:')) return;
      flowing.resolve();
      onEvent(parseJson(line.slice('data:'.length)));
    });
    await flowing.promise;
    return stream;
  }

  async post(path: string, body: object): Promise<void> {
    (await this.#send('POST', path, body)).resume();
  }

  async #send(method: string, path: string, body?: object): Promise<IncomingMessage> {
    const answered = deferred<IncomingMessage>();
    const url = `http://${HOST}:${this.port}${path}?directory=${encodeURIComponent(this.directory)}`;
    const headers = { 'content-type': 'application/json' };
    request(url, { method, headers, auth: `${USER}:${this.#password}`, agent: false }, answered.resolve)
      .on('error', answered.reject)
      .end(JSON.stringify(body));
    const response = await answered.promise;
    if (response.statusCode === 200) return response;
    response.destroy();
    throw new Error(`OpenCode answered ${method} ${path} with status ${response.statusCode}`);
  }
}
