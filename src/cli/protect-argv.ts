// oclif takes any word that looks like a flag for one, even a flag's value or a harness's argument.
// So argv is rewritten before oclif sees it.
import { launchOptions } from '../protocol/launch-options.js';

/** No real argument holds a NUL. */
const SHIELD = '\0';
const TEXT_FLAGS = [
  '-m',
  '--message',
  ...launchOptions().flatMap(({ flag, value }) => (value === 'TEXT' ? `--${flag}` : [])),
];

/** Keeps the values of the free-text flags from being read as flags. */
export function shieldText(argv: string[]): string[] {
  const shielded: string[] = [];
  const rest = [...argv];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--') return [...shielded, word, ...rest];
    const [, flag = word, attached] = /^(--[\w-]+)=(.*)$/s.exec(word) ?? [];
    const value = TEXT_FLAGS.includes(flag) ? (attached ?? rest.shift()) : undefined;
    shielded.push(...(value === undefined ? [word] : [flag, SHIELD + value]));
  }
  return shielded;
}

export function unshield(value: string): string {
  return value.startsWith(SHIELD) ? value.slice(1) : value;
}

/** The value of `--worktree` is optional, so it counts only after "=". */
export function shieldWorktree(own: string[]): string[] {
  return own.flatMap((word) => (word === '--worktree' ? [word, SHIELD] : word));
}

/** Puts a `--` after the harness's name in the argv of `launch`. All that follows is the harness's own. */
export function fenceHarnessArgv(argv: string[], takesValue: (flag: string) => boolean): string[] {
  const head: string[] = [];
  const rest = [...argv];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--') continue;
    if (!word.startsWith('-')) return [...head, word, '--', ...rest];
    // Its value is optional, so it counts only after "=".
    if (word === '--worktree') head.push(word, SHIELD);
    else head.push(word, ...(takesValue(word) ? rest.splice(0, 1) : []));
  }
  return head;
}
