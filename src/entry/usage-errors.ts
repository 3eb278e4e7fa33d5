// Mistakes on the command line, in our own form: the cause, then the next step.
import { Errors } from '@oclif/core';
import { COMMANDS } from '../commands/index.js';
import { manualPath } from '../install/manual.js';
import { NexusError, toNexusError } from '../protocol/errors.js';
import { didYouMean } from '../text/suggest.js';
import { commandsMeant, flagHint } from './guesses.js';

const ASKS_ABOUT_NEXUS = ['--help', '-h', '--version', '-v'];
const LAUNCHING = ['launch', 'run'];
const FENCED = ['set', 'handoff', 'fork'];
/** What somebody is after who gives a command an argument, or a flag, that it does not take. */
const INSTEAD: Record<string, string> = {
  web: ' For a port, use --port.',
  'resume --on-limit': ' Change that with "nexus set AGENT --on-limit".',
  'resume --sleep-after': ' Change that with "nexus set AGENT --sleep-after".',
  'web devices': ' To shut a device out, use --revoke ID.',
};

/** For `daemon --json status`, oclif would print the help of `daemon` and exit 0. */
export function checkCommandComesFirst(argv: string[]): void {
  // The search for an alias sets up every command, so the usual case skips it.
  if ([1, 2].some((words) => Object.hasOwn(COMMANDS, argv.slice(0, words).join(':')))) return;
  if (argv.some((word) => ASKS_ABOUT_NEXUS.includes(word)) || commandAtStart(argv)) return;
  if (argv.some(isFlag)) throw new NexusError('bad_usage', whyNoCommand(argv));
}

export function explain(error: unknown, argv: string[]): NexusError {
  if (!(error instanceof Errors.CLIError)) return toNexusError(error);
  const command = commandAtStart(argv);
  if (!command) return new NexusError('bad_usage', whyNoCommand(argv));
  const cause = whyNoArgument(command, error) ?? causeOf(error);
  const message = otherCommand(argv, error) ?? `${cause}${aboutFlag(command, error)}\nSee "nexus ${command} --help".`;
  return new NexusError('bad_usage', message);
}

/** In `tasks add`, the first word is a command too, and the second is taken for its argument. */
function otherCommand(argv: string[], { message }: Error): string | undefined {
  if (!/^(Unexpected argument|command .* not found)/s.test(message)) return undefined;
  const meant = commandsMeant(argv, commandNames()).filter((name) => `${name.split(' ')[0]}s` === argv[0]);
  return meant.length > 0 ? noSuchCommand(argv.slice(0, 2), meant) : undefined;
}

/** The flags of each command, under each of its names. */
function flagsByName(): Map<string, string[]> {
  return new Map(
    Object.entries(COMMANDS).flatMap(([id, { aliases, hiddenAliases, flags = {} }]) =>
      [id, ...aliases, ...hiddenAliases].map((name) => [name.replaceAll(':', ' '), ['json', ...Object.keys(flags)]]),
    ),
  );
}

function commandNames(): string[] {
  return [...flagsByName().keys()];
}

function commandAtStart(argv: string[]): string | undefined {
  const words = argv.flatMap((word) => word.split(':'));
  const fitting = commandNames().filter((name) => name.split(' ').every((word, index) => word === words[index]));
  return fitting.sort((a, b) => b.length - a.length)[0];
}

function isFlag(word: string): boolean {
  return word.startsWith('-');
}

function causeOf({ message }: Error): string {
  return message
    .replace(/^The following errors? occurred:\s+/, '')
    .replace(/(?<=^Missing required flag )/, '--')
    .replace(
      /^Missing \d+ required args?:\n(\w+) +(.*).*/s,
      (_, name: string, rest: string) => `${name.toUpperCase()} is missing. ${rest.split('\n')[0]}`,
    )
    .replace(/^Parsing (--\S+)\s+/, '$1: ')
    .replace(/\s*See more help with --help$/, '')
    .replace(/(?<![.\s])$/, '.')
    .replace(/^Unexpected argument.*/s, '$& A text with spaces needs quotes.');
}

/** oclif takes the words after a command that has no arguments for more of its name. */
function whyNoArgument(command: string, { message }: Error): string | undefined {
  const id = /^command (.*) not found$/s.exec(message)?.[1];
  if (id === undefined) return undefined;
  const extra = id.slice(command.length + 1).replaceAll(':', ' ');
  const below = commandNames().filter((name) => name.startsWith(`${command} `));
  const commands = below.length > 0 ? ` Under it there is ${below.map((name) => `"nexus ${name}"`).join(', ')}.` : '';
  return `Unexpected argument: ${extra}. "nexus ${command}" takes none.${commands}${INSTEAD[command] ?? ''}`;
}

function aboutFlag(command: string, { message }: Error): string {
  const flag = /^Nonexistent flags?: ([^\s,]+)/.exec(message)?.[1];
  if (!flag) return '';
  const hint = INSTEAD[`${command} ${flag}`] ?? flagHint(flag, flagsByName().get(command) ?? []);
  if (LAUNCHING.includes(command)) return `${hint} If it is the harness's, put it after the harness's name.`;
  if (!FENCED.includes(command)) return hint;
  if (flag === '--harness') return ' For another harness, use "nexus handoff AGENT HARNESS".';
  // `launch` passes on all that follows a harness's name, so people expect that here too.
  return `${hint} If it is the harness's, put it after "--", as in "-- ${flag} …". Those arguments replace all the old ones.`;
}

function whyNoCommand(argv: string[]): string {
  const names = commandNames();
  const words = argv.filter((word) => !isFlag(word));
  const meant = commandAtStart(words);
  if (meant || isFlag(argv[0] ?? '')) {
    return `The command comes before its flags, as in "nexus ${meant ?? 'members'} --json". "nexus --help" lists the commands.`;
  }
  const depth = names.find((name) => name.startsWith(`${words[0]} `))?.split(' ').length ?? 1;
  const unknown = words.slice(0, depth).join(' ');
  const below = names.filter((name) => name.startsWith(`${unknown} `));
  if (below.length > 0) return `"nexus ${unknown}" needs one of these commands: ${below.join(', ')}.`;
  const guessed = commandsMeant(words, names);
  const none = `There is no command ${JSON.stringify(unknown)}.`;
  if (guessed.length > 0) return `${noSuchCommand(words.slice(0, depth), guessed)} "nexus --help" lists them.`;
  if (['config', 'settings'].includes(unknown))
    return `${none} Settings are in a file: see ${manualPath('settings.md')}`;
  if (unknown === 'harness rm') return `${none} Delete its manifest in NEXUS_HOME/harnesses instead.`;
  const hint = didYouMean(unknown, [...names, ...names.map((name) => name.split(' ')[0] ?? name)]);
  return `${none}${hint} "nexus --help" lists them.`;
}

function noSuchCommand(words: string[], meant: string[]): string {
  const choices = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(meant.map((name) => `"${name}"`));
  return `There is no command ${JSON.stringify(words.join(' '))}. Did you mean ${choices}?`;
}
