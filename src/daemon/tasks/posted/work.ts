// The files of a posted author. They are committed and merged by the same code as those of any other.
import { existsSync } from 'node:fs';
import type { Request } from '../../../protocol/daemon-api.js';
import { NexusError } from '../../../protocol/errors.js';
import type { Posting } from '../../../protocol/posting.js';
import { NEXUS_ITSELF } from '../../../protocol/principal.js';
import type { Environment } from '../../../system/programs.js';
import { releaseWorktree } from '../../agents/removal.js';
import type { Daemon } from '../../daemon.js';
import { tipOf } from '../../landing/fork.js';
import { Workplace } from '../../landing/workplace.js';
import type { Holding } from '../../worktrees/holdings.js';
import { dropPins, pinWork, type Pinnable } from '../pins.js';
import { beginMerge, type Merged } from '../work.js';
import { storeGit, storePath } from './stores.js';

/** Commits its files as a submission. Throws if there is nothing fit to land. */
export async function submitWork(
  daemon: Daemon,
  posting: Posting,
  env: Environment,
  summary: string | null,
): Promise<string> {
  const { commit } = await pinWork(await workplaceOf(daemon, posting, env), pinnable(posting, summary));
  return commit;
}

/** What is committed can be had without the worktree. Null if there is neither. */
export async function snapshotOf(daemon: Daemon, posting: Posting, env: Environment): Promise<string | null> {
  if (posting.brought) return posting.brought;
  const holding = holdingOf(daemon, posting);
  if (holding?.ready && existsSync(holding.worktree.path)) return (await workplaceOf(daemon, posting, env)).snapshot();
  return (await tipOf(storeGit(daemon.home, posting.store, env), posting.branch)) ?? null;
}

export async function merge(
  daemon: Daemon,
  posting: Posting,
  { onto, tip }: Request<'mergePosted'>,
  env: Environment,
): Promise<Merged> {
  const merged = await beginMerge(await workplaceOf(daemon, posting, env), onto, pinnable(posting, null));
  const conflicted = [...new Set([...posting.conflicted, ...merged.files])];
  daemon.tasks.postings.update(posting, { base: tip, conflicted });
  return merged;
}

/** Returns why its worktree stays, if it does. */
export async function drop(
  daemon: Daemon,
  posting: Posting,
  brought: string | null,
  env: Environment,
): Promise<string | null> {
  const git = storeGit(daemon.home, posting.store, env);
  const holding = holdingOf(daemon, posting);
  const treeOf = (commit: string | null): Promise<string | undefined> => git.ask('rev-parse', `${commit}^{tree}`);
  const now = await snapshotOf(daemon, posting, env).catch(() => undefined);
  const isBrought =
    now === null || (now !== undefined && brought !== null && (await treeOf(now)) === (await treeOf(brought)));
  if (isBrought) daemon.tasks.postings.update(posting, { brought });
  // One that is not ready was never set up, or has been judged already and may be half deleted.
  const removal = {
    by: NEXUS_ITSELF,
    env,
    force: isBrought && holding?.ready === false,
    isCopied: isBrought,
    landed: brought ?? undefined,
  };
  const { worktreeKept = null } = holding ? await releaseWorktree(daemon, holding, removal) : {};
  if (isBrought && !worktreeKept) await dropPins(git, { ...pinnable(posting, null), commit: brought });
  daemon.tasks.postings.remove(posting);
  return worktreeKept && `${holding?.worktree.path} stays: ${worktreeKept}`;
}

function pinnable({ id, task, branch, base, conflicted }: Posting, summary: string | null): Pinnable {
  return { ...task, summary, mark: id, branch, base, conflicted, contested: [], borrowed: false };
}

function holdingOf({ home, worktrees }: Daemon, { store, branch }: Posting): Holding | undefined {
  const common = storePath(home, store);
  return worktrees.holdings.all().find(({ worktree }) => worktree.branch === branch && worktree.common === common);
}

async function workplaceOf(daemon: Daemon, posting: Posting, env: Environment): Promise<Workplace> {
  const { worktree } = holdingOf(daemon, posting) ?? {};
  if (!worktree) throw new NexusError('not_possible', 'Its worktree has been removed.');
  return Workplace.open(daemon.home, worktree, storeGit(daemon.home, posting.store, env));
}
