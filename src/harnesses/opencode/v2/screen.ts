import type { Server } from 'node:net';
import * as z from 'zod';
import { deferred, within } from '../../../system/deferred.js';
import type { Peer } from '../../../transport/rpc.js';
import { listen } from '../../../transport/sockets.js';
import type { BridgeContext, Child } from '../../bridge.js';
import { harnessPeer } from '../../shared/peer.js';
import type { Api } from './api.js';
import type { Model } from './argv.js';
import { tuiConfig } from './config.js';
import { model } from './events.js';

const FIRST_LOAD_MS = 60_000;
/** The TUI loads its plugins again when their list changes, and unloads them before it quits. */
const RELOAD_MS = 5000;
const ANSWER_MS = 20_000;
const NO_PLUGIN =
  'The "nexus" plugin is not running in its TUI, so Nexus cannot tell which conversation is on screen. ' +
  'Turn it on with /plugins, and check that no "plugins" or "policies" setting leaves it out.';

const shown = z.object({ id: z.string().nullable() });

/** The TUI, and the host's end of the link to runtime/v2/tui.mts. */
export class Screen {
  /** The model that the person's next prompt would go to. */
  model?: Model;
  readonly #opened = deferred();
  /** Settles once the TUI shows the conversation that it was started with. */
  readonly opened = this.#opened.promise;
  #plugin?: Peer;
  #server?: Server;
  #missing?: NodeJS.Timeout;

  /** `onShown` gets the conversation on screen, or null for the home screen. */
  constructor(
    private readonly context: BridgeContext,
    private readonly onShown: (id: string | null) => void,
  ) {}

  async start({ url, password }: Api, conversation: string | null, argv: string[]): Promise<Child> {
    const { context } = this;
    const socket = context.socketPath('screen');
    this.#server = await listen(socket, (connection) => this.#attach(harnessPeer(context, connection, connection)));
    this.#expectPlugin(FIRST_LOAD_MS);
    return context.runInTerminal({
      program: context.program,
      args: ['--server', url, ...(conversation ? ['--session', conversation] : []), ...argv],
      env: { ...tuiConfig(context.env), OPENCODE_PASSWORD: password, NEXUS_OPENCODE_SCREEN: socket },
    });
  }

  /** Whether the TUI is at an empty prompt, with nothing open over it and no draft in another conversation. */
  async isBlank(): Promise<boolean> {
    return this.#plugin?.open === true && (await within(ANSWER_MS, this.#plugin.request('isBlank', {}))) === true;
  }

  show(sessionID: string): void {
    this.#plugin?.notify('show', { sessionID });
  }

  close(): void {
    this.#plugin = undefined;
    clearTimeout(this.#missing);
    this.#server?.close();
  }

  #attach(plugin: Peer): void {
    this.#plugin = plugin;
    clearTimeout(this.#missing);
    this.context.emit({ type: 'blocked', by: 'plugin', cause: null });
    plugin.handle('selected', (params) => (this.model = model.parse(params)));
    plugin.handle('shown', (params) => {
      this.onShown(shown.parse(params).id);
      this.#opened.resolve();
    });
    void plugin.closed.then(() => this.#plugin === plugin && this.#expectPlugin(RELOAD_MS));
  }

  #expectPlugin(ms: number): void {
    this.#missing = setTimeout(() => this.context.emit({ type: 'blocked', by: 'plugin', cause: NO_PLUGIN }), ms);
  }
}
