import * as z from 'zod';

export const HARNESS_ID = /^[a-z][a-z0-9_-]{0,63}$/;

/** `<NEXUS_HOME>/harnesses/<id>.toml`: how to run a headless ACP agent or, with `extends`, a built-in harness. */
export const manifest = z
  .strictObject({
    extends: z.string().optional().describe('The id of a built-in harness. It makes this a profile of that one.'),
    command: z
      .strictObject({
        program: z
          .string()
          .min(1)
          .optional()
          .describe('A name on PATH, or a path: relative to this file, or starting with ~. A profile needs none.'),
        args: z.array(z.string()).default([]).describe("The program's first arguments. Launch argv is appended."),
        harness_args: z
          .array(z.string())
          .optional()
          .describe(
            'For a profile with a wrapper: the arguments of the harness. All of "args" are then the wrapper\'s.',
          ),
        cwd: z.string().min(1).optional().describe('A directory to run in, whatever the launch says.'),
        env: z.record(z.string(), z.string()).default({}).describe('Variables to add to its environment.'),
      })
      .prefault({}),
    limits: z
      .strictObject({
        error_codes: z.array(z.int()).default([]).describe('JSON-RPC error codes that mean a provider limit.'),
        largest_prompt: z.int().min(1000).optional().describe('The most characters that one prompt may have.'),
      })
      .prefault({}),
  })
  .check(({ value: { extends: base, command, limits }, issues }) => {
    const refuse = (path: string[], input: unknown, message: string): void =>
      void issues.push({ code: 'custom', path, input, message });
    if (base !== undefined) {
      if (limits.error_codes.length > 0 || limits.largest_prompt)
        refuse(['limits'], limits, 'a profile has the limits of the harness that it extends. Leave them out');
      return;
    }
    if (command.program === undefined) refuse(['command', 'program'], undefined, 'it is missing');
    if (command.harness_args)
      refuse(['command', 'harness_args'], command.harness_args, 'it is for a profile. Add "extends", or use "args"');
  });

export type Manifest = z.infer<typeof manifest>;

/** No shell reads a manifest, so a whole command line given as the program is looked for as one name. */
export function adviseOnMissing(program: string): string {
  const mayHoldArguments = /\s/.test(program) ? ' If that includes its arguments, move them to "args".' : '';
  return `Install it, or add it to PATH.${mayHoldArguments}`;
}
