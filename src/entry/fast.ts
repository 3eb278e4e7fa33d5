// The short path for the hot commands, which skips loading oclif.
import { parseArgs } from 'node:util';
import { openContext, type CommandContext } from '../cli/context.js';
import { dm } from '../cli/dm.js';
import { DM_FLAGS, GROUP_FLAGS, JSON_FLAG, type FlagSpec, type FlagValues } from '../cli/flag-specs.js';
import { members } from '../cli/members.js';
import { guardProcess } from '../cli/output.js';
import { toNexusError } from '../protocol/errors.js';

/** Runs a plain use of a hot command. For anything else (help, a usage error) it returns false, and does nothing. */
export function tryRun([command, ...argv]: string[]): boolean {
  if (command === 'members' || command === 'ls') {
    const use = read(argv, GROUP_FLAGS);
    return use?.words.length === 0 && run(use.flags, (context) => members(context, use.flags));
  }
  const use = read(argv, DM_FLAGS);
  const [agent, text, excess] = use?.words ?? [];
  return !!use && !!agent && excess === undefined && run(use.flags, (context) => dm(context, use.flags, agent, text));
}

function run({ json = false }: { json?: boolean }, work: (context: CommandContext) => Promise<void>): true {
  guardProcess();
  const context = openContext(json);
  void work(context)
    .catch((error: unknown) => context.out.fail(toNexusError(error)))
    .then(() => context.out.exit());
  return true;
}

function read<Specs extends Record<string, FlagSpec>>(
  args: string[],
  own: Specs,
): { flags: FlagValues<Specs> & { json?: boolean }; words: string[] } | undefined {
  const specs: Record<string, FlagSpec> = { ...own, ...JSON_FLAG };
  const options = Object.fromEntries(
    Object.entries(specs).map(([name, { value, char }]) => [
      name,
      { type: value ? 'string' : 'boolean', ...(char && { short: char }) } as const,
    ]),
  );
  try {
    const { values, positionals, tokens } = parseArgs({ args, options, allowPositionals: true, tokens: true });
    const given = tokens.flatMap((token) => (token.kind === 'option' ? token : []));
    const plain = given.every(({ name, value, rawName, inlineValue }) => {
      // oclif has its own reading of `-m=text`.
      return !(inlineValue && rawName.length === 2) && (specs[name]?.options?.includes(value ?? '') ?? true);
    });
    if (!plain || given.length !== Object.keys(values).length) return undefined;
    return { flags: values as FlagValues<Specs>, words: positionals };
  } catch {
    return undefined;
  }
}
