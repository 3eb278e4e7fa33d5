import * as z from 'zod';
import type { JsonObject } from '../../protocol/agent.js';
import type { PlanEntry, ToolCall, ToolKind } from '../../protocol/row.js';
import type { BridgeEvent } from '../bridge.js';
import { diffOf, planEntry, toolCall } from '../shared/tools.js';
import type { RowOf } from './payloads.js';

const KINDS = new Map<string, ToolKind>([
  ['Bash', 'shell'],
  ['Read', 'read'],
  ['Edit', 'edit'],
  ['Write', 'edit'],
  ['NotebookEdit', 'edit'],
  ['Glob', 'search'],
  ['Grep', 'search'],
  ['WebFetch', 'fetch'],
  ['WebSearch', 'fetch'],
  ['Agent', 'task'],
]);

const edit = z.object({ old_string: z.string().default(''), new_string: z.string() });
const todos = z.object({ todos: z.array(z.object({ content: z.string(), status: z.string().optional() })) });
const created = z.object({ task: z.object({ id: z.string(), subject: z.string() }) });
const updated = z.object({ taskId: z.string(), subject: z.string().optional(), status: z.string().optional() });

export function describeTool(id: string, name: string, input: JsonObject): ToolCall {
  const tool = KINDS.get(name) ?? (name.startsWith('mcp__') ? 'mcp' : 'other');
  const change = tool === 'edit' ? edit.safeParse({ new_string: input.content, ...input }).data : undefined;
  const diff = change && diffOf(change.old_string, change.new_string);
  return toolCall({ id, tool, name, input, ...(diff && { diff }) });
}

/** Ends the open calls that a row answers, and takes them off the list. */
export function resultsIn(
  { message, toolUseResult }: RowOf<'user'>,
  open: Map<string, ToolCall>,
  plan: Plan,
): BridgeEvent[] {
  return message.content.flatMap((block): BridgeEvent[] => {
    const call = block.type === 'tool_result' ? open.get(block.tool_use_id) : undefined;
    if (!call || block.type !== 'tool_result') return [];
    open.delete(call.id);
    const end: BridgeEvent = { type: 'tool_end', call, failed: block.is_error, output: block.content };
    const entries = block.is_error ? undefined : plan.after(call, toolUseResult);
    return entries ? [end, { type: 'plan', entries }] : [end];
  });
}

/** Claude keeps its plan through ordinary tool calls, most of which change one step. */
export class Plan {
  #steps = new Map<string, PlanEntry>();

  /** The whole plan after a call that succeeded, if the call changed it. */
  after({ name, input }: ToolCall, result: unknown): PlanEntry[] | undefined {
    if (name === 'TodoWrite') {
      return todos.safeParse(input).data?.todos.map(({ content, status }) => planEntry(content, status));
    }
    const task = name === 'TaskCreate' ? created.safeParse(result).data?.task : undefined;
    const change = name === 'TaskUpdate' ? updated.safeParse(input).data : undefined;
    const step = change && this.#steps.get(change.taskId);
    if (task) this.#steps.set(task.id, planEntry(task.subject, 'pending'));
    else if (!step) return undefined;
    else if (change.status === 'deleted') this.#steps.delete(change.taskId);
    else this.#steps.set(change.taskId, planEntry(change.subject ?? step.text, change.status ?? step.status));
    return [...this.#steps.values()];
  }
}
