import * as z from 'zod';
import { FEATURES, type Feature } from './features.js';
import { PLACEHOLDERS, placeholdersIn } from './placeholders.js';

export const HARNESS_ID = /^[a-z][a-z0-9_-]{0,63}$/;

const template = z.string().check(({ value, issues }) => {
  const unknown = placeholdersIn(value).find((name) => !PLACEHOLDERS.some((known) => known === name));
  const message = `{${unknown}} is no placeholder. They are ${PLACEHOLDERS.map((name) => `{${name}}`).join(', ')}`;
  if (unknown) issues.push({ code: 'custom', input: value, message });
});
const templates = z.array(template).default([]);
const withId = z
  .array(template)
  .refine((words) => words.some((word) => word.includes('{id}')), 'it must hold {id}, for the conversation')
  .optional();
const pattern = z
  .string()
  .min(1)
  .check(({ value, issues }) => {
    try {
      new RegExp(value, 'm');
    } catch (error) {
      issues.push({ code: 'custom', input: value, message: (error as Error).message });
    }
  })
  .optional();
const flag = z.string().regex(/^--?[^-\s=]\S*$/, 'a flag starts with "-" or "--", and is one word');
const spellings = z.array(flag).default([]);
const largestPrompt = z.int().min(1000).optional().describe('The most characters that one prompt may have.');
const lacks = z
  .partialRecord(z.enum(Object.keys(FEATURES) as Feature[]), z.string().min(1))
  .default({})
  .describe('What it cannot do in this mode, each with what happens instead.');

const command = z.strictObject({
  program: z
    .string()
    .min(1)
    .optional()
    .describe('A name on PATH, or a path: relative to this file, or starting with ~. A profile needs none.'),
  args: z.array(z.string()).default([]).describe("The program's first arguments. Launch argv is appended."),
  harness_args: z
    .array(z.string())
    .optional()
    .describe('For a profile with a wrapper: the arguments of the harness. All of "args" are then the wrapper\'s.'),
  cwd: z.string().min(1).optional().describe('A directory to run in, whatever the launch says.'),
  env: z.record(z.string(), z.string()).default({}).describe('Variables to add to its environment.'),
  config_variables: z
    .array(z.string().min(1))
    .optional()
    .describe('Variables that say where its settings and conversations live. Their values are stored for revivals.'),
});

const flags = z.strictObject({
  resume: spellings.describe('Flags whose value is a conversation to go on with.'),
  once: spellings.describe('Flags with no value that a revival leaves out, such as --continue.'),
  prompt: spellings.describe('Flags whose value is a first prompt, which a revival leaves out.'),
  words_are_prompt: z.boolean().default(false).describe('The TUI takes plain words as a first prompt.'),
  words_refused: z.string().min(1).optional().describe('Why its TUI must not get plain words, if it must not.'),
  lists: spellings.describe('Flags that take every word up to the next flag.'),
  switches: spellings.describe('Flags that take no value, so that a word after one is plain.'),
  options: z
    .record(z.string(), z.array(flag))
    .default({})
    .describe('For each ACP option, the flags that set it for a headless agent. The program does not get them.'),
  variables: z
    .record(z.string(), z.array(flag))
    .default({})
    .describe('The same for variables, where an agent would save an option in its settings.'),
  refused: z.record(flag, z.string().min(1)).default({}).describe('Flags that would break its TUI bridge, and why.'),
});

const tools = z.strictObject({
  args: templates.describe('Arguments that give a headless agent the Nexus tools, if it ignores mcpServers.'),
  env: z.record(z.string(), template).default({}).describe('Variables that do the same.'),
  server: z
    .record(z.string(), z.json())
    .default({})
    .describe("Keys to add to the server's entry, which is {mcp_server} and is in {mcp_config}."),
  shell: z.boolean().default(false).describe('It has no MCP client, and is told to run the nexus command.'),
});

const keyPath = z.string().min(1).optional();
const notification = z.strictObject({
  method: z.string().min(1).describe("The notification's method."),
  client_meta: z
    .record(z.string(), z.json())
    .optional()
    .describe("The _meta of the client's capabilities that asks for it."),
  unless: keyPath.describe(
    "Where its parameters show that it is to be ignored, such as a subagent's id. Keys have dots between.",
  ),
  model: keyPath.describe('Where they name the model that answers.'),
  error: keyPath.describe('Where they have the text of an error that fails the turn.'),
  error_kind: keyPath.describe('Where they have the kind of that error.'),
  limit: z.array(z.string()).default([]).describe('The kinds that mean a provider limit.'),
  login: z.array(z.string()).default([]).describe('The kinds that mean a refused login.'),
});

const headed = z.strictObject({
  program: z.string().min(1).optional().describe('The TUI, if it is not command.program.'),
  args: templates.describe("The TUI's first arguments. Launch argv is appended."),
  env: z.record(z.string(), template).default({}).describe('Variables for the TUI, besides those of command.env.'),
  side: templates.describe('A program, with its arguments, that runs beside the TUI and speaks for it.'),
  resume: withId.describe('The arguments that open the conversation {id}.'),
  fork: withId.describe('The arguments that open a copy of the conversation {id}.'),
  gone: pattern.describe('Matches its last output when it exits because that conversation does not exist.'),
  empty_prompt: pattern.describe('Matches its screen only while nothing is typed. Without it, it never sleeps.'),
  startup_seconds: z.int().min(1).max(3600).default(60).describe('With no "ready" for this long, it shows as waiting.'),
  interrupt: z
    .enum(['cancel', 'steer'])
    .default('cancel')
    .describe('Whether interrupt mail ends the running turn, or joins it.'),
  steer: z.boolean().default(false).describe('Mail can join a running turn without loss.'),
  largest_prompt: largestPrompt,
  lacks,
});

const about = z.strictObject({
  name: z.string().min(1).describe('What its makers call it.'),
  registry_ids: z.array(z.string()).default([]).describe('Its ids in the ACP registry, which lead to this manifest.'),
  packages: z
    .array(
      z.strictObject({
        npm: z.string().optional().describe('NAME, or NAME@VERSION if that is not the "tested" one.'),
        pypi: z.string().optional().describe('The same for a Python package.'),
        programs: z.array(z.string()).describe('The programs that it brings.'),
      }),
    )
    .default([])
    .describe('What --download installs.'),
  program_variables: z
    .record(z.string(), z.string())
    .default({})
    .describe('Variables that tell one of its programs where another is, each with the name of that other.'),
});

/** What only a manifest with no `extends` may have. */
const OWN_KEYS = ['tested', 'about', 'usage', 'options', 'flags', 'tools', 'notification', 'lacks', 'headed'] as const;

/** `<NEXUS_HOME>/harnesses/<id>.toml`: how to run an ACP agent and a TUI or, with `extends`, a built-in harness. */
export const manifest = z
  .strictObject({
    extends: z.string().optional().describe('The id of a built-in harness. It makes this a profile of that one.'),
    tested: z.string().min(1).optional().describe('The version of the agent that this manifest was tested with.'),
    about: about.optional().describe('What "nexus harness add" reads from a manifest that Nexus ships.'),
    usage: z
      .enum(['turn', 'process', 'conversation'])
      .optional()
      .describe('What the tokens in the reply to an ACP prompt count. Without it, Nexus tells by how they change.'),
    command: command.prefault({}),
    options: z
      .record(z.string(), z.union([z.string(), z.boolean()]))
      .optional()
      .describe('ACP configuration options, by id or category, such as model and mode.'),
    flags: flags.optional(),
    tools: tools.optional(),
    notification: notification
      .optional()
      .describe('For an ACP agent that tells a failure or its model only in a notification of its own.'),
    limits: z
      .strictObject({
        error_codes: z
          .array(z.union([z.int(), z.string()]))
          .default([])
          .describe("JSON-RPC error codes, or texts in an error's data.code, that mean a provider limit."),
        largest_prompt: largestPrompt,
      })
      .prefault({}),
    lacks: lacks.unwrap().optional().describe('What it cannot do headless, each with what happens instead.'),
    headed: headed.optional(),
  })
  .check(({ value, issues }) => {
    const { extends: base, command, limits } = value;
    const refuse = (path: string[], input: unknown, message: string): void =>
      void issues.push({ code: 'custom', path, input, message });
    if (base !== undefined) {
      if (limits.error_codes.length > 0 || limits.largest_prompt)
        refuse(['limits'], limits, 'a profile has the limits of the harness that it extends. Leave them out');
      const why = 'a profile has this from the harness that it extends. Leave it out';
      for (const key of OWN_KEYS) if (value[key] !== undefined) refuse([key], value[key], why);
      if (command.config_variables) refuse(['command', 'config_variables'], command.config_variables, why);
      return;
    }
    if ((command.program ?? value.headed?.program) === undefined)
      refuse(['command', 'program'], undefined, 'it is missing');
    if (command.harness_args)
      refuse(['command', 'harness_args'], command.harness_args, 'it is for a profile. Add "extends", or use "args"');
  });

export type Manifest = z.infer<typeof manifest>;
export type UsageSpan = NonNullable<Manifest['usage']>;
export type ManifestNotification = z.infer<typeof notification>;
export type ManifestFlags = z.infer<typeof flags>;
export type ManifestTools = z.infer<typeof tools>;
export type ManifestTui = z.infer<typeof headed>;

/** No shell reads a manifest, so a whole command line given as the program is looked for as one name. */
export function adviseOnMissing(program: string): string {
  const mayHoldArguments = /\s/.test(program) ? ' If that includes its arguments, move them to "args".' : '';
  return `Install it, or add it to PATH.${mayHoldArguments}`;
}
