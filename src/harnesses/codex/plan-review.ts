import * as z from 'zod';
import type { JsonObject } from '../../protocol/agent.js';
import type { Answer } from '../../protocol/request.js';
import { deferred, within, type Deferred } from '../../system/deferred.js';
import type { BridgeEvent } from '../bridge.js';
import { maybe, text } from '../shared/lenient.js';
import { PLAN_TITLE } from '../shared/requests.js';
import type { AppServer, ServerCall } from './app-server.js';
import { ANSWER_PREFIX } from './items.js';

/** What the TUI sends for its own "Yes". */
const GO_AHEAD = 'Implement the plan.';
const TURN_START_MS = 5000;

const settings = z.object({
  model: text,
  effort: text,
  collaborationMode: maybe(z.object({ mode: z.string() })),
});
const news = z.object({
  item: maybe(z.object({ type: z.string(), id: z.string(), text })),
  turn: maybe(z.object({ status: z.string() })),
  threadSettings: maybe(settings),
});
const configured = z.object({ config: z.object({ model_reasoning_effort: text }) });

/**
 * In Plan mode a turn ends with its plan, and the server asks nothing: each client offers to go on.
 * So this request outlives its turn, and lasts until the conversation moves on.
 */
export class PlanReview {
  #plan?: { key: string; text: string; isOpen?: boolean };
  /** The approved plan's turn has started. */
  #started?: Deferred<void>;
  #model?: string;
  /** As it was outside Plan mode, which has a reasoning effort of its own. */
  #usual?: { effort?: string };

  /** `resumed` is the server's account of the thread. */
  constructor(
    private readonly server: Pick<AppServer, 'request' | 'tryRequest'>,
    private readonly threadId: string,
    resumed: JsonObject,
    private readonly emit: (event: BridgeEvent) => void,
  ) {
    this.#note(settings.parse({ ...resumed, effort: resumed.reasoningEffort }));
  }

  see({ method, params }: ServerCall): void {
    if (method === 'turn/started') this.#started?.resolve();
    if (method === 'turn/started' || method === 'thread/reverted') return this.close();
    if (!/^(item\/completed|turn\/completed|thread\/settings\/updated)$/.test(method)) return;
    const { item, turn, threadSettings } = news.safeParse(params).data ?? {};
    if (threadSettings) this.#note(threadSettings);
    else if (item?.type === 'plan' && item.text) this.#plan = { key: `plan-${item.id}`, text: item.text.trim() };
    else if (item?.type === 'userMessage' || (turn && turn.status !== 'completed')) this.close();
    else if (turn && this.#plan) {
      this.#plan.isOpen = true;
      this.repeat();
    }
  }

  has(key: string): boolean {
    return this.#plan?.key === key;
  }

  repeat(): void {
    if (!this.#plan?.isOpen) return;
    const { key, text } = this.#plan;
    this.emit({ type: 'approval', key, asked: { kind: 'plan', title: PLAN_TITLE, text } });
  }

  /** A denial leaves the thread in Plan mode. Neither answer touches its sandbox or its approval policy. */
  async answer({ allow }: Answer): Promise<void> {
    if (!allow) return this.close();
    const key = this.#plan?.key;
    const effort = this.#usual ? this.#usual.effort : await this.#configuredEffort();
    const started = (this.#started = deferred());
    try {
      await this.server.request('turn/start', {
        threadId: this.threadId,
        input: [{ type: 'text', text: GO_AHEAD }],
        clientUserMessageId: `${ANSWER_PREFIX}${key}`,
        collaborationMode: { mode: 'default', settings: { model: this.#model, reasoning_effort: effort } },
      });
      // Until then the agent would look idle, as if its work were done.
      await within(TURN_START_MS, started.promise);
    } finally {
      this.#started = undefined;
    }
  }

  close(): void {
    if (this.#plan?.isOpen) this.emit({ type: 'approval_closed', key: this.#plan.key });
    this.#plan = undefined;
  }

  #note({ model, effort, collaborationMode }: z.infer<typeof settings>): void {
    this.#model = model;
    if (collaborationMode?.mode === 'plan') return;
    this.#usual = { effort };
    if (!this.#started) this.close();
  }

  async #configuredEffort(): Promise<string | undefined> {
    return configured.safeParse(await this.server.tryRequest('config/read', {})).data?.config.model_reasoning_effort;
  }
}
