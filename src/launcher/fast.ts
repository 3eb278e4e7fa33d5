// The short path for the hot commands, which skips loading oclif.
import { parseArgs } from 'node:util';
import { DM_FLAGS, GROUP_FLAGS, JSON_FLAG, type FlagSpec, type FlagValues } from '../cli/flag-specs.js';
import { dm, members } from '../cli/hot.js';
import { openSession, type Session } from '../cli/session.js';
import { toNexusError } from '../protocol/errors.js';

/** Runs a plain use of a hot command. For anything else (help, a usage error) it returns false, and does nothing. */
export function tryRun([command, ...argv]: string[]): boolean {
  if (command === 'members' || command === 'ls') {
    const use = read(argv, GROUP_FLAGS);
    return use?.words.length === 0 && run(use.flags, (session) => members(session, use.flags));
  }
  const use = read(argv, DM_FLAGS);
  const [agent, text, excess] = use?.words ?? [];
  return !!use && !!agent && excess === undefined && run(use.flags, (session) => dm(session, use.flags, agent, text));
}

function run({ json = false }: { json?: boolean }, work: (session: Session) => Promise<void>): true {
  const session = openSession(json);
  void work(session)
    .catch((error: unknown) => session.out.fail(toNexusError(error)))
    .then(() => session.out.exit());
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
