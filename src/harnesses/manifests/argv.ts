// What a manifest's `[flags]` make of a launch's arguments.
import type { ManifestFlags } from '../../protocol/manifest.js';
import type { ArgvReading } from '../harness.js';
import { isOneOf, lastValue, refuse, splitArgv, wordsOf, type Argument } from '../shared/argv.js';

export function readHeadlessArgv(argv: string[], flags?: ManifestFlags): ArgvReading {
  if (!flags) return { resumeId: null, revivalArgv: argv };
  const args = split(argv, flags);
  for (const each of args) {
    if (isOneOf(each, flags.prompt))
      refuse(each, 'only its TUI takes that. A headless agent takes a first prompt by --initial-prompt.');
    if (isOneOf(each, flags.once)) refuse(each, 'only its TUI takes that. Leave it out, or use --tui.');
    if (isOneOf(each, [...flags.resume, ...Object.values(flags.options).flat()]) && each.values.length === 0)
      refuse(each, 'it needs a value.');
  }
  return { resumeId: lastValue(args, flags.resume) ?? null, revivalArgv: without(args, flags.resume) };
}

/** The arguments that the ACP program gets, and the options that the others set. */
export function shareHeadlessArgv(
  argv: string[],
  flags?: ManifestFlags,
): { args: string[]; options: Record<string, string> } {
  if (!flags) return { args: argv, options: {} };
  const args = split(argv, flags);
  const chosen = Object.entries(flags.options).flatMap(([option, spellings]) => {
    const value = lastValue(args, spellings);
    return value === undefined ? [] : [[option, value] as const];
  });
  return {
    args: without(args, [...flags.resume, ...Object.values(flags.options).flat()]),
    options: Object.fromEntries(chosen),
  };
}

export function readHeadedArgv(argv: string[], flags?: ManifestFlags): ArgvReading {
  if (!flags) return { resumeId: null, revivalArgv: argv };
  const args = split(argv, flags);
  for (const each of args) {
    const why = each.flag && flags.refused[each.flag];
    if (why) refuse(each, why);
  }
  const lasting = flags.words_are_prompt ? args.filter(({ flag }) => flag !== null) : args;
  return {
    resumeId: lastValue(args, flags.resume) ?? null,
    revivalArgv: without(lasting, [...flags.resume, ...flags.once, ...flags.prompt]),
  };
}

/** A flag that the manifest does not list keeps the word after it, since losing a value would break a revival. */
function split(argv: string[], { once, switches, resume, prompt, options }: ManifestFlags): Argument[] {
  const named = argv.filter((word) => /^--?[^-=][^=]*$/.test(word));
  const optional = [...named, ...resume, ...Object.values(options).flat()];
  return splitArgv(argv, {
    one: prompt,
    optional: optional.filter((flag) => !once.includes(flag) && !switches.includes(flag)),
  });
}

function without(args: Argument[], flags: string[]): string[] {
  return wordsOf(args.filter((each) => !isOneOf(each, flags)));
}
