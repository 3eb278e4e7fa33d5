// pi's messages as events of the TUI protocol.
import type { JsonObject } from '../../protocol/agent.js';
import type { ToolKind } from '../../protocol/row.js';
import type { SaidEvent } from '../tui/protocol.js';
import type { Content, Entry, Response, ToolResult, Usage } from './api.js';

type Said<Type> = Extract<SaidEvent, { type: Type }>;
export type Call = Said<'tool_start'>['call'];
export type Ending = Omit<Said<'turn_end'>, 'type'>;
export type Http = { status: number; headers: Record<string, string> };

/** The type of the entries that hold mail which joined a running turn. */
export const STEERED = 'nexus';
const KINDS: Record<string, ToolKind> = {
  bash: 'shell',
  read: 'read',
  edit: 'edit',
  write: 'edit',
  grep: 'search',
  find: 'search',
  ls: 'search',
};

export function textOf(content: Content = ''): string {
  if (typeof content === 'string') return content;
  return content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
}

export function callOf(id: string, name: string, input: JsonObject): Call {
  return { id, name, input, tool: name.startsWith('mcp__') ? 'mcp' : KINDS[name] };
}

export function toolEnd(call: Call, { content, details }: ToolResult, failed: boolean): Said<'tool_end'> {
  const diff = typeof details?.patch === 'string' ? /^@@.*/ms.exec(details.patch)?.[0].trimEnd() : undefined;
  return { type: 'tool_end', call: { ...call, diff }, failed, output: textOf(content) };
}

/** A model with no prices costs 0, which is not the same as free. */
export function usageOf({ input, output, cacheRead, cacheWrite, cost }: Usage): Said<'usage'> {
  const tokens = { inputTokens: input + cacheWrite, outputTokens: output, cachedTokens: cacheRead };
  return { type: 'usage', usage: { ...tokens, costUsd: cost.total || undefined } };
}

/** How the turn ends if this is its last response. */
export function endingOf({ stopReason, errorMessage: error }: Response, http?: Http): Ending {
  if (stopReason === 'aborted') return { outcome: 'interrupted' };
  if (stopReason === 'length') return { outcome: 'failed', error: 'The model reached its limit of output tokens.' };
  if (stopReason !== 'error') return {};
  if (http?.status !== 429) return { outcome: 'failed', error, login: http?.status === 401 };
  const reset = new Date(Date.now() + 1000 * Number(http.headers['retry-after']));
  return { outcome: 'failed', error, limit: { resetsAt: reset.toJSON() } };
}

export function historyOf(entries: Entry[]): Said<'history'> {
  const events: Said<'history'>['events'] = [];
  const calls = new Map<string, Call>();
  for (const { message, customType, content, timestamp: at } of entries) {
    if (customType === STEERED) events.push({ type: 'input', text: textOf(content), at });
    if (message?.role === 'user') events.push({ type: 'input', text: textOf(message.content), at });
    for (const block of message?.role === 'assistant' ? message.content : []) {
      if (block.type === 'text') events.push({ type: 'prose', text: block.text });
      if (block.type === 'thinking') events.push({ type: 'prose', of: 'thinking', text: block.thinking });
      if (block.type === 'toolCall') calls.set(block.id, callOf(block.id, block.name, block.arguments));
    }
    const call = message?.role === 'toolResult' && calls.get(message.toolCallId);
    if (call) events.push(toolEnd(call, message, message.isError));
  }
  return { type: 'history', events };
}
