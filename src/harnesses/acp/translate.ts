import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import type { ToolCall, ToolKind } from '../../protocol/row.js';
import type { BridgeEvent, TurnEnd } from '../bridge.js';
import { listOf, maybe, text } from '../shared/lenient.js';
import { diffOf, planEntry, toolCall } from '../shared/tools.js';
import { needsLogin } from './handshake.js';
import type { PromptReply } from './profile.js';

const TOOL_KINDS = new Map<unknown, ToolKind>([
  ['execute', 'shell'],
  ['read', 'read'],
  ['edit', 'edit'],
  ['delete', 'edit'],
  ['move', 'edit'],
  ['search', 'search'],
  ['fetch', 'fetch'],
]);

const STOPPED_SHORT = new Map([
  ['max_tokens', 'The model ran out of output tokens.'],
  ['max_turn_requests', 'The turn reached its limit of model requests.'],
  ['refusal', 'The model refused to go on.'],
]);

const update = z.discriminatedUnion('sessionUpdate', [
  z.object({
    sessionUpdate: z.enum(['agent_message_chunk', 'agent_thought_chunk']),
    content: z.object({ text: z.string() }),
    messageId: text,
  }),
  z.looseObject({ sessionUpdate: z.enum(['tool_call', 'tool_call_update']), toolCallId: z.string() }),
  z.object({ sessionUpdate: z.literal('plan'), entries: listOf(z.object({ content: z.string(), status: text })) }),
]);

const rawCall = z.object({
  toolCallId: z.string().catch(''),
  name: text,
  title: text,
  kind: text,
  rawInput: jsonObject.catch({}),
  locations: listOf(z.object({ path: z.string() })),
  content: listOf(z.object({ content: maybe(z.object({ text })), path: text, oldText: text, newText: text })),
});

const usage = z.object({ inputTokens: z.number(), outputTokens: z.number(), cachedReadTokens: z.number().nullish() });

/** What has to be remembered between the updates of one turn. */
export interface TurnMemory {
  messageId?: string;
  /** Each tool call with its updates merged in, or null once it has ended. */
  calls: Map<string, { raw: JsonObject; call: ToolCall } | null>;
}

export type DescribeTool = (call: ToolCall, raw: JsonObject) => ToolCall;

/** The events in one `session/update`; none for a kind that says nothing of the turn. */
export function translateUpdate(payload: unknown, memory: TurnMemory, describe?: DescribeTool): BridgeEvent[] {
  const { data } = update.safeParse(payload);
  switch (data?.sessionUpdate) {
    case undefined:
      return [];
    case 'plan':
      return [{ type: 'plan', entries: data.entries.map(({ content, status }) => planEntry(content, status)) }];
    case 'tool_call':
    case 'tool_call_update':
      return translateTool(data, memory, describe);
    case 'agent_message_chunk':
    case 'agent_thought_chunk': {
      const of = data.sessionUpdate === 'agent_thought_chunk' ? 'thinking' : 'text';
      const chunk: BridgeEvent = { type: 'chunk', of, text: data.content.text };
      const isNewMessage = data.messageId !== memory.messageId;
      memory.messageId = data.messageId;
      return isNewMessage ? [{ type: 'chunk_end' }, chunk] : [chunk];
    }
  }
}

/** A tool call, or the one that a permission request is about, in the record's shape. */
export function readToolCall(raw: JsonObject, describe?: DescribeTool): ToolCall {
  const { toolCallId, name, title, kind, rawInput, locations, content } = rawCall.parse(raw);
  const tool = TOOL_KINDS.get(kind) ?? 'other';
  const edit = content.find(({ newText }) => newText !== undefined);
  const path = tool === 'read' || tool === 'edit' ? (edit?.path ?? locations[0]?.path) : undefined;
  const call = toolCall({
    id: toolCallId,
    tool,
    name: name ?? kind ?? 'tool',
    title,
    input: { ...(path && { path }), ...rawInput },
    diff: edit && diffOf(edit.oldText ?? '', edit.newText ?? ''),
  });
  return describe?.(call, raw) ?? call;
}

/** ACP has no error for a provider's limit; this one kind, and the codes that a manifest lists, stand for it. */
export function readTurnEnd({ result, error }: PromptReply, limitCodes: number[] = []): TurnEnd {
  if (error) {
    const kind = z.object({ errorKind: z.string() }).safeParse(error.data).data?.errorKind;
    const limited = kind === 'rate_limit' || limitCodes.includes(error.code);
    const cause = limited ? { limit: { resetsAt: null } } : needsLogin(error) && { login: true };
    return { outcome: 'failed', error: error.message, ...cause };
  }
  const { data: used } = usage.safeParse(result.usage);
  return {
    ...outcomeOf(z.string().catch('end_turn').parse(result.stopReason)),
    usage: used && {
      inputTokens: used.inputTokens,
      outputTokens: used.outputTokens,
      cachedTokens: used.cachedReadTokens ?? undefined,
    },
  };
}

/** What a tool call shows: its texts, and each file that it changes. */
export function contentOf(raw: JsonObject): {
  texts: string[];
  edits: { path: string; before: string; after: string }[];
} {
  const { content } = rawCall.parse(raw);
  return {
    texts: content.flatMap((each) => each.content?.text ?? []),
    edits: content.flatMap(({ path = '', oldText: before = '', newText: after }) =>
      after === undefined ? [] : { path, before, after },
    ),
  };
}

function outcomeOf(stopReason: string): TurnEnd {
  if (stopReason === 'end_turn') return { outcome: 'completed' };
  if (stopReason === 'cancelled') return { outcome: 'interrupted' };
  return { outcome: 'failed', error: STOPPED_SHORT.get(stopReason) ?? `The turn stopped short (${stopReason}).` };
}

function translateTool(
  change: JsonObject & { toolCallId: string },
  memory: TurnMemory,
  describe?: DescribeTool,
): BridgeEvent[] {
  const earlier = memory.calls.get(change.toolCallId);
  if (earlier === null) return [];
  const raw = { ...earlier?.raw, ...Object.fromEntries(Object.entries(change).filter(([, value]) => value !== null)) };
  const ended = raw.status === 'completed' || raw.status === 'failed';
  const call = withEditOf(earlier?.call, readToolCall(raw, describe));
  memory.calls.set(change.toolCallId, ended ? null : { raw, call });
  return [
    ended
      ? { type: 'tool_end', call, failed: raw.status === 'failed', output: outputOf(raw) }
      : { type: 'tool_start', call },
  ];
}

/** A result often replaces the content that held the path and the diff. */
function withEditOf(earlier: ToolCall | undefined, call: ToolCall): ToolCall {
  if (earlier?.diff === undefined || call.diff !== undefined) return call;
  return toolCall({ ...call, diff: earlier.diff, input: { path: earlier.input.path, ...call.input } });
}

function outputOf(raw: JsonObject): string {
  const shown = contentOf(raw).texts;
  if (shown.length > 0 || raw.rawOutput === undefined) return shown.join('\n');
  return typeof raw.rawOutput === 'string' ? raw.rawOutput : JSON.stringify(raw.rawOutput);
}
