import * as z from 'zod';
import { backendId, permissions } from './agent.js';
import { faultOfName } from './names.js';
import { worktreeOverrides } from './settings.js';

const flag = z.boolean().optional();
const text = z.string().optional();

/** The launch flags, which may also stand at the top of the file as defaults. */
const launchFlags = {
  project: text,
  role: text,
  cwd: text.describe('Relative to this file. Default: its directory.'),
  env: z.record(z.string(), z.string()).optional(),
  headless: flag,
  tui: flag,
  detach: flag.describe('"nexus up" never attaches, so this changes nothing.'),
  backend: backendId.optional(),
  tmux: flag,
  window: flag,
  split: flag,
  permissions: permissions.optional(),
  'accept-from': z.union([z.string(), z.array(z.string())]).optional(),
};

const teamAgent = z.strictObject({
  harness: z.string(),
  args: z.array(z.string()).optional().describe("The harness's own arguments."),
  'initial-prompt': text,
  worktree: z.union([z.boolean(), z.string()]).optional().describe('true, or the name of its branch.'),
  ...launchFlags,
});

const agentName = z.string().superRefine((name, context) => {
  const fault = faultOfName(name.toLowerCase());
  if (fault) context.addIssue(fault);
});

/** `nexus.toml`. */
export const teamFile = z.strictObject({
  ...launchFlags,
  worktree: worktreeOverrides.optional().describe('Overrides the [worktree] settings for this team.'),
  agents: z.record(agentName, teamAgent),
});

export type TeamFile = z.infer<typeof teamFile>;
