// Follows the turns of Qwen's TUI. Its event stream has no end of a turn, so hooks tell that.
import type { JsonObject } from '../../../protocol/agent.js';
import type { ToolCall } from '../../../protocol/row.js';
import type { SaidEvent } from '../../tui/protocol.js';
import { askedOf, callOf, endOf, promptOf, type Saved } from './translate.mjs';

type Block =
  | { type: 'text'; text: string }
  | { type: 'tool_use'; id: string; name: string; input: JsonObject }
  | { type: 'tool_result'; tool_use_id: string; is_error: boolean; content?: string };

/** A line of --json-file. */
export interface Streamed {
  type: string;
  event?: { type: string; delta?: { text?: string; thinking?: string } };
  message?: {
    model?: string;
    content: Block[];
    usage?: { input_tokens: number; output_tokens: number; cache_read_input_tokens?: number };
  };
  request_id?: string;
  request?: { tool_name: string; tool_use_id: string; input: JsonObject };
  response?: { request_id: string };
}

export interface Hook {
  hook_event_name: string;
  timestamp: string;
  session_id: string;
  transcript_path: string;
  source?: string;
  prompt?: string;
  submitted_prompt?: string;
  error?: string;
  error_details?: string;
  model?: string;
  notification_type?: string;
  background_tasks?: { status: string }[];
  crons?: { prompt: string }[];
}

export const LAG_MS = { usual: 700, most: 5000 };
const OWN_PROMPT = /^<(task-notification|cross_session_message|teammate_message)\b/;

export class Turns {
  /** The running turn. `since` tells its own end from a late word on the turn before. */
  running?: { since: number; showsError?: boolean; isInMessage?: boolean; hasAsked?: boolean; idleAt?: number };
  /** Its Stop or StopFailure hook. A turn that is cut has neither. */
  stop?: Hook;
  #timers: { prompt: string }[] = [];
  /** What was last typed into a running turn. */
  #steered = '';
  readonly #calls = new Map<string, ToolCall>();

  constructor(private readonly say: (event: SaidEvent) => void) {}

  streamed({ type, event, message, request_id: key = '', request, response }: Streamed): void {
    const { say } = this;
    const { text, thinking } = event?.delta ?? {};
    // A turn towards a goal has no prompt.
    if (event?.type === 'message_start' && !this.running) this.#begin({ type: 'turn_start' });
    if (text) say({ type: 'chunk', text });
    if (text && this.running) this.running.showsError = /^(\[API Error|Quota exhausted)/.test(text);
    if (thinking) say({ type: 'chunk', of: 'thinking', text: thinking });
    if (event?.type === 'message_stop') say({ type: 'chunk_end' });
    if (event && this.running) this.running.isInMessage = !['message_stop', 'goal_state'].includes(event.type);
    if (request?.tool_name === 'ask_user_question') say({ type: 'dialog', detail: 'It asks a question in its TUI.' });
    else if (request) say({ type: 'approval', key, asked: askedOf(callOf(key, request.tool_name, request.input)) });
    if (response) say({ type: 'approval_closed', key: response.request_id });
    if (response) say({ type: 'dialog', detail: null });
    if (!message) return;
    const prompt = message.content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('');
    if (type === 'user' && prompt) return this.#prompted(promptOf(prompt));
    for (const block of message.content) this.#tool(block);
    if (message.model) say({ type: 'model', name: message.model });
    const { input_tokens: all = 0, output_tokens = 0, cache_read_input_tokens: cachedTokens = 0 } = message.usage ?? {};
    if (all)
      say({ type: 'usage', usage: { inputTokens: all - cachedTokens, outputTokens: output_tokens, cachedTokens } });
  }

  /** The hook before each request to the model. After tools, its prompt is what has been typed meanwhile. */
  asking({ timestamp, prompt = '', submitted_prompt: whole }: Hook): void {
    const { running } = this;
    if (!running) return;
    running.since = Math.min(running.since, Date.parse(timestamp));
    const text = promptOf(prompt).trim();
    if (running.hasAsked && text && !whole && !this.stop) this.say({ type: 'input', text: (this.#steered = text) });
    running.hasAsked = true;
  }

  /** These lines come late, some of them after the end of their turn. */
  saved({ subtype, systemPayload: { uiEvent, displayText: text = '' } = {} }: Saved): void {
    if (subtype === 'mid_turn_user_message' && !this.#steered.includes(text))
      this.say(this.running && !this.stop ? { type: 'input', text } : { type: 'notice', text: `Also typed: ${text}` });
    // Qwen may wait for hours before it tries again.
    if (uiEvent?.status_code === 429) this.say({ type: 'notice', text: `The provider said: ${uiEvent.error_message}` });
  }

  /** The stream may lag behind the hook that says "idle", and the hook that names an error comes later still. */
  endIfSettled(): void {
    const { idleAt = Infinity, isInMessage, showsError } = this.running ?? {};
    const isAwaited = isInMessage || (showsError && !this.stop);
    if (Date.now() - idleAt >= (isAwaited ? LAG_MS.most : this.stop ? 0 : LAG_MS.usual)) this.end();
  }

  end(): void {
    const { say, running, stop } = this;
    if (!running) return;
    this.running = this.stop = undefined;
    this.#timers = stop?.crons ?? this.#timers;
    say({ type: 'dialog', detail: null });
    say({ type: 'jobs', running: this.#timers.length });
    say({
      type: 'subagents',
      running: stop?.background_tasks?.filter(({ status }) => status === 'running').length ?? 0,
    });
    if (stop ? !stop.error : !running.showsError)
      return say({ type: 'turn_end', outcome: stop ? 'completed' : 'interrupted' });
    const limit = stop?.error === 'rate_limit' || stop?.error_details?.startsWith('Quota exhausted') ? {} : undefined;
    say({
      type: 'turn_end',
      outcome: 'failed',
      error: stop?.error_details,
      login: stop?.error === 'authentication_failed',
      limit,
    });
  }

  #prompted(text: string): void {
    this.end();
    this.#begin({
      type: 'input',
      text,
      own: OWN_PROMPT.test(text) || this.#timers.some(({ prompt }) => prompt === text),
    });
  }

  #begin(event: SaidEvent): void {
    this.running = { since: Date.now() };
    this.say(event);
  }

  #tool(block: Block): void {
    if (block.type === 'tool_use') {
      const call = callOf(block.id, block.name, block.input);
      this.#calls.set(call.id, call);
      return this.say({ type: 'tool_start', call });
    }
    const call = block.type === 'tool_result' && this.#calls.get(block.tool_use_id);
    if (!call || !this.#calls.delete(call.id) || !this.running) return;
    for (const event of endOf(call, block.is_error, block.content ?? '')) this.say(event);
  }
}
