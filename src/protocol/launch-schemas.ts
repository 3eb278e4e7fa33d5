// The table of launch options as zod shapes: for the request, for a team file and for the settings.
import * as z from 'zod';
import { parseDuration } from '../system/duration.js';
import { environment } from './agent.js';
import { BUDGET_FORMS, parseCap } from './budget.js';
import { LIMIT_WORDS } from './choices.js';
import { launchOptions, type LaunchChoices, type LaunchOption } from './launch-options.js';
import { HARNESS_ID } from './manifest.js';

type Shape = Record<string, z.ZodType>;

export const label = z.string().max(200, 'Keep it to 200 characters');

const budget = z
  .union([z.string(), z.number()])
  .refine((written) => parseCap(written) !== undefined, `expected ${BUDGET_FORMS}`);

/** The words are spelt out for editors, which complete from the schema. */
const onLimit = z.union([
  z.enum(LIMIT_WORDS),
  z.string().refine((text) => HARNESS_ID.test(text.toLowerCase()), 'expected "hold", "wait" or a harness'),
]);

export function positiveDuration(example: string): z.ZodString {
  return z.string().refine((text) => (parseDuration(text) ?? 0) > 0, `expected a duration such as "${example}"`);
}

export function durationOr(word: string, example: string): z.ZodString {
  const isValid = (text: string): boolean => text.toLowerCase() === word || parseDuration(text) !== undefined;
  return z.string().refine(isValid, `expected a duration such as "${example}", or "${word}"`);
}

/** What makes a new worktree ready to run, and undoes that. */
export const worktreeSetup = z.strictObject({
  copy: z
    .array(z.string())
    .describe('Ignored files, folders or patterns to copy into a new worktree, such as ".env*".'),
  setup: z.string().describe('A shell command to run in a new worktree, such as "npm ci".'),
  teardown: z
    .string()
    .describe('A shell command to run in a worktree before it is removed, such as "docker compose down".'),
});

/** What a client adds to each request that makes an agent. */
export const launchCall = {
  /** The launching terminal, which makes the agent headed unless its options say otherwise. */
  terminal: z.object({ columns: z.number(), rows: z.number() }).optional(),
  /** The session id to give it. A launch with the id of one that was cut short finishes that one. */
  id: z
    .string()
    .regex(/^s_[a-z0-9]{1,32}$/)
    .optional(),
  /** The launch with this id is known to have been saved, so its agent is not to be made anew. */
  saved: z.boolean().default(false),
};

export function requestShape(): {
  [Key in keyof LaunchChoices]-?: z.ZodOptional<z.ZodType<LaunchChoices[Key], LaunchChoices[Key]>>;
} {
  return Object.fromEntries(launchOptions().map((option) => [option.key, valueOf(option).optional()])) as never;
}

/** Each flag but `--name`, which is the name of the agent's table. */
export function teamShape(): Shape {
  const shape: Shape = {};
  for (const option of launchOptions().filter(({ key }) => key !== 'name')) {
    if (option.description) shape[option.flag] = asWritten(option).optional();
    for (const [flag, { description }] of Object.entries(option.switches ?? {}))
      shape[flag] = z.boolean().optional().describe(description);
  }
  return shape;
}

export function settingsShape(): Shape {
  return Object.fromEntries(
    launchOptions().flatMap(({ setting, ...option }) =>
      setting ? [[option.settingKey, valueOf(option).default(setting.default).describe(setting.description)]] : [],
    ),
  );
}

function valueOf(option: LaunchOption): z.ZodType {
  switch (option.type) {
    case 'text':
    case 'path':
      return z.string();
    case 'label':
      return label;
    case 'limit':
      return onLimit;
    case 'duration':
      return durationOr('never', '30m');
    case 'budget':
      return budget;
    case 'choice':
      return z.enum(option.choices);
    case 'list':
      return z.array(z.string());
    case 'variables':
      return environment;
    case 'worktree':
      return worktreeSetup.extend({ branch: z.string() }).partial();
  }
}

function asWritten(option: LaunchOption): z.ZodType {
  switch (option.type) {
    case 'path':
      return z.string().describe('Relative to this file. Default: its directory.');
    case 'list':
      return z.union([z.string(), z.array(z.string())]).describe(option.description ?? '');
    case 'worktree':
      return z.union([z.boolean(), z.string()]).describe('true, or the name of its branch.');
    default:
      return valueOf(option).describe(option.description ?? '');
  }
}
