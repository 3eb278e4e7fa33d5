// The fixed sets of words. They are plain lists, so that a command can offer them without loading zod.
export const AGENT_MODES = ['headed', 'headless'] as const;
export const BACKEND_IDS = ['tmux', 'pty'] as const;
export const PERMISSIONS = ['ask', 'allow', 'deny'] as const;
/** What `on_limit` takes besides the id of a harness. */
export const LIMIT_WORDS = ['hold', 'wait'] as const;
export const AGENT_STATES = ['idle', 'waiting', 'offline', 'busy', 'limited', 'starting', 'asleep'] as const;
export const TIMINGS = ['interrupt', 'yield_turn', 'after_tool_loop', 'steer'] as const;
export const MESSAGE_STATES = ['queued', 'sending', 'delivered', 'done', 'failed', 'cancelled'] as const;
export const HELD_REASONS = [
  'scheduled',
  'starting',
  'busy',
  'waiting',
  'paused',
  'limited',
  'budget',
  'offline',
  'stopped',
  'loop',
  'version',
  'moved',
  'unreachable',
] as const;
export const TURN_OUTCOMES = ['completed', 'interrupted', 'failed'] as const;
export const ALERT_KINDS = [
  'waiting',
  'limited',
  'failed',
  'done',
  'review',
  'stuck',
  'message',
  'loop',
  'cap',
  'budget',
  'fault',
] as const;
export const TASK_STATES = [
  'queued',
  'working',
  'checking',
  'review',
  'landed',
  'published',
  'answered',
  'stuck',
  'cancelled',
] as const;

/** What an agent may do to others, unless the settings forbid it. */
export const POWERS = ['launch', 'approve', 'resume', 'stop', 'rename'] as const;

/** The tools of the `nexus` MCP server, for a harness that allows them one by one. */
export const MCP_TOOLS = ['dm', 'reply', 'broadcast', 'members', 'whoami', 'claim_name', 'read_log'] as const;

/** More of them, each offered only to an agent with that duty. */
export const DUTY_TOOLS = {
  author: ['task_submit', 'task_blocked'],
  reviewer: ['task_verdict'],
  hirer: ['task_add', 'tasks'],
} as const;
export const ALL_MCP_TOOLS = [...MCP_TOOLS, ...Object.values(DUTY_TOOLS).flat()];
/** The names of the arguments of them all. */
export const MCP_ARGUMENTS = new Set(
  'to message wait timeout timing key at project role name agent turns through summary reason approve comments text after no_code all'.split(
    ' ',
  ),
);
export type Duty = keyof typeof DUTY_TOOLS;
