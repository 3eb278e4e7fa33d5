// The command line of `launch` and `run`: our flags, a harness's name, and then that harness's own arguments.
import { codeOf, messageOf, NexusError } from '../protocol/errors.js';

/** oclif reorders what follows "--", so the harness's part is taken off before it parses. */
export function splitAtFence(argv: string[]): { own: string[]; argv: string[] } {
  const fence = argv.includes('--') ? argv.indexOf('--') : argv.length;
  return { own: argv.slice(0, fence), argv: argv.slice(fence + 1) };
}

/** For a command whose agent has arguments already. With no "--" they stay, and a bare one clears them. */
export function splitReplacement(words: string[]): { own: string[]; argv: string[] | undefined } {
  return words.includes('--') ? splitAtFence(words) : { own: words, argv: undefined };
}

/** Notes on flags of ours that were given only after the harness's name, where they are the harness's. */
export function lateFlagNotes(harness: string, argv: string[], known: string[], given: object): string[] {
  const late = argv.map((word) => /^--([^=]+)/.exec(word)?.[1]);
  return known
    .filter((flag) => late.includes(flag) && !(flag in given))
    .map((flag) => `--${flag} goes to ${harness}. If it is meant for Nexus, put it before "${harness}".`);
}

/** In `--worktree fix/cart claude`, the branch is taken for the harness. */
export function withBranchHint(error: unknown, own: string[], argv: string[]): unknown {
  if (codeOf(error) !== 'no_such_harness' || own.at(-3) !== '--worktree' || argv.length === 0) return error;
  const hint = `If you meant the worktree's branch, write --worktree=${own.at(-1)}.`;
  return new NexusError('no_such_harness', `${messageOf(error)}\n${hint}`);
}
