import * as z from 'zod';
import { parseDuration } from '../system/duration.js';
import { backendId } from './agent.js';
import { timing } from './message.js';

const lifetime = z
  .string()
  .refine(
    (text) => text === 'forever' || parseDuration(text) !== undefined,
    'expected a duration such as "30d", or "forever"',
  );

const copy = z.array(z.string()).describe('Ignored files or folders to copy into a new worktree, such as ".env".');
const setup = z.string().describe('A shell command to run in a new worktree, such as "npm ci".');

/** What a team file or a script may set in place of the `[worktree]` settings. */
export const worktreeOverrides = z.strictObject({ copy, setup }).partial();

/** `<NEXUS_HOME>/config.toml`. The docs and the JSON Schema are generated from this. */
export const settings = z.strictObject({
  backend: backendId.default('tmux').describe('Where a headed agent runs.'),
  timing: timing.default('interrupt').describe('What a message does to a busy agent.'),
  hop_limit: z.int().min(1).default(50).describe('How many messages agents may pass on in a row without a human.'),
  alerts: z
    .strictObject({
      message: z.boolean().default(true).describe('Show alerts as a tmux message.'),
      bell: z.boolean().default(true).describe('Ring the bell in tmux at an alert.'),
      command: z
        .string()
        .default('')
        .describe('A shell command to run at an alert, with NEXUS_ALERT, NEXUS_ALERT_KIND and NEXUS_ALERT_AGENT set.'),
    })
    .prefault({}),
  retention: z
    .strictObject({
      messages: lifetime
        .default('90d')
        .describe('How long ended messages are kept at least. Dead letters stay until purged.'),
      records: lifetime
        .default('forever')
        .describe("How long an agent's turns are kept at least. Trimmed while it is offline."),
    })
    .prefault({}),
  worktree: z.strictObject({ copy: copy.default([]), setup: setup.default('') }).prefault({}),
});

export type Settings = z.infer<typeof settings>;
export type WorktreeSetup = Settings['worktree'];
