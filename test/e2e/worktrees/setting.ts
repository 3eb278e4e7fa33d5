import type { Agent, Removed } from '../../../src/protocol/agent.js';
import { commitFile, makeRepository } from '../../support/repository.js';
import { worldWith } from '../../support/stand-in/install.js';

/** A world with a repository, and short ways to launch into worktrees and out of them. */
export async function withRepository() {
  const world = await worldWith();
  const git = await makeRepository(world);
  /** The agent, its worktree's path, and what the launch said. */
  const launch = async (name: string, ...flags: string[]) => {
    const worktree = flags.some((flag) => flag.startsWith('--worktree')) ? [] : ['--worktree'];
    const { stdout, stderr, failed } = await world.attempt([
      'launch',
      '--json',
      '--name',
      name,
      ...worktree,
      ...flags,
      'stand-in',
    ]);
    if (failed) throw new Error(stdout + stderr);
    const agent = JSON.parse(stdout) as Agent;
    return { agent, path: agent.worktree!.path, said: stderr };
  };
  return {
    world,
    git,
    launch,
    rm: (...args: string[]) => world.json<Removed>('rm', ...args),
    commit: (cwd: string, name: string, content?: string) => commitFile(world, git, cwd, name, content),
    branches: async () => (await git(world.project, 'branch', '--format=%(refname:short)')).split('\n'),
    settings: (text: string) => world.write('nexus/config.toml', `[worktree]\n${text}`),
  };
}
