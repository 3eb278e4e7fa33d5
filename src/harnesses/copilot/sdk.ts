// The part of Copilot's SDK that the extension uses. Copilot brings the SDK itself.
import type { JsonObject } from '../../protocol/agent.js';

export interface PermissionPrompt {
  kind: string;
  intention?: string;
  operation?: string;
  fullCommandText?: string;
  commandIdentifiers?: string[];
  canOfferSessionApproval?: boolean;
  fileName?: string;
  diff?: string;
  paths?: string[];
  serverName?: string;
  toolName?: string;
}

interface Data {
  'user.message': { content: string; delivery?: string; source?: string; isAutopilotContinuation?: boolean };
  'assistant.message': { content: string; reasoningText?: string };
  'assistant.usage': { model: string; inputTokens?: number; outputTokens?: number; cacheReadTokens?: number };
  'assistant.turn_start': object;
  'assistant.idle': { aborted?: boolean };
  'session.idle': object;
  'session.error': { errorType: string; message: string };
  'session.model_change': { newModel: string };
  'session.todos_changed': object;
  abort: object;
  'tool.execution_start': { toolCallId: string; toolName: string; arguments?: JsonObject; mcpServerName?: string };
  'tool.execution_complete': {
    toolCallId: string;
    success: boolean;
    result?: { content: string };
    error?: { message: string };
    shellExecution?: { exitCode?: number };
  };
  'permission.requested': {
    requestId: string;
    permissionRequest: PermissionPrompt;
    promptRequest?: PermissionPrompt;
    resolvedByHook?: boolean;
  };
  'elicitation.requested': { requestId: string; elicitationSource?: string };
  'exit_plan_mode.requested': { requestId: string; summary: string; planContent: string };
}

/** `agentId` is a subagent's. There are many more types. */
export type SessionEvent = {
  [Type in keyof Data]: { type: Type; data: Data[Type]; timestamp: string; agentId?: string };
}[keyof Data];

type Settle = (request: { requestId: string; result?: unknown; response?: unknown }) => Promise<unknown>;

export interface Session {
  sessionId: string;
  on(listener: (event: SessionEvent) => void): void;
  getEvents(): Promise<SessionEvent[]>;
  send(message: { prompt: string; mode: 'enqueue' | 'immediate' }): Promise<string>;
  abort(): Promise<void>;
  rpc: {
    interruptMainTurn(request: object): Promise<unknown>;
    gitHubAuth: { getStatus(): Promise<{ isAuthenticated: boolean }> };
    metadata: { isProcessing(): Promise<{ processing: boolean }> };
    plan: { readSqlTodos(): Promise<{ rows: { title?: string; status?: string }[] }> };
    queue: { pendingItems(): Promise<{ items: unknown[]; steeringMessages: string[] }> };
    tasks: { list(): Promise<{ tasks: { type: string; status: string; attachmentMode?: string }[] }> };
    permissions: { handlePendingPermissionRequest: Settle };
    ui: Record<'handlePendingElicitation' | 'handlePendingExitPlanMode', Settle>;
  };
}

export interface Sdk {
  joinSession(config: object): Promise<Session>;
}
