// A worktree that starts as another checkout stands: at its commit, with its uncommitted work. That one is only read.
import { join } from 'node:path';
import { NexusError } from '../../protocol/errors.js';
import type { StoredWorktree } from '../../protocol/stored.js';
import { isSamePlace } from '../../system/paths.js';
import { planBranch } from './branch.js';
import { readIndex } from './changes.js';
import type { Git } from './git.js';
import { findRepository, type FreshWorktree } from './plan.js';
import { writeTrees } from './save.js';
import { commonDirectory } from './site.js';

/** `git` is in the agent's directory, and `own` is its worktree. `source` is the top of that checkout. */
export async function planCarriedWorktree(
  git: Git,
  own: StoredWorktree | null,
  asked: { label: string; branch?: string },
): Promise<{ fresh: FreshWorktree; source: string }> {
  const { repository: source, within } = await findRepository(git);
  const plan = await planBranch(git, asked, []);
  if (plan.upstream || (await git.commit(`refs/heads/${plan.branch}`))) {
    throw new NexusError(
      'launch_failed',
      `The branch ${plan.branch} exists, and a fork needs a new one. Name another, as --worktree=BRANCH.`,
    );
  }
  // The other's worktree and branch may go first.
  const from = own && isSamePlace(own.path, source) ? own : { repository: source, base: plan.base };
  const common = await commonDirectory(git);
  return { fresh: { ...plan, base: from.base ?? plan.base, repository: from.repository, common, within }, source };
}

/** `git` is in the new worktree. It can begin again from wherever it was cut short. */
export async function carryWork(source: string, git: Git, report: (text: string) => void): Promise<void> {
  report(`Copying the uncommitted work of ${source}…`);
  const theirs = git.in(source);
  const checkout = { git: theirs, tree: source, gitDirectory: await theirs.run('rev-parse', '--absolute-git-dir') };
  const scratch = join(await git.run('rev-parse', '--absolute-git-dir'), 'nexus-index');
  const { staged, working } = await writeTrees({ ...checkout, index: await readIndex(checkout) }, [], scratch);
  await git.run('read-tree', '--reset', '-u', '--no-recurse-submodules', working);
  await git.run('read-tree', '--reset', '--no-recurse-submodules', staged);
}
