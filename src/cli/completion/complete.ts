// Works out from a command line what its last word stands for.
import type { Command } from '@oclif/core';
import { excerpt } from '../../text/words.js';
import { valuesOf, type Candidate } from './values.js';

type Flag = Command.Flag.Cached;

const LONGEST_DESCRIPTION = 70;

/** What the last word could be, a line for each. If `described`, a tab and a few words may follow. */
export function complete(commands: Command.Loadable[], home: string, typed: string[], described = false): string[] {
  const { words, partial, kept } = readLine(typed);
  const found = new Map(candidates(commands, home, words, partial).map(({ word, about }) => [word, about]));
  return [...found]
    .filter(([word]) => word.startsWith(partial) && !/\p{Cc}/u.test(word))
    .map(([word, about]) => word.slice(kept) + (described && about ? `\t${excerpt(about, LONGEST_DESCRIPTION)}` : ''));
}

/**
 * bash splits words at "=" and "@", which are joined again here. It replaces only what follows a "=", or from an "@"
 * on, so `kept` characters of each candidate have to be left off.
 */
function readLine([, ...typed]: string[]): { words: string[]; partial: string; kept: number } {
  const words: string[] = [];
  let kept = 0;
  for (const [index, word] of typed.entries()) {
    const joins = [word, typed[index - 1]].some((each) => each === '=' || each === '@');
    const start = joins ? (words.pop() ?? '') : '';
    if (!joins) kept = 0;
    else if (word === '=' || word === '@') kept = start.length + (word === '=' ? 1 : 0);
    words.push(start + word);
  }
  // The shell hands it over as typed, and a worktree's name may have spaces.
  const partial = (words.pop() ?? '').replace(/^['"]|\\(.)/g, '$1');
  return { words: words.slice(words[0] === 'help' ? 1 : 0), partial, kept };
}

function candidates(commands: Command.Loadable[], home: string, words: string[], partial: string): Candidate[] {
  const line = words.map((word) => `${word}:`).join('');
  const command = commands.filter(({ id }) => line.startsWith(`${id}:`)).sort((a, b) => b.id.length - a.id.length)[0];
  const below = commands.flatMap(({ id, hidden }) => {
    const word = !hidden && id.startsWith(line) && id.split(':')[words.length];
    return word ? { word, about: commands.find((other) => other.id === line + word)?.summary } : [];
  });
  if (!command || (below.length > 0 && !partial.startsWith('-'))) return below;

  const { plain, awaitingValue } = readArguments(command, words.slice(command.id.split(':').length));
  // What follows the harness is the harness's own.
  if (['launch', 'run'].includes(command.id) && plain.length > 0) return [];
  const forFlag = (flag: Flag | undefined, start: string): Candidate[] => {
    if (flag?.type !== 'option') return [];
    const values = flag.options?.map((word) => ({ word }));
    const found = values ?? valuesOf(command.id, flag.name, { home, partial: partial.slice(start.length) });
    return found.map((value) => ({ ...value, word: start + value.word }));
  };
  if (awaitingValue) return forFlag(awaitingValue, '');
  const [start, spelling] = /^(--[^=]+)=/.exec(partial) ?? [];
  if (start) return forFlag(flagSpelt(command, spelling), start);
  if (partial.startsWith('-')) return Object.values(command.flags).flatMap(spellingsOf);
  const names = Object.keys(command.args);
  const name = names[command.strict === false ? Math.min(plain.length, names.length - 1) : plain.length];
  return name ? valuesOf(command.id, name, { home, partial }).filter(({ word }) => !plain.includes(word)) : [];
}

function readArguments(command: Command.Loadable, words: string[]): { plain: string[]; awaitingValue?: Flag } {
  const plain: string[] = [];
  let awaitingValue: Flag | undefined;
  for (const word of words) {
    const flag = flagSpelt(command, word);
    if (!awaitingValue && !word.startsWith('-')) plain.push(word);
    // --worktree takes a value only after a "=".
    awaitingValue = !awaitingValue && flag?.type === 'option' && flag.name !== 'worktree' ? flag : undefined;
  }
  return { plain, awaitingValue };
}

function flagSpelt({ flags }: Command.Loadable, word: string | undefined): Flag | undefined {
  return Object.values(flags).find(
    ({ name, char, aliases = [] }) => word === `-${char}` || [name, ...aliases].some((each) => word === `--${each}`),
  );
}

function spellingsOf(flag: Flag): Candidate[] {
  if (flag.hidden) return [];
  const names = flag.type === 'boolean' && flag.allowNo ? [flag.name, `no-${flag.name}`] : [flag.name];
  return names.map((name) => ({ word: `--${name}`, about: flag.description }));
}
