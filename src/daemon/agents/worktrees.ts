import { existsSync, realpathSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { makePrivateDirectory, paths } from '../../install/home.js';
import { NexusError } from '../../protocol/errors.js';
import type { Descriptor } from '../../protocol/stored.js';
import type { Environment } from '../../system/programs.js';
import { count } from '../../text/strings.js';
import { git, runGit, succeeds } from './git.js';

export type Worktree = NonNullable<Descriptor['worktree']>;

/** Where an agent's worktree would go, and its directory in there. It changes nothing. `promised` are other agents' paths. */
export async function planWorktree(
  home: string,
  agent: { cwd: string; label: string; sessionId: string; branch?: string },
  promised: string[],
  env: Environment,
): Promise<{ worktree: Worktree; cwd: string }> {
  const { cwd, label, sessionId, branch = `nexus/${label}` } = agent;
  const repository = await git(cwd, env, 'rev-parse', '--show-toplevel').catch(() => {
    throw new NexusError('launch_failed', `A worktree needs a git repository, and ${cwd} is not in one.`);
  });
  if (!(await succeeds(git(cwd, env, 'rev-parse', '--verify', 'HEAD')))) {
    throw new NexusError(
      'launch_failed',
      `A worktree starts from a commit, and ${repository} has none. Make one first.`,
    );
  }
  if (branch.startsWith('-') || !(await succeeds(git(cwd, env, 'check-ref-format', `refs/heads/${branch}`)))) {
    throw new NexusError('bad_usage', `${JSON.stringify(branch)} is not a valid branch name. Choose another.`);
  }
  const usual = join(paths.worktrees(home), `${basename(repository)}-${label}`);
  const path = existsSync(usual) || promised.includes(usual) ? `${usual}-${sessionId}` : usual;
  return {
    worktree: { path, branch, repository, ownBranch: false },
    cwd: join(path, relative(repository, realpathSync(cwd))),
  };
}

/** Says what a checkout that began now would make, and so what undoing it may delete. The plan can be days old. */
export async function claimWorktree(worktree: Worktree, env: Environment): Promise<Worktree> {
  const { path, branch, repository } = worktree;
  if (existsSync(path))
    throw new NexusError('launch_failed', `Its worktree was to go in ${path}, which exists. Move that away first.`);
  const found = await git(repository, env, 'branch', '--list', branch);
  return { ...worktree, ownBranch: found === '' };
}

export async function addWorktree(
  { path, branch, repository, ownBranch }: Worktree,
  env: Environment,
  signal: AbortSignal,
): Promise<void> {
  makePrivateDirectory(resolve(path, '..'));
  const args = ['worktree', 'add', ...(ownBranch ? ['-b', branch, path] : [path, branch])];
  await runGit(args, { cwd: repository, env, cancelSignal: signal });
}

/** The work that deleting a worktree would lose, in words; null if there is none. */
export async function workAtStake(
  { path, branch, repository }: Worktree,
  env: Environment,
  { countBranch = true } = {},
): Promise<string | null> {
  const present = existsSync(path);
  const changes = present ? await git(path, env, 'status', '--porcelain', '--untracked-files=all') : '';
  if (changes !== '') return `it has uncommitted changes in ${count(changes.split('\n').length, 'file')}`;
  const tips = [...(present ? ['HEAD'] : []), `refs/heads/${branch}`];
  const others = ['--not', ...(countBranch ? [`--exclude=${branch}`] : []), '--branches'];
  const unmerged = Number(
    await git(present ? path : repository, env, 'rev-list', '--count', '--ignore-missing', ...tips, ...others),
  );
  return unmerged > 0 ? `it has ${count(unmerged, 'commit')} that no other branch has` : null;
}

/** A branch that existed before the agent did stays. */
export async function deleteWorktree(
  { path, branch, repository, ownBranch }: Worktree,
  env: Environment,
): Promise<void> {
  await git(repository, env, 'worktree', 'remove', '--force', path);
  if (ownBranch) await succeeds(git(repository, env, 'branch', '-D', branch));
}
