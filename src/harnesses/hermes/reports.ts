import * as z from 'zod';
import { jsonObject } from '../../protocol/agent.js';
import type { ToolKind, Usage } from '../../protocol/row.js';
import { parseJson } from '../../system/json.js';
import type { BridgeEvent, TurnEnd } from '../bridge.js';
import { amount, maybe, text } from '../shared/lenient.js';
import { diffOf, planEntry, toolCall } from '../shared/tools.js';

// Translates the reports of runtime/nexus_agent.py, which are the same in both modes.

const TOOL_KINDS = new Map<string, ToolKind>([
  ['terminal', 'shell'],
  ['read_file', 'read'],
  ['write_file', 'edit'],
  ['patch', 'edit'],
  ['search_files', 'search'],
  ['web_search', 'fetch'],
  ['web_extract', 'fetch'],
  ['delegate_task', 'task'],
]);
const LIMIT_REASONS = ['rate_limit', 'upstream_rate_limit', 'billing'];
const LOGIN_REASONS = ['auth', 'auth_permanent'];
/** Hermes calls this `auth` too, but it can be about one model or one request. */
const FORBIDDEN = 403;
/** The ways in which Hermes gives up on a turn with no error, by its `turn_exit_reason`. */
const SHORT_STOPS = new Map([
  ['max_iterations_reached', 'Hermes reached its limit of steps for one turn.'],
  ['guardrail_halt', 'Hermes stopped a tool call that kept repeating.'],
  ['empty_response_exhausted', 'The model gave no answer.'],
  ['partial_stream_recovery', 'The answer of the model broke off.'],
  ['local_processing_error', 'Hermes could not process the answer of the model.'],
  ['error_near_max_iterations', 'Hermes gave up after repeated errors.'],
]);

const toolReport = z.object({
  id: z.string(),
  name: z.string(),
  args: jsonObject.catch({}),
  end: z.object({ result: z.unknown().optional() }).optional(),
});

/** Most tools answer with JSON, and keep what a reader wants under one of these keys. */
const toolResult = z
  .object({
    output: text,
    content: text,
    result: text,
    error: text,
    diff: text,
    exit_code: maybe(z.number()),
    success: maybe(z.boolean()),
    todos: maybe(z.array(z.object({ content: z.string(), status: text }))),
  })
  .catch({});

const used = z.object({
  input_tokens: amount,
  output_tokens: amount,
  cache_read_tokens: amount,
  cache_write_tokens: amount,
  estimated_cost_usd: amount,
});

// Providers give seconds since 1970, as a number or as text, or a date.
const resetTime = z.union([
  z.coerce
    .number()
    .min(1e9)
    .max(1e11)
    .transform((seconds) => seconds * 1000),
  z.iso.datetime({ offset: true }),
]);

const resultReport = z
  .object({
    interrupted: maybe(z.boolean()),
    error: text,
    reason: text,
    completed: maybe(z.boolean()),
    exit: text,
    status: maybe(z.number()),
    reset_at: maybe(resetTime),
    used: maybe(used),
  })
  .catch({});

/** The events in a `nexus.tool` report. */
export function translateTool(payload: unknown): BridgeEvent[] {
  const { data } = toolReport.safeParse(payload);
  if (!data) return [];
  const { id, name, args, end } = data;
  const tool = TOOL_KINDS.get(name) ?? (name.startsWith('mcp__') ? 'mcp' : 'other');
  const call = toolCall({ id, tool, name, input: args });
  if (!end) return name === 'todo' ? [] : [{ type: 'tool_start', call }];

  const raw = typeof end.result === 'string' ? end.result : JSON.stringify(end.result ?? null);
  const result = toolResult.parse(parseJson(raw));
  if (name === 'todo' && result.todos) {
    const kept = result.todos.filter(({ status }) => status !== 'cancelled');
    return [{ type: 'plan', entries: kept.map(({ content, status }) => planEntry(content, status)) }];
  }
  const shown = [result.output ?? result.content ?? result.result, result.error].filter((part) => part !== undefined);
  const output = shown.length > 0 ? shown.filter(Boolean).join('\n') : raw;
  const failed = Boolean(result.exit_code ?? result.error) || result.success === false || raw.startsWith('Error');
  const diff = tool === 'edit' && !failed ? diffIn(result.diff, args.content) : undefined;
  return [{ type: 'tool_end', call: { ...call, diff }, failed, output }];
}

/** How a turn ended, by its `nexus.result` report. */
export function readResult(payload: unknown): TurnEnd {
  const report = resultReport.parse(payload);
  const { interrupted, reason = '', status, reset_at, used } = report;
  const error = report.error || shortStop(report);
  const usage = used && usageOf(used);
  if (interrupted) return { outcome: 'interrupted', usage };
  if (!error) return { outcome: 'completed', usage };
  if (LOGIN_REASONS.includes(reason) && status !== FORBIDDEN) return { outcome: 'failed', usage, error, login: true };
  const resetsAt = reset_at === undefined ? null : new Date(reset_at).toISOString();
  return { outcome: 'failed', usage, error, ...(LIMIT_REASONS.includes(reason) && { limit: { resetsAt } }) };
}

/** Whether the last text of that turn is only its error, or a note on the interruption. */
export function endsInExcuse(payload: unknown): boolean {
  const { interrupted, error } = resultReport.parse(payload);
  return Boolean(interrupted || error);
}

/** Whether the turn of a `nexus.result` report was cut before its first request to the model. */
export function wasUnread(payload: unknown): boolean {
  return z.object({ unread: z.literal(true) }).safeParse(payload).success;
}

/** The events in a `nexus.usage` report, which counts one response, to the agent or to a helper of its. */
export function translateUsage(payload: unknown): BridgeEvent[] {
  const { data } = used.safeParse(payload);
  return data ? [{ type: 'usage', usage: usageOf(data) }] : [];
}

function shortStop({ completed, exit = 'no reason given' }: z.infer<typeof resultReport>): string | undefined {
  const known = SHORT_STOPS.get(exit.replace(/\(.*/s, ''));
  return known ?? (completed === false ? `Hermes stopped short (${exit}).` : undefined);
}

function usageOf(counts: z.infer<typeof used>): Usage {
  return {
    inputTokens: counts.input_tokens + counts.cache_write_tokens,
    outputTokens: counts.output_tokens,
    cachedTokens: counts.cache_read_tokens,
    costUsd: counts.estimated_cost_usd || undefined,
  };
}

/** `patch` reports a diff with file headers; `write_file` reveals only the new content. */
function diffIn(reported: string | undefined, written: unknown): string | undefined {
  if (reported) return reported.replace(/^--- .*\n\+\+\+ .*\n/gm, '').trimEnd();
  return typeof written === 'string' ? diffOf('', written) : undefined;
}
