import * as z from 'zod';
import { teamShape, worktreeSetup } from './launch-schemas.js';
import { faultOfName, faultOfScope } from './names.js';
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

const scope = z
  .string()
  .trim()
  .toLowerCase()
  .superRefine((text, context) => {
    const fault = faultOfScope(text);
    if (fault) context.addIssue(fault);
  })
  .optional()
  .describe('Names its agents SCOPE/NAME, so that another project can have the same names.');

/** A team file, as far as it says what a bare name means. */
export const teamScope = z.object({ scope });

/** `nexus.toml`. */
export const teamFile = z.strictObject({
  scope,
  ...launchFlags,
  worktree: z
    .union([z.boolean(), worktreeSetup.partial()])
    .optional()
    .describe('true gives each agent a worktree. A table overrides the [worktree] settings for this team.'),
  work: workTable.optional(),
  agents: z.record(agentName, teamAgent).default({}),
});

export type TeamFile = z.infer<typeof teamFile>;
