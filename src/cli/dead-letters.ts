import { NexusError } from '../protocol/errors.js';
import { flagsFrom, optionalArg } from './command.js';

export const DEAD_LETTER_ARGS = { id: optionalArg('Ids from "nexus admin dlq list".') };
export const DEAD_LETTER_FLAGS = flagsFrom({ all: { description: 'Every dead letter.' } });

export function chosenLetters({ argv, flags }: { argv: unknown[]; flags: { all?: boolean } }): {
  ids: string[] | 'all';
} {
  if (Boolean(flags.all) === argv.length > 0)
    throw new NexusError('bad_usage', 'Give the ids of dead letters, or --all.');
  return { ids: flags.all ? 'all' : argv.map(String) };
}
