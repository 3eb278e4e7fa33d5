// The package's public API.
export type { AddedHarness, AddedProgram, AvailableHarness, AvailableHarnesses, Download } from '../protocol/adding.js';
export type { Adoptable } from '../protocol/adoption.js';
export type {
  Agent,
  AgentMode,
  AgentState,
  Approval,
  BackendId,
  Permissions,
  Removed,
  Retried,
  Waited,
} from '../protocol/agent.js';
export type { Budget, Cap, Spend } from '../protocol/budget.js';
export { NexusError, type ErrorCode } from '../protocol/errors.js';
export type { Action, Alert, Alerted, NexusEvent, WorktreeRemoved } from '../protocol/events.js';
export type { Finding, HarnessCheck } from '../protocol/harness-check.js';
export type { HarnessInfo } from '../protocol/harness-info.js';
export type { LinkFault, Machine } from '../protocol/machine.js';
export type { Failure, HeldReason, Message, MessageState, Timing } from '../protocol/message.js';
export type { AgentRequest, Answered, Question, Reply } from '../protocol/request.js';
export type { CutTurn, Restored } from '../protocol/restore.js';
export type { PlanEntry, Row, ToolKind, TurnOutcome, Usage } from '../protocol/row.js';
export type { Installed, Service, ServiceManager, Uninstalled } from '../protocol/service.js';
export { standingOf, type Standing } from '../protocol/standing.js';
export type { Checkout, Diff, Task, TaskBoard, TaskCheck, TaskError, TaskHold, TaskState } from '../protocol/task.js';
export type { LastTurn } from '../protocol/turn.js';
export type { AgentUsage, GroupUsage, UsageGroup, UsageTotals } from '../protocol/usage-report.js';
export type { Device } from '../protocol/web.js';
export type { Pruned, Worktree } from '../protocol/worktree.js';
export { Nexus } from './nexus.js';
export type * from './options.js';
