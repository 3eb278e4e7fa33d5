import * as z from 'zod';
import { waitsFor } from '../../../text/words.js';
import type { AcpSession } from '../../acp/profile.js';
import type { BridgeContext, BridgeEvent, TurnEnd } from '../../bridge.js';
import { listOf, maybe, text } from '../../shared/lenient.js';
import { causeOf } from '../failures.js';
import { missingTools } from '../mcp-server.js';
import { modelEvents } from '../payloads.js';
import { Jobs } from './jobs.js';

/** What the adapter is asked to pass on of Claude's own messages. */
export const RAW_MESSAGES = [
  ...['init', 'status', 'session_state_changed', 'background_tasks_changed', 'task_progress'].map((subtype) => ({
    type: 'system',
    subtype,
  })),
  { type: 'assistant' },
  { type: 'stream_event' },
  { type: 'result' },
];
const SUBAGENT_TASKS = ['local_agent', 'local_workflow'];

const result = z.object({ type: z.literal('result'), is_error: z.boolean().catch(false), result: text });
/** An `ambient` one is Claude's own, such as a watcher. */
const task = z.object({ task_id: z.string().catch(''), task_type: z.string(), ambient: maybe(z.boolean()) });
const withMode = z.object({ message: z.object({ permissionMode: z.string() }) });
const withModel = z.object({
  message: z.union([
    z.object({ subtype: z.literal('init'), model: z.string() }),
    z
      .object({ type: z.literal('assistant'), parent_tool_use_id: z.null(), message: z.object({ model: z.string() }) })
      .transform(({ message }) => message),
  ]),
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
      tasks: listOf(task),
    }),
  ]),
});

/**
 * Follows what ACP leaves out: the turns that Claude starts by itself, its jobs and its subagents.
 * Claude works in cycles from `init` to `result`, and is idle only when its subagents are done too.
 */
export class Cycles {
  /** Updates that come while no turn is open belong to a new one. */
  isOpen = false;
  permissionMode: string | undefined;
  #subagents = 0;
  #errorKind: string | undefined;
  #end: TurnEnd = { outcome: 'completed' };
  #knowsTools = false;
  readonly #jobs: Jobs;

  constructor(
    private readonly emit: (event: BridgeEvent) => void,
    private readonly context: BridgeContext,
  ) {
    this.#jobs = new Jobs(emit);
  }

  follow(params: unknown, session: AcpSession): void {
    this.permissionMode = withMode.safeParse(params).data?.message.permissionMode ?? this.permissionMode;
    modelEvents(withModel.safeParse(params).data?.message.model).forEach((event) => this.emit(event));
    const message = notification.safeParse(params).data?.message;
    if (!message) return;
    if (message.type === 'assistant') return void (this.#errorKind = message.error);
    if (message.type === 'result') return this.#onResult(message);
    if (message.subtype === 'background_tasks_changed') return this.#onTasks(message.tasks);
    if (message.subtype === 'init') this.#onInit(message.tools, session);
    this.emit({ type: 'subagents', running: this.#subagents });
    if (message.subtype !== 'session_state_changed') return;
    this.#jobs.wentIdle();
    session.endTurn(this.#end);
  }

  #onTasks(tasks: z.infer<typeof task>[]): void {
    // The host hears of the end of the last subagent only with the cycle that answers it.
    this.#subagents = tasks.filter(({ task_type }) => SUBAGENT_TASKS.includes(task_type)).length;
    const commands = tasks.filter(({ task_type, ambient }) => task_type === 'local_bash' && !ambient);
    this.#jobs.listed(commands.map(({ task_id }) => task_id));
  }

  #onInit(tools: string[], session: AcpSession): void {
    this.isOpen = true;
    this.#errorKind = undefined;
    session.beginTurn();
    this.#jobs.cycleStarted();
    if (!this.#knowsTools) missingTools(tools, this.context).forEach(this.emit);
    this.#knowsTools = true;
  }

  #onResult({ is_error: failed, result: error }: z.infer<typeof result>): void {
    this.isOpen = false;
    this.#jobs.cycleEnded();
    this.#end = failed ? { outcome: 'failed', error, ...causeOf(this.#errorKind) } : { outcome: 'completed' };
    if (!failed && this.#subagents > 0) this.emit({ type: 'notice', ...waitsFor(this.#subagents) });
  }
}
