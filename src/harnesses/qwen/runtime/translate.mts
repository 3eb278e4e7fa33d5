// Qwen's tool calls, requests and saved conversations, in the words of the protocol.
import type { JsonObject } from '../../../protocol/agent.js';
import type { Asked } from '../../../protocol/request.js';
import type { ToolCall, ToolKind } from '../../../protocol/row.js';
import { diffOf, planEntry, toolCall } from '../../shared/tools.js';
import type { SaidEvent } from '../../tui/protocol.js';

type Told = Extract<SaidEvent, { type: 'history' }>['events'][number];
type Input = Partial<Record<'old_string' | 'new_string' | 'content' | 'plan', string>> & {
  todos?: { content: string; status: string }[];
};

/** A line of a saved conversation. */
export interface Saved {
  type: string;
  subtype?: string;
  timestamp: string;
  message?: {
    parts?: {
      text?: string;
      thought?: boolean;
      functionCall?: { id: string; name: string; args?: JsonObject };
      functionResponse?: { id: string; response?: { output?: string; error?: string } };
    }[];
  };
  systemPayload?: {
    displayText?: string;
    rawCommand?: string;
    sentToModel?: boolean;
    uiEvent?: { error_message?: string; status_code?: number };
  };
}

const KINDS: [RegExp, ToolKind][] = [
  [/^run_shell_command$/, 'shell'],
  [/^read_file$/, 'read'],
  [/^(edit|write_file|notebook_edit)$/, 'edit'],
  [/^(glob|grep_search|list_directory)$/, 'search'],
  [/^web_(fetch|search)$/, 'fetch'],
  [/^agent$/, 'task'],
  [/^mcp__/, 'mcp'],
];

export function callOf(id: string, name: string, input: JsonObject = {}): ToolCall {
  const tool = KINDS.find(([pattern]) => pattern.test(name))?.[1] ?? 'other';
  const { old_string: before = '', new_string, content } = input as Input;
  const after = tool === 'edit' ? (new_string ?? content) : undefined;
  return toolCall({ id, name, tool, input, diff: after === undefined ? undefined : diffOf(`${before}`, `${after}`) });
}

export function endOf(call: ToolCall, failed: boolean, output: string): Told[] {
  const { todos } = call.input as Input;
  const end: Told = { type: 'tool_end', call, failed, output };
  if (call.name !== 'todo_write' || failed || !Array.isArray(todos)) return [end];
  return [end, { type: 'plan', entries: todos.map(({ content, status }) => planEntry(content, status)) }];
}

export function askedOf({ name, tool, title, input, diff }: ToolCall): Asked {
  if (name === 'exit_plan_mode') return { kind: 'plan', title: 'Review the plan', text: (input as Input).plan };
  const asked = { kind: 'permission', title: `${tool}: ${title}` } as const;
  if (tool === 'shell') return { ...asked, command: title };
  return diff ? { ...asked, diff: `--- ${title}\n${diff}` } : { ...asked, text: JSON.stringify(input, null, 2) };
}

/** A prompt without the skills before it, or the files that Qwen adds after it. */
export function promptOf(text: string): string {
  const mail = text.replace(/^(Base directory for this skill: .*nexus-mail\n.*\n\n.*\s*)+/, '');
  return mail === text ? text.replace(/\s*--- Content from referenced files[^]*/, '') : mail;
}

export function historyOf(records: Saved[]): Told[] {
  const calls = new Map<string, ToolCall>();
  return records.flatMap(({ type, timestamp: at, message: { parts = [] } = {} }): Told[] => {
    if (type === 'user') return [{ type: 'input', at, text: promptOf(parts.map(({ text }) => text).join('')) }];
    return parts.flatMap(({ text, thought, functionCall: use, functionResponse: result }): Told[] => {
      if (use) calls.set(use.id, callOf(use.id, use.name, use.args));
      const [call, { output = '', error } = {}] = [result && calls.get(result.id), result?.response];
      if (call) return endOf(call, error !== undefined, String(error ?? output));
      return text && type === 'assistant' ? [{ type: 'prose', of: thought ? 'thinking' : 'text', text }] : [];
    });
  });
}
