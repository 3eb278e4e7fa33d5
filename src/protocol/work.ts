// The [work] table of a team file.
import * as z from 'zod';
import { positiveDuration, teamShape } from './launch-schemas.js';

const command = (description: string): z.ZodOptional<z.ZodString> =>
  z.string().trim().min(1, 'It is empty, so give it some text or leave it out').optional().describe(description);
const harness = z.string().trim().toLowerCase();

/** A task has its own directory, prompt, worktree and base. */
const { cwd, 'initial-prompt': prompt, worktree, base, ...launchFlags } = teamShape();

export const workTable = z.strictObject({
  ...launchFlags,
  harness: harness.optional().describe('The harness that works on tasks.'),
  args: z.array(z.string()).default([]).describe("That harness's own arguments."),
  check: command('A shell command that has to pass on the merged result, such as "npm test".'),
  'check-timeout': positiveDuration('30m').default('30m').describe('How long the check may take.'),
  into: command('The branch to land on. Default: the one checked out when a task is added.'),
  parallel: z.int().min(1).default(3).describe('How many tasks may be under way at once.'),
  attempts: z.int().min(0).default(3).describe('How often a conflict or a red check goes back to the author.'),
  land: z.enum(['review', 'auto']).default('review').describe('Whether a green task waits for you.'),
  merge: z.enum(['squash', 'merge']).default('squash').describe('Whether a task lands as one commit or as a merge.'),
  reviewer: harness.optional().describe('Another harness, which reads the diff before you do.'),
  'reviewer-args': z.array(z.string()).default([]).describe("The reviewer's own arguments."),
  publish: command("A shell command to run in the task's worktree, in place of merging."),
  hire: z.array(z.string().trim().toLowerCase()).default([]).describe('The names of the agents that may add tasks.'),
});

export type WorkTable = z.infer<typeof workTable>;
