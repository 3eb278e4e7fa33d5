import { existsSync, realpathSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { makePrivateDirectory, paths } from '../../install/home.js';
import { NexusError } from '../../protocol/errors.js';
import type { Descriptor } from '../../protocol/stored.js';
import type { Environment } from '../../system/programs.js';
import { count, printable } from '../../text/strings.js';

/** For any git command but the checkout, which shows as a step of its launch and can be ended. */
const GIT_MS = 120_000;
const SAVED = ['-c', 'user.name=Nexus', '-c', 'user.email=nexus@localhost', 'commit-tree', '--no-gpg-sign'];

export type Worktree = NonNullable<Descriptor['worktree']>;

/** Where an agent's worktree would go, and its directory in there. It changes nothing. */
export async function planWorktree(
  home: string,
  agent: { cwd: string; label: string; sessionId: string; branch?: string },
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
  const ownBranch = !(await succeeds(git(cwd, env, 'show-ref', '--verify', `refs/heads/${branch}`)));
  const usual = join(paths.worktrees(home), `${basename(repository)}-${label}`);
  const path = existsSync(usual) ? `${usual}-${sessionId}` : usual;
  return {
    worktree: { path, branch, repository, ownBranch },
    cwd: join(path, relative(repository, realpathSync(cwd))),
  };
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
export async function workAtStake({ path, branch, repository }: Worktree, env: Environment): Promise<string | null> {
  const present = existsSync(path);
  const changes = present ? await git(path, env, 'status', '--porcelain', '--untracked-files=all') : '';
  if (changes !== '') return `it has uncommitted changes in ${count(changes.split('\n').length, 'file')}`;
  const tips = [...(present ? ['HEAD'] : []), `refs/heads/${branch}`];
  const others = ['--not', `--exclude=${branch}`, '--branches'];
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

/** Undoes as much of a worktree as a launch has made. Any change in it is first saved under the ref that this returns. */
export async function discardWorktree(worktree: Worktree, sessionId: string, env: Environment): Promise<string | null> {
  const { path, branch, repository, ownBranch } = worktree;
  const present = existsSync(join(path, '.git'));
  // Git writes the index last, so a checkout without one never got far enough for anyone to work in.
  const checkedOut = present && existsSync(resolve(path, await git(path, env, 'rev-parse', '--git-path', 'index')));
  const savedAs = checkedOut && (await workAtStake(worktree, env)) ? await saveChanges(path, sessionId, env) : null;
  // The second --force is for the lock that a killed "worktree add" leaves.
  const removal = git(repository, env, 'worktree', 'remove', '--force', '--force', path);
  await (present ? removal : succeeds(removal));
  if (ownBranch) await succeeds(git(repository, env, 'branch', present ? '-D' : '-d', branch));
  return savedAs;
}

async function saveChanges(path: string, sessionId: string, env: Environment): Promise<string> {
  await git(path, env, 'add', '--all');
  const tree = await git(path, env, 'write-tree');
  const commit = await git(path, env, ...SAVED, '-p', 'HEAD', '-m', 'Changes found in a launch that was undone', tree);
  const ref = `refs/nexus/saved/${sessionId}-${commit.slice(0, 7)}`;
  await git(path, env, 'update-ref', ref, commit);
  return ref;
}

function git(cwd: string, env: Environment, ...args: string[]): Promise<string> {
  return runGit(args, { cwd, env, timeout: GIT_MS });
}

async function runGit(
  args: string[],
  options: { cwd: string; env: Environment; timeout?: number; cancelSignal?: AbortSignal },
): Promise<string> {
  const { execa } = await import('execa');
  options.cancelSignal?.throwIfAborted();
  const { failed, stdout, stderr, shortMessage } = await execa('git', args, {
    ...options,
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
  });
  if (failed)
    throw new NexusError('launch_failed', `git ${args[0]} failed: ${printable(stderr || (shortMessage ?? ''))}`);
  return stdout;
}

function succeeds(command: Promise<unknown>): Promise<boolean> {
  return command.then(
    () => true,
    () => false,
  );
}
