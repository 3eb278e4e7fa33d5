import * as z from 'zod';
import type { ToolCall } from '../../../protocol/row.js';
import type { BridgeEvent, TurnEnd } from '../../bridge.js';
import { causeOf } from '../failures.js';
import { Responses } from '../responses.js';
import { describeTool, resultsIn, type Plan } from '../tools.js';
import type { HookOf, RowOf } from '../payloads.js';

type ToolReport = HookOf<'PostToolUse' | 'PostToolUseFailure'>;

const shellOutput = z.object({ stdout: z.string(), stderr: z.string() });

interface Failure {
  kind: string | undefined;
  text: string | undefined;
  resetsAt?: number;
  /** A subscription's limit, whose next row may say that Claude will go on by itself. */
  mayGoOn?: boolean;
}

/** What happens inside one turn, and how it turned out. */
export class Turn {
  /** The prompts that this turn answers. */
  readonly promptIds: Set<string>;
  /** Whether the transcript has reached this turn. Until then its rows are about the one before. */
  written: boolean;
  /** Claude's own number for this turn, from the transcript. */
  index: number | undefined;
  /** What the Stop or StopFailure hook said. */
  stop: HookOf<'Stop' | 'StopFailure'> | undefined;
  /** What Claude said when a hook of the user's blocked the prompt. */
  refusal: string | undefined;
  /** The mail that it has taken since the model's last sign of life. */
  readonly unread: string[] = [];
  #failure: Failure | undefined;
  #lastText: string | undefined;
  #nextDelta = { messageId: '', index: 0 };
  readonly #tools = new Map<string, ToolCall>();
  /** What hooks said of tools. It counts only where the transcript says nothing. */
  readonly reports = new Map<string, ToolReport>();
  readonly #responses = new Responses();

  constructor(
    promptId: string,
    /** A /compact keeps Claude busy for minutes, so it counts as a turn, though it has no prompt row. */
    readonly compacts = false,
  ) {
    this.written = compacts;
    this.promptIds = new Set([promptId]);
  }

  get runsTool(): boolean {
    return this.#tools.size > 0;
  }

  /** No row closes a failed turn. The hook says that it is over, and the error row has the reset time. */
  get hasFailed(): boolean {
    return this.stop?.hook_event_name === 'StopFailure' && this.#failure !== undefined && !this.#failure.mayGoOn;
  }

  /** The row after a limit's has come. */
  hearOfWait(): void {
    if (this.#failure) this.#failure.mayGoOn = false;
  }

  isTakenAgain(ids: string[]): boolean {
    return !this.written && ids.length > 0 && ids.every((id) => this.unread.includes(id));
  }

  /** These hooks race each other and the transcript, so only an unbroken start of each text is passed on. */
  display({ message_id: messageId, index, final, delta }: HookOf<'MessageDisplay'>): BridgeEvent[] {
    this.unread.length = 0;
    const expected = this.#nextDelta.messageId === messageId ? this.#nextDelta.index : 0;
    if (final || index !== expected || this.#lastText?.startsWith(delta)) return [];
    this.#nextDelta = { messageId, index: index + 1 };
    return [{ type: 'delta', of: 'text', text: delta }];
  }

  startTool(call: ToolCall): BridgeEvent[] {
    this.unread.length = 0;
    this.#tools.set(call.id, call);
    return [{ type: 'tool_start', call }];
  }

  response({ message, isApiErrorMessage, error, apiError, quotaLimits }: RowOf<'assistant'>): BridgeEvent[] {
    this.written = true;
    this.unread.length = 0;
    this.#failure = undefined;
    if (isApiErrorMessage) {
      const text = message.content.find((block) => block.type === 'text')?.text;
      this.#failure = {
        kind: error,
        text,
        resetsAt: quotaLimits?.resetsAt,
        mayGoOn: apiError === 'usage_limit_reached',
      };
      return [];
    }
    const usage = this.#responses.count(message);
    const events = message.content.flatMap((block): BridgeEvent[] => {
      if (block.type === 'tool_use') return this.startTool(describeTool(block.id, block.name, block.input));
      const text = block.type === 'text' ? (this.#lastText = block.text) : block.thinking;
      this.#nextDelta.index = -1;
      return text ? [{ type: 'prose', of: block.type, text }] : [];
    });
    return usage ? [...events, { type: 'usage', usage }] : events;
  }

  results(row: RowOf<'user'>, plan: Plan): BridgeEvent[] {
    return resultsIn(row, this.#tools, plan);
  }

  /** The last events. Without an outcome from the transcript, a turn that no Stop hook ended was cut short. */
  end(outcome: 'completed' | 'interrupted' | undefined, continues: boolean): BridgeEvent[] {
    const end = this.#verdict(outcome);
    if (end.limit && continues) end.limit.continues = true;
    // Mail that cuts a turn carries that turn's own with it. Esc, and a prompt that was never written, do not.
    const isDropped = end.outcome === 'interrupted' && (outcome === 'interrupted' || !this.written);
    const dropped: BridgeEvent[] = isDropped && this.unread.length > 0 ? [{ type: 'returned', ids: this.unread }] : [];
    const unwritten = end.outcome === 'completed' && !this.#lastText && this.stop?.last_assistant_message;
    const answer: BridgeEvent[] = unwritten ? [{ type: 'prose', of: 'text', text: unwritten }] : [];
    return [
      ...[...this.#tools.values()].flatMap((call) => reported(call, this.reports.get(call.id))),
      ...answer,
      ...dropped,
      { type: 'turn_end', ...end },
    ];
  }

  #verdict(outcome: 'completed' | 'interrupted' | undefined): TurnEnd {
    const { stop } = this;
    const reported = stop?.hook_event_name === 'StopFailure' && { kind: stop.error, text: stop.last_assistant_message };
    const failure: Failure | false = this.#failure ?? reported;
    if (failure) {
      const error = failure.text ?? `Claude Code reported an error (${failure.kind ?? 'unknown'}).`;
      return { outcome: 'failed', error, ...causeOf(failure.kind, failure.resetsAt) };
    }
    if (outcome ?? stop) return { outcome: outcome ?? 'completed' };
    return this.refusal === undefined ? { outcome: 'interrupted' } : { outcome: 'failed', error: this.refusal };
  }
}

function reported(call: ToolCall, report: ToolReport | undefined): BridgeEvent[] {
  if (!report) return [];
  const { data: shell } = shellOutput.safeParse(report.tool_response);
  const output = report.error ?? (shell ? shell.stdout + shell.stderr : (JSON.stringify(report.tool_response) ?? ''));
  return [{ type: 'tool_end', call, failed: report.hook_event_name === 'PostToolUseFailure', output }];
}
