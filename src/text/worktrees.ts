import type { Agent, Removed } from '../protocol/agent.js';
import { printable } from './strings.js';
import { savedWork, sentence } from './words.js';

export function fateOfWorktree(path: string, { worktreeKept, savedAs, discarded }: Removed): string {
  if (worktreeKept) return printable(`The worktree ${path} stays: ${sentence(worktreeKept)}`);
  const lines = discarded.map((work) => `\n  ${work}`).join('');
  const saved =
    savedAs &&
    (lines ? `\n${savedWork(savedAs)}` : ` Commits that only its branch or reflog had are saved as ${savedAs}.`);
  return printable(`The worktree ${path} is removed${lines ? `, and with it:${lines}` : '.'}${saved ?? ''}`);
}

/** What an agent's worktree holds, such as "3 dirty, 1 ahead". Empty until that is known. */
export function tallyOf({ worktree }: Pick<Agent, 'worktree'>): string {
  const { dirtyFiles = null, ahead = null } = worktree ?? {};
  if (dirtyFiles === null) return '';
  return [dirtyFiles > 0 && `${dirtyFiles} dirty`, ahead && `${ahead} ahead`].filter(Boolean).join(', ') || 'clean';
}
