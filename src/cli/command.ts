import { Args, Command, Flags, type Interfaces } from '@oclif/core';
import type { Nexus } from '../client/nexus.js';
import { openContext, type CommandContext } from './context.js';
import { JSON_FLAG, type FlagSpec, type FlagValues } from './flag-specs.js';
import { wantsJson, type Output } from './output.js';
import { unshield } from './protect-argv.js';

type OclifFlags<Specs extends Record<string, FlagSpec>> = {
  [Name in keyof Specs]: Interfaces.Flag<FlagValues<Specs>[Name]>;
};

/** oclif's form of flags that are defined as data. */
export function flagsFrom<Specs extends Record<string, FlagSpec>>(specs: Specs): OclifFlags<Specs> {
  const convert = ({ description, value, char, options }: FlagSpec): unknown => {
    if (!value) return Flags.boolean({ description });
    const parse = (text: string): Promise<string> => Promise.resolve(unshield(text));
    return Flags.string({ description, char, parse, ...(options ? { options: [...options] } : { helpValue: value }) });
  };
  return Object.fromEntries(Object.entries(specs).map(([name, spec]) => [name, convert(spec)])) as OclifFlags<Specs>;
}

// Unless told not to, oclif fills a missing argument from standard input.
export function requiredArg(description: string): Interfaces.Arg<string> {
  return Args.string({ description, required: true, ignoreStdin: true });
}

export function optionalArg(description: string): Interfaces.Arg<string | undefined> {
  return Args.string({ description, ignoreStdin: true });
}

export const AGENT = "An agent's name, scope/name, name@machine or session id.";
export const TASK = 'The id of a task, such as t_1.';
export const REQUEST = 'An id from "nexus show". Needed only when several are open.';
export const TEAM_FILE = 'A team file, or its directory. Default: nexus.toml in this directory or one above.';

/** Every command has `--json`, a client and an output. The entry reports what it throws. */
export abstract class NexusCommand extends Command implements CommandContext {
  static override baseFlags = flagsFrom(JSON_FLAG);

  readonly #context = openContext(wantsJson(this.argv));
  readonly nexus: Nexus = this.#context.nexus;
  readonly out: Output = this.#context.out;
}
