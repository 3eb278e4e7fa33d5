// Where an agent's worktree would be. It makes nothing.
import { existsSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { paths } from '../../install/home.js';
import { messageOf, NexusError } from '../../protocol/errors.js';
import { flatName } from '../../protocol/scopes.js';
import { storedWorktree, type StoredWorktree } from '../../protocol/stored.js';
import { isSamePlace, realPath } from '../../system/paths.js';
import { describeExisting, planBranch, type BranchPlan } from './branch.js';
import type { Git } from './git.js';
import { unrecorded, type Holding, type Holdings } from './holdings.js';
import { commonDirectory, isAstray, isHalfMade, isOfHome, locate } from './site.js';

interface Asked {
  label: string;
  sessionId: string;
  branch?: string;
  base?: string;
  teardown: string;
}

/** A branch that no worktree has. `within` is the agent's directory, from the top. */
export type FreshWorktree = BranchPlan & { repository: string; common: string; within: string };

export interface WorktreePlan {
  worktree: StoredWorktree;
  /** The agent's directory in there. */
  cwd: string;
  /** It is there and set up, from an earlier agent. */
  ready: boolean;
  notices: string[];
}

/** `git` is in the directory that the agent was asked for. */
export async function planWorktree(holdings: Holdings, git: Git, asked: Asked): Promise<WorktreePlan> {
  const { label, teardown } = asked;
  const { repository, within } = await findRepository(git);
  const common = await commonDirectory(git);
  const notices: string[] = [];
  const plan = await planBranch(git, asked, notices);
  await holdings.untilSettled(plan.branch);
  const existing = await describeExisting(git, plan, asked.base !== undefined);
  if (existing) notices.push(existing);

  const earlier = await earlierWorktree(holdings, git, plan.branch, common);
  if (earlier?.usable) {
    const { path } = earlier.worktree;
    notices.unshift(`${label} moves into ${path}, which was kept with all that is in it.`);
    const worktree = { ...earlier.worktree, branch: plan.branch, repository, common, teardown, inherited: true };
    worktree.ownBranch &&= earlier.worktree.branch === plan.branch;
    return { worktree, cwd: join(path, within), ready: earlier.ready, notices };
  }
  return { ...planFresh(holdings, { ...plan, repository, common, within }, asked, earlier?.worktree.path), notices };
}

/** For a caller who has asked git already. */
export function planFresh(
  holdings: Holdings,
  { within, ...fresh }: FreshWorktree,
  { label, sessionId, teardown }: Asked,
  earlierPath?: string,
): WorktreePlan {
  const usual = join(paths.worktrees(holdings.home), `${nameOf(fresh.repository)}-${flatName(label)}`);
  const isTaken = existsSync(usual) || holdings.all().some(({ worktree }) => worktree.path === usual);
  const path = earlierPath ?? (isTaken ? `${usual}-${sessionId}` : usual);
  const worktree = storedWorktree.parse({ ...fresh, path, teardown, ownBranch: false });
  return { worktree, cwd: join(path, within), ready: false, notices: [] };
}

/** A bare repository has no top, and its worktrees begin at theirs. */
export async function findRepository(git: Git): Promise<{ repository: string; within: string }> {
  const cwd = realPath(git.cwd);
  try {
    const plain = git.with({ variables: { LC_ALL: 'C' } });
    if ((await plain.run('rev-parse', '--is-inside-work-tree')) === 'false') return { repository: cwd, within: '' };
    const repository = await git.run('rev-parse', '--show-toplevel');
    return { repository, within: relative(repository, cwd) };
  } catch (error) {
    const why = messageOf(error).includes('not a git repository (or any')
      ? `a git repository, and ${git.cwd} is not in one.`
      : `git to work in ${git.cwd}, and ${messageOf(error)}`;
    throw new NexusError('launch_failed', `A worktree needs ${why}`);
  }
}

function nameOf(repository: string): string {
  return basename(repository).replace(/\.git$/, '') || basename(dirname(repository));
}

/** The worktree that an earlier agent left on this branch. One that is not `usable` has no files to move in with. */
async function earlierWorktree(
  holdings: Holdings,
  git: Git,
  branch: string,
  common: string,
): Promise<(Holding & { usable: boolean }) | undefined> {
  const listed = (await git.run('worktree', 'list', '--porcelain')).split('\n\n').map((entry) => entry.split('\n'));
  const holder = listed.find((lines) => lines.includes(`branch refs/heads/${branch}`))?.[0]?.slice('worktree '.length);
  const isHolder = ({ worktree: { path } }: Holding): boolean =>
    holder !== undefined && isSamePlace(holder, join(realPath(dirname(path)), basename(path)));
  const all = holdings.all();
  const held = all.find(isHolder);
  // A rebase, or a look at another commit, takes a worktree off its branch.
  for (const holding of held ? [held] : all.filter(({ worktree }) => worktree.branch === branch)) {
    const site = await locate(holdings.home, holding.worktree, git);
    if (isAstray(site) || site.common !== common || (holder && !held && existsSync(holder))) continue;
    if (!holding.agent) return { ...holding, usable: site.tree !== null && !isHalfMade(site) };
    if (holding === held) refuse(branch, `the worktree of ${holding.agent.label}`);
  }
  // The first release kept no note of one that it left, and the user may have deleted that since.
  if (holder && !existsSync(holder) && isOfHome(holdings.home, holder))
    return { ...unrecorded(join(paths.worktrees(holdings.home), basename(holder))), usable: false };
  if (holder)
    refuse(branch, existsSync(holder) ? holder : `${holder}, which has gone ("git worktree prune" forgets it)`);
  return undefined;
}

function refuse(branch: string, where: string): never {
  throw new NexusError(
    'launch_failed',
    `${branch} is checked out in ${where}, and git allows a branch only one worktree. Name another, with --base ${branch} to start from this one.`,
  );
}
