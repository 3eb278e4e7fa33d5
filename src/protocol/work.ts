// The [work] table of a team file.
import * as z from 'zod';
import { THIS_MACHINE } from './address.js';
import { positiveDuration, teamShape } from './launch-schemas.js';

const PARALLEL = 3;

const command = (description: string): z.ZodOptional<z.ZodString> =>
  z.string().trim().min(1, 'It is empty, so give it some text or leave it out').optional().describe(description);
const places = z.int().min(1);
const machine = z.string().regex(/[^\s,]/, 'It is empty, so name a machine or leave it out');
const harness = z.string().trim().toLowerCase();

/** A task has its own directory, prompt, worktree and base. */
const { cwd, 'initial-prompt': prompt, worktree, base, ...launchFlags } = teamShape();

export const workTable = z.strictObject({
  ...launchFlags,
  harness: harness.optional().describe('The harness that works on tasks.'),
  on: z
    .union([machine, z.array(machine).min(1, 'It is empty, so name a machine or leave it out')])
    .optional()
    .describe('The machines that tasks are spread over. "local" is this one, and the default.'),
  args: z.array(z.string()).default([]).describe("That harness's own arguments."),
  check: command('A shell command that has to pass on the merged result, such as "npm test".'),
  'check-timeout': positiveDuration('30m').default('30m').describe('How long the check may take.'),
  into: command('The branch to land on. Default: the one checked out when a task is added.'),
  parallel: z
    .union([places, z.record(z.string(), places)])
    .default(PARALLEL)
    .describe('How many tasks may be under way at once on each machine, or a table of that by machine.'),
  attempts: z.int().min(0).default(3).describe('How often a conflict or a failed check goes back to the author.'),
  land: z
    .enum(['review', 'auto'])
    .default('review')
    .describe('Whether a task that has passed its check waits for you.'),
  merge: z.enum(['squash', 'merge']).default('squash').describe('Whether a task lands as one commit or as a merge.'),
  reviewer: harness.optional().describe('Another harness, which reads the diff before you do.'),
  'reviewer-args': z.array(z.string()).default([]).describe("The reviewer's own arguments."),
  publish: command("A shell command to run in the task's worktree, in place of merging."),
  hire: z.array(z.string().trim().toLowerCase()).default([]).describe('The names of the agents that may add tasks.'),
});

export type WorkTable = z.infer<typeof workTable>;

/** A team file, as far as it says where tasks run. */
interface Spread {
  on?: unknown;
  work?: WorkTable;
}

/** By a task's own `--on`, by `on` under [work], or else at the top of the file. */
export function machinesOf({ on, work }: Spread = {}, own?: string | null): string[] {
  const listed = [own ?? work?.on ?? (on as string | undefined) ?? []].flat().flatMap((each) => each.split(','));
  const names = listed.map((name) => name.trim().toLowerCase()).filter(Boolean);
  return names.length > 0 ? [...new Set(names)] : [THIS_MACHINE];
}

export function parallelOn({ work }: Spread, machine = THIS_MACHINE): number {
  const { parallel = PARALLEL } = work ?? {};
  if (typeof parallel === 'number') return parallel;
  return Object.entries(parallel).find(([name]) => name.toLowerCase() === machine)?.[1] ?? PARALLEL;
}
