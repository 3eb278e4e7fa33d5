import { cpSync, existsSync, realpathSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { makePrivateDirectory, paths } from '../../install/home.js';
import { NexusError } from '../../protocol/errors.js';
import type { WorktreeSetup } from '../../protocol/settings.js';
import type { Descriptor } from '../../protocol/stored.js';
import type { Environment } from '../../system/programs.js';
import { count, printable } from '../../text/strings.js';

const SETUP_OUTPUT_LENGTH = 2000;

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

export async function addWorktree({ path, branch, repository, ownBranch }: Worktree, env: Environment): Promise<void> {
  makePrivateDirectory(resolve(path, '..'));
  await git(repository, env, 'worktree', 'add', ...(ownBranch ? ['-b', branch, path] : [path, branch]));
}

/** Makes a new worktree ready to run: the ignored files that it needs, then the set-up command. */
export async function setUpWorktree(
  { path, repository }: Worktree,
  { copy, setup }: WorktreeSetup,
  env: Environment,
): Promise<void> {
  for (const name of copy.map((each) => relative(repository, resolve(repository, each)))) {
    if (name === '' || name.split('/')[0] === '..') {
      throw new NexusError(
        'launch_failed',
        `The worktree setting "copy" names "${name}", which is not inside the repository.`,
      );
    }
    const source = join(repository, name);
    if (existsSync(source)) cpSync(source, join(path, name), { recursive: true, verbatimSymlinks: true });
  }
  if (!setup) return;
  const { execa } = await import('execa');
  const { failed, exitCode, all } = await execa(setup, {
    shell: true,
    cwd: path,
    env,
    extendEnv: false,
    stdin: 'ignore',
    all: true,
    reject: false,
  });
  if (!failed) return;
  const output = printable(all).slice(-SETUP_OUTPUT_LENGTH);
  throw new NexusError(
    'launch_failed',
    `The worktree's set-up command "${setup}" exited with code ${exitCode}:\n${output}`,
  );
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

async function git(cwd: string, env: Environment, ...args: string[]): Promise<string> {
  const { execa } = await import('execa');
  const { failed, stdout, stderr, shortMessage } = await execa('git', args, {
    cwd,
    env,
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
