import { spawn } from 'node:child_process';
import { watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type * as Api from '../src/client/index.js';
import { linesForward } from '../src/store/lines.js';
import { installStandIn, type Seen } from '../test/support/stand-in/install.js';
import { NEXUS_BIN, REPOSITORY, World } from '../test/support/world.js';
import { timeCommand } from './measure.js';

/** Nexus or the peer, with its daemon running in a world of its own. Both run the same stand-in ACP agent. */
export class Tool {
  readonly world = new World();
  readonly log: Seen[] = [];
  daemonPid = 0;
  /** When each mark reached an agent. */
  readonly #arrivals = new Map<string, number>();
  readonly #logFile = this.world.write('home/stand-in.jsonl', '');
  readonly #watcher = watch(this.#logFile, () => this.#onLog?.());
  readonly #clients: Client[] = [];
  #onLog?: () => void;
  #offset = 0;
  #marks = 0;

  /** `command` is how npm installs it; `binary` is a quicker way in, if it has one. */
  constructor(
    readonly name: string,
    readonly command: string[],
    readonly binary?: string[],
  ) {
    // The peer keeps its database there, whatever NEXUS_HOME says.
    this.world.env.NEXUS_HOME = join(this.world.home, '.nexus');
    installStandIn(this.world);
  }

  async start() {
    const [program, ...args] = this.binary ?? [];
    if (program)
      this.daemonPid = spawn(program, [...args, 'daemon', 'run'], { env: this.world.env, stdio: 'ignore' }).pid!;
    for (let tries = 0; !(await this.time(['members']).catch(() => 0)); tries++) {
      if (tries === 100) throw new Error(`The daemon of ${this.name} did not start.`);
      await delay(100);
    }
    this.daemonPid ||= (await this.world.json<{ pid: number }>('daemon', 'status')).pid;
    return this;
  }

  time(args: string[], command = this.command) {
    return timeCommand(this.world, [...command, ...args]);
  }

  /** Launches a stand-in, and returns what it logged when its session opened. */
  async launch(name: string, flags: string[] = []) {
    const from = this.#read().length;
    await this.time(['launch', '--name', name, '--headless', '--detach', ...flags, 'stand-in'], this.binary);
    return this.#until(() => this.log.slice(from).find(({ event }) => event === 'conversation'));
  }

  /** Launches an agent and starts the MCP server that it was given, as it would. Returns that server's dm tool. */
  async sender(name: string, more: Record<string, string> = {}) {
    const { command, args, env } = (await this.launch(name)).mcpServers![0]!;
    const client = new Client({ name: 'bench', version: '1' });
    const variables = { ...this.world.env, ...Object.fromEntries(env.map((each) => [each.name, each.value])) };
    await client.connect(new StdioClientTransport({ command, args, env: { ...variables, ...more }, stderr: 'ignore' }));
    this.#clients.push(client);
    return async (to: string, message: string) => {
      const result = await client.callTool({ name: 'dm', arguments: { to, message } });
      if (result.isError) throw new Error(JSON.stringify(result));
    };
  }

  /** A body that `arrival` can find again. */
  mark() {
    return `mark-${++this.#marks}`;
  }

  /** When an agent was prompted with the mark. */
  arrival(mark: string) {
    return this.#until(() => this.#arrivals.get(mark));
  }

  async api() {
    const { Nexus } = (await import(pathToFileURL(join(REPOSITORY, 'dist/client.js')).href)) as typeof Api;
    return new Nexus({ env: this.world.env });
  }

  async close() {
    this.#watcher.close();
    await Promise.all(this.#clients.map((client) => client.close()));
    await this.world.close();
  }

  async #until<T>(found: () => T | undefined) {
    while (this.#read() && found() === undefined) await new Promise<void>((resolve) => (this.#onLog = resolve));
    this.#onLog = undefined;
    return found()!;
  }

  #read() {
    for (const { text, end } of linesForward(this.#logFile, this.#offset)) {
      const entry = JSON.parse(text) as Seen;
      for (const mark of entry.text?.match(/mark-\d+/g) ?? []) this.#arrivals.set(mark, entry.at);
      this.log.push(entry);
      this.#offset = end;
    }
    return this.log;
  }
}

export const startNexus = () => new Tool('nexus', [process.execPath, NEXUS_BIN]).start();

/** `folder` is where the peer was installed with `npm install --prefix`. */
export function startPeer(folder: string) {
  const root = join(folder, 'node_modules/@egregore/nexus-cli');
  return new Tool(
    'peer',
    [process.execPath, join(root, 'bin/nexus.mjs')],
    [join(root, `native/linux-${process.arch}-gnu/nexus`)],
  ).start();
}
