import * as z from 'zod';
import { waitsFor } from '../../../text/words.js';
import type { AcpSession } from '../../acp/profile.js';
import type { BridgeEvent, TurnEnd } from '../../bridge.js';
import { amount, listOf, maybe, text } from '../../shared/lenient.js';
import { causeOf } from '../failures.js';
import { missingTools } from '../mcp-server.js';

/** What the adapter is asked to pass on of Claude's own messages. */
export const RAW_MESSAGES = [
  ...['init', 'session_state_changed', 'background_tasks_changed'].map((subtype) => ({ type: 'system', subtype })),
  { type: 'assistant' },
  { type: 'result' },
];
const SUBAGENT_TASKS = ['local_agent', 'local_workflow'];

const tokens = z.object({
  inputTokens: amount,
  outputTokens: amount,
  cacheReadInputTokens: amount,
  cacheCreationInputTokens: amount,
});
const result = z.object({
  type: z.literal('result'),
  is_error: z.boolean().catch(false),
  result: text,
  /** By model, for the whole process, subagents included. */
  modelUsage: maybe(z.record(z.string(), tokens)),
});
const notification = z.object({
  message: z.union([
    result,
    z.object({ type: z.literal('assistant'), error: z.string() }),
    z.object({ type: z.literal('system'), subtype: z.literal('init'), tools: z.array(z.string()) }),
    z.object({ type: z.literal('system'), subtype: z.literal('session_state_changed'), state: z.literal('idle') }),
    z.object({
      type: z.literal('system'),
      subtype: z.literal('background_tasks_changed'),
      tasks: listOf(z.object({ task_type: z.string() })),
    }),
  ]),
});

/**
 * Follows what ACP leaves out: the turns that Claude starts by itself, its subagents and their tokens.
 * Claude works in cycles from `init` to `result`, and is idle only when its subagents are done too.
 */
export class Cycles {
  /** Updates that come while no turn is open belong to a new one. */
  isOpen = false;
  #subagents = 0;
  #errorKind: string | undefined;
  #end: TurnEnd = { outcome: 'completed' };
  #counted = { inputTokens: 0, outputTokens: 0, cachedTokens: 0 };
  #knowsTools = false;

  constructor(private readonly emit: (event: BridgeEvent) => void) {}

  follow(params: unknown, session: AcpSession): void {
    const message = notification.safeParse(params).data?.message;
    if (!message) return;
    if (message.type === 'assistant') return void (this.#errorKind = message.error);
    if (message.type === 'result') return this.#onResult(message);
    // The host hears of the end of the last subagent only with the cycle that answers it.
    if (message.subtype === 'background_tasks_changed')
      return void (this.#subagents = message.tasks.filter(({ task_type }) =>
        SUBAGENT_TASKS.includes(task_type),
      ).length);
    if (message.subtype === 'init') this.#onInit(message.tools, session);
    this.emit({ type: 'subagents', running: this.#subagents });
    if (message.subtype === 'session_state_changed') session.endTurn(this.#end);
  }

  #onInit(tools: string[], session: AcpSession): void {
    this.isOpen = true;
    this.#errorKind = undefined;
    session.beginTurn();
    if (!this.#knowsTools) missingTools(tools).forEach(this.emit);
    this.#knowsTools = true;
  }

  #onResult({ is_error: failed, result: error, modelUsage = {} }: z.infer<typeof result>): void {
    this.isOpen = false;
    this.#end = failed ? { outcome: 'failed', error, ...causeOf(this.#errorKind) } : { outcome: 'completed' };
    this.#count(Object.values(modelUsage));
    if (!failed && this.#subagents > 0) this.emit({ type: 'notice', ...waitsFor(this.#subagents) });
  }

  #count(models: z.infer<typeof tokens>[]): void {
    if (models.length === 0) return;
    const sum = (...keys: (keyof z.infer<typeof tokens>)[]): number =>
      models.flatMap((model) => keys.map((key) => model[key])).reduce((one, other) => one + other);
    const before = this.#counted;
    const now = (this.#counted = {
      inputTokens: sum('inputTokens', 'cacheCreationInputTokens'),
      outputTokens: sum('outputTokens'),
      cachedTokens: sum('cacheReadInputTokens'),
    });
    // It counts from zero again after it has cleared its context.
    const added = (key: keyof typeof now): number =>
      now[key] - (now.outputTokens < before.outputTokens ? 0 : before[key]);
    const usage = {
      inputTokens: added('inputTokens'),
      outputTokens: added('outputTokens'),
      cachedTokens: added('cachedTokens'),
    };
    this.emit({ type: 'usage', usage });
  }
}
