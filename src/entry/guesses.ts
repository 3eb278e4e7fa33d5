// What somebody means who types a command or a flag as other programs spell it.
import { didYouMean } from '../text/suggest.js';

/** Words of other programs, each with ours for the same thing. */
const COMMAND_WORDS: Record<string, string[]> = {
  status: ['top', 'members', 'tasks', 'show'],
  list: ['members', 'tasks'],
  ls: ['list'],
  ps: ['members'],
  agent: ['members'],
  agents: ['members'],
  info: ['show'],
  new: ['launch', 'add'],
  create: ['launch', 'add'],
  start: ['launch', 'add'],
  run: ['add'],
  spawn: ['launch'],
  kill: ['stop', 'cancel'],
  stop: ['cancel'],
  rm: ['cancel', 'prune'],
  remove: ['rm', 'cancel', 'prune'],
  delete: ['rm', 'cancel', 'prune'],
  merge: ['land'],
  review: ['diff'],
  approve: ['land'],
  allow: ['approve'],
  reject: ['deny'],
  logs: ['log'],
  completion: ['autocomplete'],
  harnesses: ['harness list'],
  dlq: ['admin dlq list'],
};

const ALSO_FOR_TASKS = ['diff', 'land', 'log', 'top'];

const FLAG_WORDS: Record<string, string[]> = {
  machine: ['on'],
  host: ['on'],
  f: ['force'],
  y: ['force'],
  yes: ['force'],
  agent: ['harness'],
  vendor: ['harness'],
  prompt: ['initial-prompt', 'message'],
  dir: ['cwd'],
  watch: ['follow'],
  follow: ['watch'],
  n: ['limit', 'lines', 'turns'],
  limit: ['lines', 'turns'],
  lines: ['limit', 'turns'],
  status: ['state'],
};

/** The commands that `words` may stand for: `tasks add`, `task diff`, `cancel` or `status`. */
export function commandsMeant([first = '', second = '']: string[], commands: string[]): string[] {
  const real = (guesses: string[]): string[] => [...new Set(guesses)].filter((guess) => commands.includes(guess));
  const nouns = [first, `${first}s`, first.replace(/e?s$/, ''), first.replace(/s$/, '')];
  const verbs = /^[tm]_/.test(second) ? ['show'] : [second, ...wordsFor(COMMAND_WORDS, second)];
  const isTopic = commands.some((name) => name.startsWith(`${first} `));
  const tries = [
    nouns.flatMap((noun) => verbs.map((verb) => `${noun} ${verb}`)),
    verbs.includes('list') || second === 'status' ? nouns : [],
    /^(agent|member)s?$/.test(first) ? verbs : [],
    /^tasks?$/.test(first) ? verbs.filter((verb) => ALSO_FOR_TASKS.includes(verb)) : [],
    isTopic ? [] : wordsFor(COMMAND_WORDS, first),
    isTopic ? [] : commands.filter((name) => name.endsWith(` ${first}`)),
  ];
  return tries.map(real).find(({ length }) => length > 0) ?? [];
}

/** " Did you mean "--x"?" for a flag that the command does not have, or nothing. */
export function flagHint(typed: string, flags: string[]): string {
  const word = typed.replace(/^-+|=.*/gs, '');
  const known = wordsFor(FLAG_WORDS, word).find((flag) => flags.includes(flag));
  return didYouMean(known ?? word, flags).replace('"', '"--');
}

function wordsFor(table: Record<string, string[]>, word: string): string[] {
  return Object.hasOwn(table, word) ? (table[word] ?? []) : [];
}
