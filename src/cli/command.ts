import { Args, Command, Flags, type Interfaces } from '@oclif/core';
import type { Nexus } from '../client/nexus.js';
import { JSON_FLAG, type FlagSpec, type FlagValues } from './flag-specs.js';
import { wantsJson, type Output } from './output.js';
import { openSession, type Session } from './session.js';
import { unshield } from './shield.js';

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

export const AGENT = "An agent's name or session id.";
export const TEAM_FILE = 'A team file, or its directory. Default: nexus.toml in this directory or one above.';

/** Every command has `--json`, a client and an output. The launcher reports what it throws. */
export abstract class NexusCommand extends Command implements Session {
  static override baseFlags = flagsFrom(JSON_FLAG);

  readonly #session = openSession(wantsJson(this.argv));
  readonly nexus: Nexus = this.#session.nexus;
  readonly out: Output = this.#session.out;
}
