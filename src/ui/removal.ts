import { basename } from 'node:path';
import { quote } from 'shell-quote';
import type { Agent, Removed } from '../protocol/agent.js';
import { labelOf } from '../protocol/names.js';
import { printable } from '../text/strings.js';
import { leftRunning, savedWork, sentence } from '../text/words.js';

export const FORCE = 'Remove a worktree that has work in it too. That is first saved under a git ref.';

export function removalLines(agent: Agent & Removed): string {
  const { worktree, worktreeKept, savedAs } = agent;
  const name = worktree && basename(worktree.path);
  return [
    `${labelOf(agent)} is removed.${agent.leftRunning.length > 0 ? ` ${leftRunning(agent.leftRunning)}` : ''}`,
    worktree && (worktreeKept ?? savedAs) && fateOfWorktree(worktree.path, agent),
    name &&
      worktreeKept &&
      printable(
        `Later, "${quote(['nexus', 'worktrees', 'prune', name])}" tries again. With --force it saves any work under a ref first.`,
      ),
  ]
    .filter(Boolean)
    .join('\n');
}

export function fateOfWorktree(path: string, { worktreeKept, savedAs, discarded }: Removed): string {
  if (worktreeKept) return printable(`The worktree ${path} stays: ${sentence(worktreeKept)}`);
  const lines = discarded.map((work) => `\n  ${work}`).join('');
  const saved =
    savedAs &&
    (lines ? `\n${savedWork(savedAs)}` : ` Commits that only its branch or reflog had are saved as ${savedAs}.`);
  return printable(`The worktree ${path} is removed${lines ? `, and with it:${lines}` : '.'}${saved ?? ''}`);
}
