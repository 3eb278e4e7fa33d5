import * as z from 'zod';

export const agentMode = z.enum(['headed', 'headless']);
export const backendId = z.enum(['tmux', 'pty']);
export const permissions = z.enum(['ask', 'allow', 'deny']);
export const environment = z.record(z.string(), z.string());
export const jsonObject = z.record(z.string(), z.unknown());
export const approval = z.object({ id: z.string(), title: z.string() });
export const providerLimit = z.object({ resetsAt: z.string().nullable() });
export const processId = z.object({ pid: z.number(), started: z.string() });

export type AgentMode = z.infer<typeof agentMode>;
export type BackendId = z.infer<typeof backendId>;
export type Permissions = z.infer<typeof permissions>;
export type JsonObject = z.infer<typeof jsonObject>;
export type Approval = z.infer<typeof approval>;
export type ProviderLimit = z.infer<typeof providerLimit>;
export type AgentState = 'starting' | 'idle' | 'busy' | 'waiting' | 'limited' | 'offline';

/** An agent as commands and scripts see it. */
export interface Agent {
  sessionId: string;
  name: string | null;
  harness: string;
  mode: AgentMode;
  backend: BackendId | null;
  cwd: string;
  project: string | null;
  role: string | null;
  state: AgentState;
  /** What it is doing, what it waits for, or why it is offline. */
  detail: string | null;
  /** When it entered this state. */
  since: string;
  paused: boolean;
  queued: number;
  /** The harness's process. */
  pid: number | null;
  resumeId: string | null;
  tmux: { socket: string; pane: string } | null;
  approvals: Approval[];
  /** When the provider says that its limit lifts. */
  resetsAt: string | null;
  /** Input and output tokens over all its turns. */
  tokens: number;
  worktree: { path: string; branch: string } | null;
}
