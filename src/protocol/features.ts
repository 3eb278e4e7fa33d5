/** What a vendor may be unable to do, or to report, in one mode. Each has its name for people. */
export const FEATURES = {
  fork: '`fork`',
  fork_elsewhere: '`fork --worktree` and `--cwd`',
  adopt: '`adopt`',
  move: '`set --cwd`',
  thinking: 'Thinking',
  plan: 'Plans',
  command: 'Slash commands',
  usage: 'Token usage',
  live_usage: 'Usage within a turn',
  cost: 'Cost',
  sleep: 'Sleep',
  approval: 'Approvals',
  failure: 'Failed turns',
  limit: 'Provider limits',
  reset_time: 'Reset time',
  login: 'Refused logins',
  mcp: 'MCP tools',
  read_output: 'Output of reads',
  exit_code: 'Failed commands',
  question: 'Questions',
  plan_review: 'Plan reviews',
  reason: 'Reasons',
  always: '`--always`',
  edit_diff: 'Diffs in requests',
} as const;

export type Feature = keyof typeof FEATURES;
