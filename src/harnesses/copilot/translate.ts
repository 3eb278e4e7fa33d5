import type { ToolKind } from '../../protocol/row.js';
import type { SaidEvent } from '../tui/protocol.js';
import type { SessionEvent } from './sdk.js';

type Told = Extract<SaidEvent, { type: 'input' | 'prose' | 'tool_start' | 'tool_end' }>;
export type Calls = Map<string, Extract<Told, { type: 'tool_start' }>['call']>;

const KINDS: Record<string, ToolKind> = {
  bash: 'shell',
  view: 'read',
  create: 'edit',
  edit: 'edit',
  apply_patch: 'edit',
  grep: 'search',
  glob: 'search',
  web_fetch: 'fetch',
  task: 'task',
};

/** What an event adds to the record, now or as history. `calls` keeps each call until its end, which has only an id. */
export function translate({ type, data, timestamp: at, agentId }: SessionEvent, calls: Calls): Told[] {
  if (agentId) return [];
  if (type === 'user.message')
    return [
      {
        type: 'input',
        text: data.content,
        at,
        own: data.isAutopilotContinuation || /^(system|schedule)/.test(data.source ?? ''),
      },
    ];
  if (type === 'assistant.message') {
    const said = [
      ['thinking', data.reasoningText],
      ['text', data.content],
    ] as const;
    return said.flatMap(([of, text]) => (text ? { type: 'prose', of, text } : []));
  }
  if (type === 'tool.execution_start') {
    const { toolCallId: id, toolName: name, arguments: given } = data;
    const input = typeof given === 'string' ? { input: given } : given;
    const call = { id, name, input, tool: data.mcpServerName ? 'mcp' : KINDS[name] } as const;
    calls.set(id, call);
    return [{ type: 'tool_start', call }];
  }
  if (type !== 'tool.execution_complete') return [];
  const call = calls.get(data.toolCallId);
  calls.delete(data.toolCallId);
  const failed = !data.success || Boolean(data.shellExecution?.exitCode);
  return call ? [{ type: 'tool_end', call, failed, output: data.result?.content ?? data.error?.message }] : [];
}
