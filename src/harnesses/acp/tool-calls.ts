import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import type { ToolCall, ToolKind } from '../../protocol/row.js';
import type { BridgeEvent } from '../bridge.js';
import { listOf, maybe, text } from '../shared/lenient.js';
import { diffOf, toolCall } from '../shared/tools.js';

const TOOL_KINDS = new Map<unknown, ToolKind>([
  ['execute', 'shell'],
  ['read', 'read'],
  ['edit', 'edit'],
  ['delete', 'edit'],
  ['move', 'edit'],
  ['search', 'search'],
  ['fetch', 'fetch'],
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

/** Each tool call of a turn with its updates merged in, or null once it has ended. */
export type Calls = Map<string, { raw: JsonObject; call: ToolCall } | null>;

export type DescribeTool = (call: ToolCall, raw: JsonObject) => ToolCall;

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

export function translateTool(
  change: JsonObject & { toolCallId: string },
  calls: Calls,
  describe?: DescribeTool,
): BridgeEvent[] {
  const earlier = calls.get(change.toolCallId);
  if (earlier === null) return [];
  const raw = { ...earlier?.raw, ...Object.fromEntries(Object.entries(change).filter(([, value]) => value !== null)) };
  const ended = raw.status === 'completed' || raw.status === 'failed';
  const call = withEditOf(earlier?.call, readToolCall(raw, describe));
  calls.set(change.toolCallId, ended ? null : { raw, call });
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
