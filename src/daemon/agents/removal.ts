import { messageOf, NexusError } from '../../protocol/errors.js';
import type { Environment } from '../../system/programs.js';
import type { Daemon } from '../daemon.js';
import type { Member } from './member.js';
import { deleteWorktree, workAtStake, type Worktree } from './worktrees.js';

/** Stops an agent and forgets it. Its waiting mail becomes dead letters. */
export async function removeAgent({ lifecycle, roster, receipts, events }: Daemon, member: Member): Promise<void> {
  const message = `${member.label} was removed.`;
  member.listener?.leave(new NexusError('no_such_agent', message));
  await lifecycle.stop(member, () => {
    member.file.remove();
    roster.delete(member);
    receipts.failAll(member.id, { code: 'agent_removed', message });
  });
  events.emit('removed', member);
}

/** Deletes a worktree unless that could lose work, and then says why it stays. */
export async function releaseWorktree(worktree: Worktree, env: Environment): Promise<string | null> {
  try {
    const atStake = await workAtStake(worktree, env);
    if (atStake === null) await deleteWorktree(worktree, env);
    return atStake;
  } catch (error) {
    return messageOf(error);
  }
}
