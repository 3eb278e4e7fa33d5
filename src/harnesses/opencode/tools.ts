import type { JsonObject } from '../../protocol/agent.js';
import type { ToolKind } from '../../protocol/row.js';
import type { BridgeEvent } from '../bridge.js';
import { diffOf, planEntry, toolCall } from '../shared/tools.js';
import type { ToolPart } from './events.js';

export const KINDS = new Map<string, ToolKind>([
  ['bash', 'shell'],
  ['read', 'read'],
  ['edit', 'edit'],
  ['write', 'edit'],
  ['apply_patch', 'edit'],
  ['glob', 'search'],
  ['grep', 'search'],
  ['webfetch', 'fetch'],
  ['websearch', 'fetch'],
  ['task', 'task'],
  ['plan_exit', 'other'],
]);

export function toolEvents({ callID, tool: name, state }: ToolPart): BridgeEvent[] {
  // Its list is recorded as a plan.
  if (name === 'todowrite') return [];
  // MCP tools are named <server>_<tool>.
  const tool = KINDS.get(name) ?? (name.includes('_') ? 'mcp' : 'other');
  const call = toolCall({ id: callID, tool, name, input: state.input });
  if (state.status === 'running') return [{ type: 'tool_start', call }];
  const exit = state.metadata?.exit;
  const failed = state.status === 'error' || (exit !== undefined && exit !== 0);
  const diff = tool === 'edit' ? diffOfEdit(state.input) : undefined;
  return [{ type: 'tool_end', call: { ...call, diff }, failed, output: state.output ?? state.error ?? '' }];
}

export function planOf(todos: { content: string; status?: string }[]): BridgeEvent {
  const kept = todos.filter(({ status }) => status !== 'cancelled');
  return { type: 'plan', entries: kept.map(({ content, status }) => planEntry(content, status)) };
}

export function diffOfEdit({ oldString = '', newString, content = newString }: JsonObject): string | undefined {
  return typeof oldString === 'string' && typeof content === 'string' ? diffOf(oldString, content) : undefined;
}
