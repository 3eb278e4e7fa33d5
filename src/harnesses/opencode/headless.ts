import type { IncomingMessage } from 'node:http';
import * as z from 'zod';
import { deferred, within } from '../../system/deferred.js';
import { startAcp } from '../acp/bridge.js';
import type { AcpSession } from '../acp/profile.js';
import type { Bridge, BridgeContext, BridgeEvent, Prompt, TurnEnd } from '../bridge.js';
import { readFlags } from './argv.js';
import { agentConfig } from './config.js';
import { readEvent, type VendorEvent } from './events.js';
import { isWaitingToRetry } from './limits.js';
import { lostRace } from './races.js';
import { Server } from './server.js';
import { requestEvents } from './tools.js';
import { Translator } from './translate.js';

/** How far the event stream may lag behind ACP. */
const STREAM_LAG_MS = 10_000;

const frame = z.object({ payload: z.unknown() });

export async function startHeadless(context: BridgeContext): Promise<Bridge> {
  const bridge = new HeadlessBridge(context);
  await bridge.start();
  return bridge;
}

/**
 * ACP opens the session, prompts, cancels and asks for the agent's own approvals. But OpenCode's ACP echoes no
 * prompt, hides limits, counts only a turn's last step and hangs on a subagent's approval. So what happens in
 * a turn is read from its server's event stream, as the headed bridge reads it from the plugin.
 */
class HeadlessBridge implements Bridge {
  readonly #translator = new Translator(Date.now());
  readonly #subagentApprovals = new Set<string>();
  /** How the event stream says that the running turn ended. */
  #ended = deferred<TurnEnd>();
  #unconfirmed: string[] = [];
  #runs = 0;
  #acp?: Bridge;
  #server?: Server;
  #stream?: IncomingMessage;
  #lost?: NodeJS.Timeout;

  constructor(private readonly context: BridgeContext) {}

  async start(): Promise<void> {
    const { context } = this;
    this.#runs++;
    const server = (this.#server = await Server.plan(context.cwd));
    const args = ['acp', ...server.args, ...readFlags(context.argv).acpArgv];
    this.#acp = await startAcp(
      { ...context, emit: (event) => this.#onAcpEvent(event) },
      {
        command: { program: context.program, args, env: { ...agentConfig(context), ...server.env } },
        bringsMcp: true,
        configure: (session) => this.#configure(session, server),
        translate: () => [],
        judge: async (end) => (await within(STREAM_LAG_MS, this.#ended.promise)) ?? end,
      },
    );
  }

  async deliver(prompt: Prompt): Promise<void> {
    this.#unconfirmed = prompt.ids;
    await this.#acp?.deliver(prompt);
  }

  async interrupt(): Promise<void> {
    await this.#acp?.interrupt();
  }

  async answer(key: string, allow: boolean): Promise<void> {
    if (!this.#subagentApprovals.has(key)) return this.#acp?.answer(key, allow);
    await this.#server?.post(`/permission/${encodeURIComponent(key)}/reply`, { reply: allow ? 'once' : 'reject' });
  }

  close(): void {
    clearTimeout(this.#lost);
    this.#stream?.removeAllListeners('close').destroy();
  }

  async #configure(session: AcpSession, server: Server): Promise<void> {
    const { model, agent } = readFlags(this.context.argv);
    this.#translator.follow(session.id);
    this.#stream = await server.subscribe((raw) => this.#onServerEvent(raw));
    this.#stream.on('close', () => {
      // An exit closes it too, and is the better explanation.
      const reason = 'It closed its event stream.';
      this.#lost = setTimeout(() => this.context.emit({ type: 'broken', reason }), STREAM_LAG_MS);
    });
    if (agent) await session.request('session/set_config_option', { configId: 'mode', value: agent });
    if (model) await session.request('session/set_config_option', { configId: 'model', value: model });
  }

  #onAcpEvent(event: BridgeEvent): void {
    if (event.type === 'turn_start') this.#ended = deferred();
    if (event.type === 'confirmed') this.#confirm();
    else if (event.type === 'exited' && !this.#stream && lostRace(event.exit, this.#runs)) {
      this.start().catch((error: unknown) => {
        this.context.emit({ type: 'fault', during: 'Starting it again', error });
        this.context.emit(event);
      });
    } else this.context.emit(event);
  }

  #onServerEvent(raw: unknown): void {
    const event = readEvent(frame.safeParse(raw).data?.payload);
    if (!event) return;
    const isSubagent = event.properties.sessionID !== this.#translator.conversation;
    for (const made of isSubagent ? requestEvents(event) : this.#translator.translate(event, Date.now())) {
      if (made.type === 'approval') this.#subagentApprovals.add(made.key);
      if (made.type === 'approval_closed') this.#subagentApprovals.delete(made.key);

      if (made.type === 'confirmed') this.#confirm();
      else if (made.type === 'turn_end') this.#onTurnEnd(made, event);
      else if (made.type !== 'turn_start' && made.type !== 'input') this.context.emit(made);
    }
  }

  #onTurnEnd(end: TurnEnd, cause: VendorEvent): void {
    this.#ended.resolve(end);
    // OpenCode would sit out the limit in silence, and then act on mail that has failed.
    if (isWaitingToRetry(cause)) void this.interrupt();
  }

  /** Either channel may be the first to tell. */
  #confirm(): void {
    const ids = this.#unconfirmed;
    this.#unconfirmed = [];
    if (ids.length > 0) this.context.emit({ type: 'confirmed', ids });
  }
}
