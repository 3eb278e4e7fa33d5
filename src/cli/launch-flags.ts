// The table of launch options as oclif's flags.
import { Flags, type Interfaces } from '@oclif/core';
import { machineOf, onMachine } from '../client/far-launch.js';
import { toLaunch } from '../protocol/launch-choices.js';
import { launchOptions, type LaunchChoices } from '../protocol/launch-options.js';
import { flagsFrom } from './command.js';

/** What those flags say, with the directory to run in. */
export function launchChoices(flags: Record<string, unknown>): LaunchChoices & { cwd: string } {
  const here = (): string => process.cwd();
  const choices = toLaunch(flags, here);
  if (machineOf(choices) === undefined) return { ...choices, cwd: choices.cwd ?? here() };
  return onMachine(choices, flags.cwd as string | undefined, here);
}

/** With `keys`, only those of these options. */
export function launchFlags(keys?: readonly string[]): Interfaces.FlagInput {
  const flags: Interfaces.FlagInput = {};
  for (const option of launchOptions().filter(({ key }) => keys?.includes(key) ?? true)) {
    const { flag, description, value = 'VALUE', switches = {} } = option;
    const options = option.type === 'choice' ? option.choices : undefined;
    if (option.type === 'variables')
      flags[flag] = Flags.string({ description, helpValue: value, multiple: true, multipleNonGreedy: true });
    else if (description) Object.assign(flags, flagsFrom({ [flag]: { description, value, options } }));

    const rivals = [...(description ? [flag] : []), ...Object.keys(switches)];
    for (const [name, { description }] of Object.entries(switches)) {
      const exclusive = rivals.slice(0, rivals.indexOf(name));
      flags[name] = Flags.boolean({ description, ...(exclusive.length > 0 && { exclusive }) });
    }
  }
  return flags;
}

/** For a command whose defaults are an agent's own settings, and not those that the help of `launch` names. */
export function overridingFlags(): Interfaces.FlagInput {
  const flags = launchFlags();
  for (const flag of Object.values(flags)) flag.description = flag.description?.replace(/ Default: .*/, '');
  return flags;
}
