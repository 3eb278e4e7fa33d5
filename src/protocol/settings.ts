import * as z from 'zod';
import { ALERT_KINDS, POWERS } from './choices.js';
import { durationOr, positiveDuration, settingsShape, worktreeSetup } from './launch-schemas.js';
import { timing } from './message.js';
import { publicAddress } from './web.js';

const lifetime = durationOr('forever', '30d');
const { copy, setup, teardown } = worktreeSetup.shape;
const cap = (usual: number, description: string): z.ZodDefault<z.ZodInt> =>
  z.int().min(0).default(usual).describe(description);

/** `<NEXUS_HOME>/config.toml`. The docs and the JSON Schema are generated from this. */
export const settings = z.strictObject({
  ...settingsShape(),
  limit_backoff: positiveDuration('1m')
    .default('1m')
    .describe('With `on_limit = "wait"`, the first of eight doubling waits at a limit that states no reset.'),
  timing: timing.default('interrupt').describe('What a message does to a busy agent.'),
  hop_limit: z.int().min(1).default(50).describe('How many messages agents may pass on in a row without a human.'),
  shared_servers: z
    .array(z.string())
    .default([])
    .describe('More programs that, once in the background, are left running when the agent that started them ends.'),
  agents: z
    .strictObject({
      forbid: z
        .array(z.enum(POWERS))
        .default([])
        .describe(`What agents and registered programs may not do: any of ${POWERS.join(', ')}.`),
      max_descendants: cap(16, 'How many running agents one agent may have launched, directly or through others.'),
      max_depth: cap(3, 'How many levels of agents there may be below one that you launched.'),
      max_launches: cap(64, 'How many agents may be launched by agents since you last acted.'),
      max_tasks: cap(50, 'How many tasks agents may add since you last acted. The rest are held.'),
    })
    .prefault({}),
  alerts: z
    .strictObject({
      kinds: z
        .array(z.enum(ALERT_KINDS))
        .default(ALERT_KINDS.filter((kind) => kind !== 'done'))
        .describe(`Which alerts fire: any of ${ALERT_KINDS.join(', ')}.`),
      message: z.boolean().default(true).describe('Show alerts as a tmux message.'),
      bell: z.boolean().default(true).describe('Ring the bell in tmux at an alert.'),
      command: z.string().default('').describe('A shell command to run at an alert. NEXUS_ALERT holds the text.'),
    })
    .prefault({}),
  web: z
    .strictObject({
      port: z.int().min(1).max(65_535).default(6398).describe('The loopback port of `nexus web`.'),
      url: publicAddress
        .default('')
        .describe('The address at which your phone reaches the web page. Pairing links and alerts then lead there.'),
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
  worktree: z
    .strictObject({ copy: copy.default([]), setup: setup.default(''), teardown: teardown.default('') })
    .prefault({}),
});

export type Settings = z.infer<typeof settings>;
