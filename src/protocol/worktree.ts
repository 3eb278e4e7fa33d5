import type { Removed } from './agent.js';

/** A worktree that Nexus made, as commands and scripts see it. The figures are null if git cannot give them. */
export interface Worktree {
  /** The name of its folder. */
  name: string;
  path: string;
  branch: string;
  /** The checkout that it was made from. */
  repository: string;
  /** Null once its agent has been removed. */
  agent: string | null;
  /** Its NEXUS_PORT. */
  port: number | null;
  /** The branch, tag or commit that `ahead` and `behind` count from. */
  base: string | null;
  /** Files with uncommitted changes, those in submodules included. */
  dirtyFiles: number | null;
  ahead: number | null;
  behind: number | null;
  /** Another branch has all its commits, or a squashed or rebased copy of them. */
  merged: boolean | null;
  bytes: number | null;
  /** Why a prune, or the removal of its agent, would leave it. Null if it would go. */
  keptBecause: string | null;
}

/** What became of a worktree that had no agent. */
export type Pruned = Pick<Worktree, 'name' | 'path' | 'branch'> & Removed;
