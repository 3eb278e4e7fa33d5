// Whose a profile's arguments are, and how they join those of a launch.
import { basename } from 'node:path';
import type { Manifest } from '../../protocol/manifest.js';
import type { Harness } from '../harness.js';
import { isOneOf, splitArgv, wordsOf } from '../shared/argv.js';

/** A wrapper's words go before all else. The harness's go through its bridge, which may have to translate them. */
export function shareArgs(
  base: Pick<Harness, 'program' | 'choiceFlags'>,
  { program = base.program, args, harness_args: stated }: Manifest['command'],
): Required<Harness>['args'] {
  if (basename(program) === base.program) return { wrapper: [], harness: [...args, ...(stated ?? [])] };
  if (stated) return { wrapper: args, harness: stated };
  const flags = base.choiceFlags?.flat().filter((flag) => flag.startsWith('--'));
  const firstChoice = args.findIndex((word) => flags?.includes(word.split('=')[0] ?? ''));
  const named = placeOfName(args, base.program);
  const end = named === -1 ? (firstChoice === -1 ? args.length : firstChoice) : named + 1;
  return { wrapper: args.slice(0, end), harness: args.slice(end) };
}

/** The last, since a sandbox may be told of the program's files before it is told to run it. */
export function placeOfName(args: string[], name: string): number {
  return args.includes(name) ? args.lastIndexOf(name) : args.findLastIndex((word) => basename(word) === name);
}

/** The argv of a launch, with what its profile adds. */
export function withProfileArgs(
  { args, choiceFlags = [] }: Pick<Harness, 'args' | 'choiceFlags'>,
  argv: string[],
): string[] {
  if (!args?.harness.length) return argv;
  const grammar = { one: choiceFlags.flat() };
  const given = splitArgv(argv, grammar);
  const replaced = choiceFlags.filter((spellings) => given.some((each) => isOneOf(each, spellings))).flat();
  const kept = splitArgv(args.harness, grammar).filter((each) => !isOneOf(each, replaced));
  // A prompt or a subcommand stays in front, where no flag of the profile can take it for a value.
  const firstFlag = argv.findIndex((word) => word.startsWith('-'));
  return argv.toSpliced(firstFlag === -1 ? argv.length : firstFlag, 0, ...wordsOf(kept));
}
