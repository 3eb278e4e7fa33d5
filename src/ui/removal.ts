import { basename } from 'node:path';
import { quote } from 'shell-quote';
import type { Agent, Removed } from '../protocol/agent.js';
import { labelOf } from '../protocol/names.js';
import { printable } from '../text/strings.js';
import { leftRunning } from '../text/words.js';
import { fateOfWorktree } from '../text/worktrees.js';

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
        `Later, "${quote(['nexus', 'worktrees', 'prune', name])}"${agent.machine ? ` on ${agent.machine}` : ''} tries again. With --force it saves any work under a ref first.`,
      ),
  ]
    .filter(Boolean)
    .join('\n');
}
