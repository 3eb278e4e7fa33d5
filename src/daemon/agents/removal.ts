import type { Removed } from '../../protocol/agent.js';
import { messageOf, NexusError } from '../../protocol/errors.js';
import type { Principal } from '../../protocol/principal.js';
import type { Environment } from '../../system/programs.js';
import type { Lifecycle } from './lifecycle.js';
import type { Member } from './member.js';
import type { Preparation } from './preparation.js';
import type { Roster } from './roster.js';
import { discardWorktree } from './worktree-undo.js';
import { deleteWorktree, workAtStake, type Worktree } from './worktrees.js';

interface Removal {
  by: Principal;
  /** For git. */
  env: Environment;
  /** Its launch has failed. One that has not got past its set-up is undone in any case. */
  undo?: boolean;
}

/** Stops an agent and forgets it. Its waiting mail becomes dead letters. */
export async function removeAgent(
  { lifecycle, roster, preparation }: { lifecycle: Lifecycle; roster: Roster; preparation: Preparation },
  member: Member,
  { by, env, undo = false }: Removal,
): Promise<Removed> {
  const why = `${member.label} was removed${by.kind === 'person' ? '' : ` by ${by.label}`}.`;
  const removed: Removed = { worktreeKept: null, savedAs: null };
  let toRelease: Worktree | null = null;
  if (member.data.registered) member.link.line?.close(new NexusError('no_such_agent', why));
  await lifecycle.stop(member, why, async () => {
    const { worktree, launch } = member.data;
    if (member.removed) return;
    if (!undo && !launch?.worktree) toRelease = worktree;
    // This comes before the descriptor goes, so that a kill in between leaves an agent that can be removed again.
    else if (worktree && launch?.reached !== 'plan') {
      await preparation.endProcesses(member);
      await preparation
        .gitStep(() => discardWorktree(worktree, member.id, env))
        .then(
          (ref) => (removed.savedAs = ref),
          (error: unknown) => (removed.worktreeKept = messageOf(error)),
        );
    }
    roster.remove(member, why);
  });
  const worktree = toRelease as Worktree | null;
  if (worktree) removed.worktreeKept = await preparation.gitStep(() => releaseWorktree(worktree, env));
  return removed;
}

/** Deletes a worktree unless that could lose work, and then says why it stays. */
async function releaseWorktree(worktree: Worktree, env: Environment): Promise<string | null> {
  try {
    const atStake = await workAtStake(worktree, env);
    if (atStake === null) await deleteWorktree(worktree, env);
    return atStake;
  } catch (error) {
    return messageOf(error);
  }
}
