// Takes back the worktree of a launch that did not finish.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { NexusError } from '../../protocol/errors.js';
import type { Environment } from '../../system/programs.js';
import { git, succeeds } from './git.js';
import { workAtStake, type Worktree } from './worktrees.js';

const COMMIT = ['-c', 'user.name=Nexus', '-c', 'user.email=nexus@localhost', 'commit-tree', '--no-gpg-sign'];
/** A line of `status --porcelain=v2` about a submodule. */
const SUBMODULE_CHANGE = /^[12u] \S\S S/m;

/** Undoes as much as a launch has made. Any change in it is first saved under the ref that this returns. */
export async function discardWorktree(worktree: Worktree, sessionId: string, env: Environment): Promise<string | null> {
  const { path, branch, repository, ownBranch } = worktree;
  const present = existsSync(join(path, '.git'));
  // Git writes the index last, so a checkout without one never got far enough for anyone to work in.
  const checkedOut = present && existsSync(resolve(path, await git(path, env, 'rev-parse', '--git-path', 'index')));
  const atStake = checkedOut && (await workAtStake(worktree, env, { countBranch: ownBranch }));
  const savedAs = atStake ? await saveChanges(worktree, sessionId, env) : null;
  // The second --force is for the lock that a killed "worktree add" leaves.
  const removal = git(repository, env, 'worktree', 'remove', '--force', '--force', path);
  await (present ? removal : succeeds(removal));
  if (ownBranch) await succeeds(git(repository, env, 'branch', checkedOut ? '-D' : '-d', branch));
  return savedAs;
}

async function saveChanges({ path, branch }: Worktree, sessionId: string, env: Environment): Promise<string> {
  await git(path, env, 'add', '--all');
  // A commit out here would hold only a pointer to such work.
  if (SUBMODULE_CHANGE.test(await git(path, env, 'status', '--porcelain=v2', '--ignore-submodules=none')))
    throw new NexusError('launch_failed', 'it has changes in a submodule or a nested repository');
  const tree = await git(path, env, 'write-tree');
  const tips = await git(
    path,
    env,
    'rev-list',
    '--no-walk=unsorted',
    '--ignore-missing',
    'HEAD',
    `refs/heads/${branch}`,
  );
  const parents = tips.split('\n').flatMap((tip) => ['-p', tip]);
  const commit = await git(path, env, ...COMMIT, ...parents, '-m', 'Changes found in a launch that was undone', tree);
  const ref = `refs/nexus/saved/${sessionId}-${commit.slice(0, 7)}`;
  await git(path, env, 'update-ref', ref, commit);
  return ref;
}
