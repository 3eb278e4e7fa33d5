import type { IncomingMessage } from 'node:http';
import * as z from 'zod';
import type { Answer } from '../../protocol/request.js';
import { deferred, within } from '../../system/deferred.js';
import { startAcp } from '../acp/bridge.js';
import type { AcpSession } from '../acp/profile.js';
import type { Bridge, BridgeContext, BridgeEvent, Command, PipedChild, Prompt, TurnEnd } from '../bridge.js';
import { Api } from './api.js';
import { readFlags } from './argv.js';
import { agentConfig } from './config.js';
import { Driver } from './driver.js';
import { prepareConversation } from './prepare.js';
import { lostRace } from './races.js';
import { Server } from './server.js';

/** An exit closes the event stream too, and is the better explanation. */
const EXIT_MS = 10_000;
/** How far the event stream may lag behind ACP. */
const STREAM_LAG_MS = 5000;

/** What is passed on of ACP's events. */
const OF_THE_SESSION: BridgeEvent['type'][] = ['resume_failed', 'notice', 'fault'];

const frame = z.object({ payload: z.unknown() });

export async function startHeadless(context: BridgeContext): Promise<Bridge> {
  const bridge = new HeadlessBridge(await prepareConversation(context), await Server.plan(context.cwd));
  await bridge.start();
  return bridge;
}

/**
 * ACP opens the session and runs the initial prompt. But OpenCode's ACP echoes no prompt, hides limits and the turns
 * that it starts itself, and hangs on a subagent's approval. So mail and approvals go through its server, whose
 * event stream is read as the headed bridge reads the plugin.
 */
class HeadlessBridge implements Bridge {
  readonly #api = new Api((method, input) => this.server.call(method, input));
  readonly #driver: Driver;
  readonly #initialPromptEnded = deferred<TurnEnd>();
  #runs = 0;
  #stream?: IncomingMessage;
  #lost?: NodeJS.Timeout;

  constructor(
    private readonly context: BridgeContext,
    private server: Server,
  ) {
    const emit = (event: BridgeEvent): void => context.emit(event);
    this.#driver = new Driver({ api: this.#api, flags: readFlags(context.argv), emit, offersGrants: true });
  }

  async start(): Promise<void> {
    const { context, server } = this;
    this.#runs++;
    const args = ['acp', ...server.args, ...readFlags(context.argv).acpArgv];
    // OpenCode leaves this tool out under ACP, unless it is asked for.
    const questions = { OPENCODE_ENABLE_QUESTION_TOOL: context.env.OPENCODE_ENABLE_QUESTION_TOOL ?? 'true' };
    await startAcp(
      { ...context, emit: (event) => this.#onAcpEvent(event), runPiped: (command) => this.#run(command) },
      {
        command: { program: context.program, args, env: { ...agentConfig(context), ...server.env, ...questions } },
        bringsMcp: true,
        past: ({ id }) => this.#api.past(id),
        configure: (session) => this.#configure(session),
        translate: () => [],
      },
    );
  }

  deliver(prompt: Prompt): Promise<void> {
    return this.#driver.deliver(prompt);
  }

  interrupt(): Promise<void> {
    return this.#driver.interrupt();
  }

  answer(key: string, answer: Answer): Promise<void> {
    return this.#driver.answer(key, answer);
  }

  staysAwakeFor(): string | undefined {
    return this.#driver.staysAwakeFor();
  }

  close(): void {
    clearTimeout(this.#lost);
    this.#driver.close();
    this.#stream?.removeAllListeners('close').destroy();
  }

  /** The host would take an earlier copy of OpenCode, which has ended, for the harness. */
  async #run(command: Command): Promise<PipedChild> {
    const child = await this.context.runPiped(command);
    this.context.emit({ type: 'pid', pid: child.pid });
    return child;
  }

  async #configure(session: AcpSession): Promise<void> {
    const { model, agent } = readFlags(this.context.argv);
    this.#driver.follow(session.id);
    this.#stream = await this.server.subscribe((raw) => this.#driver.onEvent(frame.safeParse(raw).data?.payload));
    this.#stream.on('close', () => {
      const reason = 'It closed its event stream.';
      this.#lost = setTimeout(() => this.#end({ type: 'broken', reason }), EXIT_MS);
    });
    if (this.context.initialPrompt !== null) await this.#driver.readAgents();
    if (agent) await session.request('session/set_config_option', { configId: 'mode', value: agent });
    if (model) await session.request('session/set_config_option', { configId: 'model', value: model });
    this.#driver.tellModel();
  }

  #onAcpEvent(event: BridgeEvent): void {
    if (event.type === 'turn_end') this.#initialPromptEnded.resolve(event);
    else if (event.type === 'ready') void this.#becomeReady();
    else if (event.type === 'exited' && !this.#stream && lostRace(event.exit, this.#runs)) void this.#startAgain(event);
    else if (event.type === 'exited' || event.type === 'broken') this.#end(event);
    else if (OF_THE_SESSION.includes(event.type)) this.context.emit(event);
  }

  async #becomeReady(): Promise<void> {
    const text = this.context.initialPrompt;
    const { firstTurn } = this.#driver;
    const refusal = text !== null && (await Promise.race([firstTurn, this.#initialPromptEnded.promise]));
    // A prompt that OpenCode refuses starts no turn, so only ACP tells of it.
    if (
      refusal &&
      !(await within(
        STREAM_LAG_MS,
        firstTurn.then(() => true),
      ))
    ) {
      this.context.emit({ type: 'input', text });
      this.context.emit({ type: 'turn_end', ...refusal });
    }
    this.context.emit({ type: 'ready' });
  }

  async #startAgain(exited: BridgeEvent): Promise<void> {
    try {
      this.server = await Server.plan(this.context.cwd);
      await this.start();
    } catch (error) {
      this.context.emit({ type: 'fault', during: 'Starting it again', error });
      this.context.emit(exited);
    }
  }

  #end(event: BridgeEvent): void {
    this.#driver.lose();
    this.context.emit(event);
  }
}
