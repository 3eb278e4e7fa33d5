// What a manifest's `[flags]` make of a launch's arguments.
import type { ManifestFlags } from '../../protocol/manifest.js';
import type { ArgvReading } from '../harness.js';
import { isOneOf, lastValue, refuse, splitArgv, without, type Argument } from '../shared/argv.js';

/** At a `revival`, it may have been launched headed. */
export function readHeadlessArgv(argv: string[], flags?: ManifestFlags, revival = false): ArgvReading {
  if (!flags) return { resumeId: null, revivalArgv: argv };
  const args = split(argv, flags).filter((each) => !revival || !isForLaunch(each, flags));
  for (const each of args) {
    if (isPrompt(each, flags))
      refuse(each, 'only its TUI takes that. A headless agent takes a first prompt by --initial-prompt.');
    if (isOneOf(each, flags.once)) refuse(each, 'only its TUI takes that. Leave it out, or use --tui.');
    if (isOneOf(each, takenByNexus(flags)) && each.values.length === 0) refuse(each, 'it needs a value.');
  }
  return { resumeId: lastValue(args, flags.resume) ?? null, revivalArgv: without(args, flags.resume) };
}

/** The arguments that the ACP program gets, and the options and variables that the others set. */
export function shareHeadlessArgv(
  argv: string[],
  flags?: ManifestFlags,
): { args: string[]; options: Record<string, string>; env: Record<string, string> } {
  if (!flags) return { args: argv, options: {}, env: {} };
  const args = split(argv, flags);
  return {
    args: without(args, takenByNexus(flags)),
    options: valuesOf(args, flags.options),
    env: valuesOf(args, flags.variables),
  };
}

export function readHeadedArgv(argv: string[], flags?: ManifestFlags): ArgvReading {
  if (!flags) return { resumeId: null, revivalArgv: argv };
  const args = split(argv, flags);
  for (const each of args) {
    const why = each.flag === null ? flags.words_refused : flags.refused[each.flag];
    if (why) refuse(each, why);
  }
  const lasting = args.filter((each) => !isForLaunch(each, flags));
  return {
    resumeId: lastValue(args, flags.resume) ?? null,
    revivalArgv: without(lasting, flags.resume),
  };
}

function isPrompt(argument: Argument, flags: ManifestFlags): boolean {
  return argument.flag === null ? flags.words_are_prompt : isOneOf(argument, flags.prompt);
}

function isForLaunch(argument: Argument, flags: ManifestFlags): boolean {
  return isPrompt(argument, flags) || isOneOf(argument, flags.once);
}

/** A flag that the manifest does not list keeps the word after it, since losing a value would break a revival. */
function split(argv: string[], flags: ManifestFlags): Argument[] {
  const { once, switches, prompt, lists } = flags;
  const named = argv.filter((word) => /^--?[^-=][^=]*$/.test(word));
  const optional = [...named, ...takenByNexus(flags)];
  return splitArgv(argv, {
    one: prompt,
    optional: optional.filter((flag) => ![...once, ...switches, ...lists].includes(flag)),
    many: lists,
  });
}

function takenByNexus({ resume, options, variables }: ManifestFlags): string[] {
  return [resume, ...Object.values(options), ...Object.values(variables)].flat();
}

function valuesOf(args: Argument[], table: Record<string, string[]>): Record<string, string> {
  const chosen = Object.entries(table).flatMap(([key, spellings]) => {
    const value = lastValue(args, spellings);
    return value === undefined ? [] : [[key, value] as const];
  });
  return Object.fromEntries(chosen);
}
