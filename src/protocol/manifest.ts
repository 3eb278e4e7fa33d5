import * as z from 'zod';

export const HARNESS_ID = /^[a-z][a-z0-9_-]{0,63}$/;

/** `<NEXUS_HOME>/harnesses/<id>.toml`: how to run a headless ACP agent. */
export const manifest = z.strictObject({
  command: z.strictObject({
    program: z.string().min(1).describe('A name on PATH, or a path: relative to this file, or starting with ~.'),
    args: z.array(z.string()).default([]).describe('What makes it speak ACP. Launch argv is appended.'),
    cwd: z.string().min(1).optional().describe('A directory to run in, whatever the launch says.'),
    env: z.record(z.string(), z.string()).default({}).describe('Variables to add to its environment.'),
  }),
  limits: z
    .strictObject({
      error_codes: z.array(z.int()).default([]).describe('JSON-RPC error codes that mean a provider limit.'),
      largest_prompt: z.int().min(1000).optional().describe('The most characters that one prompt may have.'),
    })
    .prefault({}),
});

export type Manifest = z.infer<typeof manifest>;

/** No shell reads a manifest, so a whole command line given as the program is looked for as one name. */
export function adviseOnMissing(program: string): string {
  const mayHoldArguments = /\s/.test(program) ? ' If that includes its arguments, move them to "args".' : '';
  return `Install it, or add it to PATH.${mayHoldArguments}`;
}
