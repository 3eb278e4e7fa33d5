import * as z from 'zod';
import { teamShape, worktreeSetup } from './launch-schemas.js';
import { faultOfName } from './names.js';
import { workTable } from './work.js';

export const TEAM_FILE_NAME = 'nexus.toml';

/** The launch flags, which may also stand at the top of the file as defaults. */
const launchFlags = {
  ...teamShape(),
  detach: z.boolean().optional().describe('"nexus up" never attaches, so this changes nothing.'),
};

const teamAgent = z.strictObject({
  harness: z.string(),
  args: z.array(z.string()).optional().describe("The harness's own arguments."),
  ...launchFlags,
});

const agentName = z.string().superRefine((name, context) => {
  const fault = faultOfName(name.toLowerCase());
  if (fault) context.addIssue(fault);
});

/** `nexus.toml`. */
export const teamFile = z.strictObject({
  ...launchFlags,
  worktree: z
    .union([z.boolean(), worktreeSetup.partial()])
    .optional()
    .describe('true gives each agent a worktree. A table overrides the [worktree] settings for this team.'),
  work: workTable.optional(),
  agents: z.record(agentName, teamAgent).default({}),
});

export type TeamFile = z.infer<typeof teamFile>;
