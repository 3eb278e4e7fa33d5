import type { JsonObject } from '../../../protocol/agent.js';
import type { ToolCall, ToolKind } from '../../../protocol/row.js';
import type { BridgeEvent } from '../../bridge.js';
import { toolCall } from '../../shared/tools.js';
import { diffOfEdit, KINDS, planOf } from '../tools.js';
import type { ToolResult } from './events.js';

const RENAMED = new Map<string, ToolKind>([
  ['shell', 'shell'],
  ['patch', 'edit'],
  ['subagent', 'task'],
]);
/** Its list is recorded as a plan. */
const TODO = 'todowrite';

export function callOf(id: string, name: string, input: JsonObject): ToolCall {
  // MCP tools are named <server>_<tool>.
  const tool = RENAMED.get(name) ?? KINDS.get(name) ?? (name.includes('_') ? 'mcp' : 'other');
  return toolCall({ id, tool, name, input });
}

export function startOf(call: ToolCall): BridgeEvent[] {
  return call.name === TODO ? [] : [{ type: 'tool_start', call }];
}

export function endOf(call: ToolCall, { content, error, metadata }: ToolResult): BridgeEvent {
  if (call.name === TODO && metadata?.todos) return planOf(metadata.todos);
  const commandFailed = call.tool === 'shell' && Boolean(metadata?.exit || metadata?.signal || metadata?.timeout);
  const output = [...content.map(({ text }) => text), ...(error ? [error.message] : [])].join('\n');
  const diff = call.tool === 'edit' ? diffOfEdit(call.input) : undefined;
  return { type: 'tool_end', call: { ...call, diff }, failed: error !== undefined || commandFailed, output };
}
