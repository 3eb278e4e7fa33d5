import { parse } from 'shell-quote';
import * as z from 'zod';
import { jsonObject } from '../../protocol/agent.js';
import { messageIdsIn } from '../../protocol/envelope.js';
import type { ToolCall } from '../../protocol/row.js';
import type { BridgeEvent } from '../bridge.js';
import { diffOf, toolCall } from '../shared/tools.js';
import { inPlainWords } from './side-questions.js';

/** Starts the client id of every prompt that carries mail. */
export const MAIL_PREFIX = 'nexus-';
/** The same for a prompt that Nexus words for whoever has answered a request. */
export const ANSWER_PREFIX = 'answer-';

const text = z.string().catch('');
const joinedText = z
  .array(z.object({ text: z.string().optional() }))
  .transform((parts) => parts.flatMap((part) => part.text ?? []).join('\n'))
  .catch('');
const mcpOutcome = z.object({
  result: z.object({ content: joinedText }).nullish(),
  error: z.object({ message: text }).nullish(),
});
const tool = z.object({ id: z.string(), status: text });
const action = z.object({ type: z.string(), command: text, path: text });
export const change = z.object({
  path: z.string(),
  kind: z.object({ type: z.string(), move_path: z.string().nullish() }),
  diff: text,
});

const toolItem = z.discriminatedUnion('type', [
  tool.extend({
    type: z.literal('commandExecution'),
    command: z.string(),
    commandActions: z.array(action).catch([]),
    aggregatedOutput: text,
  }),
  tool.extend({ type: z.literal('fileChange'), changes: z.array(change) }),
  tool.extend({
    type: z.literal('mcpToolCall'),
    server: text,
    tool: text,
    arguments: jsonObject.catch({}),
    ...mcpOutcome.shape,
  }),
  tool.extend({ type: z.literal('dynamicToolCall'), tool: text, arguments: jsonObject.catch({}) }),
  tool.extend({
    type: z.literal('collabAgentToolCall'),
    tool: text,
    prompt: text,
    receiverThreadIds: z.array(z.string()).catch([]),
  }),
  tool.extend({
    type: z.literal('subAgentActivity'),
    // A fourth kind, `completed`, is no call of the agent's.
    kind: z.enum(['started', 'interacted', 'interrupted']),
    agentThreadId: z.string(),
    agentPath: text,
  }),
  tool.extend({ type: z.literal(['sleep', 'imageGeneration']) }),
  tool.extend({ type: z.literal('webSearch'), query: text }),
  tool.extend({ type: z.literal('imageView'), path: text }),
]);

const proseItem = z.discriminatedUnion('type', [
  z.object({ type: z.literal('userMessage'), clientId: text, content: joinedText }),
  z.object({ type: z.literal('hookPrompt'), fragments: joinedText }),
  z.object({ type: z.enum(['agentMessage', 'plan']), text: z.string() }),
  z.object({ type: z.literal('reasoning'), summary: z.array(text).catch([]), content: z.array(text).catch([]) }),
  z.object({ type: z.literal('contextCompaction') }),
]);

export type Change = z.infer<typeof change>;
type ToolItem = z.infer<typeof toolItem>;

export function itemStarted(item: unknown): BridgeEvent[] {
  const { data } = toolItem.safeParse(item);
  return data ? callsOf(data).map((call) => ({ type: 'tool_start', call })) : [];
}

export function itemCompleted(item: unknown): BridgeEvent[] {
  const { data } = toolItem.safeParse(item);
  if (!data) return proseCompleted(item);
  // Its row ends with the subagent's report.
  if (startsSubagent(data)) return itemStarted(item);
  const failed = data.status === 'failed' || data.status === 'declined';
  return callsOf(data).map((call) => ({ type: 'tool_end', call, failed, output: outputOf(data) }));
}

/** The subagents that a finished item names, in either of Codex's protocols, and its call if it started them. */
export function subagentsIn(item: unknown): { threadIds: string[]; startedBy?: ToolCall } {
  const { data } = toolItem.safeParse(item);
  const startedBy = data && startsSubagent(data) ? callsOf(data)[0] : undefined;
  if (data?.type === 'subAgentActivity') return { threadIds: [data.agentThreadId], startedBy };
  return { threadIds: data?.type === 'collabAgentToolCall' ? data.receiverThreadIds : [], startedBy };
}

/** The command as the model wrote it, without the `bash -lc` that Codex puts around it. */
export function unwrapCommand(command: string): string {
  const script = /^\S*sh -l?c (.*)$/s.exec(command)?.[1];
  try {
    const [word, ...more] = parse(script ?? '');
    return typeof word === 'string' && more.length === 0 ? word : command;
  } catch {
    return command;
  }
}

function mcpOutput({ result, error }: z.infer<typeof mcpOutcome>): string {
  return error?.message ?? result?.content ?? '';
}

function startsSubagent(item: ToolItem): boolean {
  if (item.type === 'subAgentActivity') return item.kind === 'started';
  return item.type === 'collabAgentToolCall' && item.tool === 'spawnAgent' && item.receiverThreadIds.length > 0;
}

function proseCompleted(item: unknown): BridgeEvent[] {
  const { data } = proseItem.safeParse(item);
  switch (data?.type) {
    case undefined:
      return [];
    case 'userMessage': {
      if (data.clientId.startsWith(MAIL_PREFIX)) return [{ type: 'confirmed', ids: messageIdsIn(data.content) }];
      const said = inPlainWords(data.content);
      // Another agent may have answered, so it is no input of the person's.
      if (data.clientId.startsWith(ANSWER_PREFIX)) return [{ type: 'notice', text: `Codex was told: ${said}` }];
      return [{ type: 'input', text: said }];
    }
    case 'hookPrompt':
      return [{ type: 'input', text: data.fragments, own: true }];
    case 'agentMessage':
    case 'plan':
      return data.text ? [{ type: 'prose', of: 'text', text: data.text }] : [];
    case 'reasoning': {
      const thought = (data.summary.length > 0 ? data.summary : data.content).join('\n\n');
      return thought ? [{ type: 'prose', of: 'thinking', text: thought }] : [];
    }
    case 'contextCompaction':
      return [{ type: 'notice', text: 'Codex compacted the conversation.' }];
  }
}

function callsOf(item: ToolItem): ToolCall[] {
  const { id, type: name } = item;
  switch (item.type) {
    case 'commandExecution':
      return [commandCall(item)];
    case 'fileChange':
      return item.changes.map(({ path, kind, diff }, index) =>
        toolCall({ id: `${id}:${index}`, tool: 'edit', name, input: { path }, diff: hunksOf(kind.type, diff) }),
      );
    case 'mcpToolCall':
      return [toolCall({ id, tool: 'mcp', name: `${item.server}.${item.tool}`, input: item.arguments })];
    case 'dynamicToolCall':
      return [toolCall({ id, tool: 'other', name: item.tool, input: item.arguments })];
    case 'collabAgentToolCall':
      return [toolCall({ id, tool: 'task', name: item.tool, input: item.prompt ? { prompt: item.prompt } : {} })];
    case 'subAgentActivity':
      return [toolCall({ id, tool: 'task', name: item.kind, title: item.agentPath, input: { agent: item.agentPath } })];
    case 'sleep':
    case 'imageGeneration':
      return [toolCall({ id, tool: 'other', name, input: {} })];
    case 'webSearch':
      return [toolCall({ id, tool: 'fetch', name, input: { query: item.query } })];
    case 'imageView':
      return [toolCall({ id, tool: 'read', name, input: { path: item.path } })];
  }
}

/** Codex reads and searches through the shell, and says what it takes a command to do. */
function commandCall(item: Extract<ToolItem, { type: 'commandExecution' }>): ToolCall {
  const { id, type: name } = item;
  const command = unwrapCommand(item.command);
  // It overlooks parts such as `echo`, so only its reading of the whole command counts.
  const whole = item.commandActions.find((each) => each.command === command);
  if (whole?.type === 'read') return toolCall({ id, tool: 'read', name, input: { path: whole.path, command } });
  if (whole?.type === 'search') return toolCall({ id, tool: 'search', name, title: command, input: { command } });
  return toolCall({ id, tool: 'shell', name, input: { command } });
}

/** For a file that is added or deleted, Codex gives its content in place of a diff. */
export function hunksOf(kind: string, diff: string): string | undefined {
  if (kind === 'add') return diffOf('', diff);
  return kind === 'delete' ? diffOf(diff, '') : diff.trimEnd();
}

function outputOf(item: ToolItem): string {
  if (item.status === 'declined') return 'Declined.';
  if (item.type === 'commandExecution') return item.aggregatedOutput;
  return item.type === 'mcpToolCall' ? mcpOutput(item) : '';
}
