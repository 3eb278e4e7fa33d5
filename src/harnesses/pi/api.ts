// The part of pi's extension API that Nexus uses.
import type { JsonObject } from '../../protocol/agent.js';

export type Content = string | Block[];
type Block =
  | { type: 'text'; text: string }
  | { type: 'thinking'; thinking: string }
  | { type: 'toolCall'; id: string; name: string; arguments: JsonObject }
  | { type: 'image' };

export interface Response {
  role: 'assistant';
  content: Block[];
  stopReason: string;
  errorMessage?: string;
  usage: Usage;
}

export interface Usage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  cost: { total: number };
}

export interface ToolResult {
  content: Content;
  details?: { patch?: unknown };
}

type Message =
  | Response
  | { role: 'user'; content: Content }
  | ({ role: 'toolResult'; toolCallId: string; isError: boolean; usage?: Usage } & ToolResult);

export interface Entry {
  timestamp: string;
  message?: Message;
  customType?: string;
  content?: Content;
}

export interface Context {
  cwd: string;
  mode: string;
  model?: { provider: string; id: string };
  modelRegistry: { hasConfiguredAuth(model: object): boolean };
  sessionManager: { getSessionId(): string; getSessionFile(): string | undefined; getBranch(): Entry[] };
  ui: { notify(text: string, level: 'error'): void };
  isIdle(): boolean;
  abort(): void;
}

interface Events {
  project_trust: object;
  session_start: { reason: 'startup' | 'reload' | 'new' | 'resume' | 'fork' };
  session_shutdown: object;
  session_before_compact: { reason: string };
  session_compact: { compactionEntry: { usage?: Usage } };
  session_compact_failed: { aborted: boolean; errorMessage?: string };
  session_before_tree: { preparation: { userWantsSummary: boolean } };
  model_select: object;
  input: { text: string; source: string };
  before_agent_start: { systemPromptOptions: { sections: Record<string, string> } };
  agent_start: object;
  turn_start: object;
  after_provider_response: { status: number; headers: Record<string, string> };
  message_update: { assistantMessageEvent: { type: string; delta: string } };
  message_end: { message: Message };
  tool_execution_start: { toolCallId: string; toolName: string; args: JsonObject };
  tool_execution_end: { toolCallId: string; result: ToolResult; isError: boolean };
  turn_end: { outcome: string; entries: object[] };
  agent_settled: { aborted: boolean };
  ui_prompt_start: { title?: string };
  ui_prompt_end: object;
}

export interface Pi {
  on<Name extends keyof Events>(name: Name, handler: (event: Events[Name], context: Context) => unknown): void;
  sendUserMessage(text: string, options: { deliverAs: 'followUp' }): void;
  registerMcpServer(name: string, server: object): void;
}
