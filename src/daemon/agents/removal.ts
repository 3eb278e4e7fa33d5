import type { Removed } from '../../protocol/agent.js';
import { NexusError } from '../../protocol/errors.js';
import { isMember, type Principal } from '../../protocol/principal.js';
import type { Environment } from '../../system/programs.js';
import { recallEnvironment } from '../environment/recall.js';
import type { Shell } from '../environment/shell.js';
import { withoutMarkers } from '../environment/variables.js';
import type { Events } from '../events.js';
import { keepUsage, type AccountParts } from '../usage/accounts.js';
import { Git } from '../worktrees/git.js';
import { holdingOf, type Holding } from '../worktrees/holdings.js';
import type { Release, Worktrees } from '../worktrees/worktrees.js';
import type { Lifecycle } from './lifecycle.js';
import type { Member } from './member.js';
import type { Preparation } from './preparation.js';
import type { Roster } from './roster.js';

interface Parts extends AccountParts {
  lifecycle: Lifecycle;
  roster: Roster;
  preparation: Preparation;
  worktrees: Worktrees;
  events: Events;
  tasks: AccountParts['tasks'] & { keepRecordOf(sessionId: string): void };
}

export interface Removal {
  by: Principal;
  /** For git. */
  env: Environment;
  /** May lend the teardown variables that have been forgotten. */
  shell?: Shell;
  force?: boolean;
  isCopied?: Release['isCopied'];
  /** What stays in any case. */
  keep?: 'worktree' | 'branch';
  /** A commit whose changes are known to be on another branch. */
  landed?: string;
  onProgress?: (text: string) => void;
}

/**
 * Stops an agent and forgets it. Its waiting mail becomes dead letters. A worktree that its launch made goes in any
 * case if that launch has not got past its set-up, or has failed, as `undo` says.
 */
export async function removeAgent(
  parts: Parts,
  member: Member,
  removal: Removal,
  { undo = false } = {},
): Promise<Removed> {
  const { lifecycle, roster, preparation, worktrees } = parts;
  const { by } = removal;
  const why = `${member.label} was removed${by.kind === 'person' ? '' : ` by ${by.label}`}.`;
  let released: Promise<Removed> | undefined;
  if (member.data.registered) member.link.line?.close(new NexusError('no_such_agent', why));
  const forget = async (): Promise<void> => {
    if (member.removed) return;
    const { launch } = member.data;
    const holding = launch?.reached === 'plan' ? undefined : holdingOf(member.data);
    if (launch?.worktree) await preparation.endProcesses(member);
    keepUsage(parts, member);
    // This comes before the descriptor goes, so that a kill in between leaves a worktree that can be pruned.
    if (holding) worktrees.holdings.keep(holding);
    parts.tasks.keepRecordOf(member.id);
    roster.remove(member, why);
    if (!holding || removal.keep === 'worktree') return;
    const force = removal.force === true || ((undo || !holding.ready) && !holding.worktree.inherited);
    const isSetUp = !launch || launch.reached === 'setup' || holding.ready;
    released = releaseWorktree(parts, holding, { ...removal, force }, { isSetUp, remembered: member.shellEnv });
  };
  await lifecycle.stop(member, why, { last: forget, isKept: !undo });
  return released ?? { worktreeKept: null, savedAs: null, discarded: [] };
}

/** The teardown runs in the environment of the set-up, and acts as whoever asked for the removal. */
export async function releaseWorktree(
  { worktrees, events }: Pick<Parts, 'worktrees' | 'events'>,
  holding: Holding,
  { by, env, shell, force, isCopied, keep, landed, onProgress = () => {} }: Removal,
  { isSetUp = true, remembered }: { isSetUp?: boolean; remembered?: Environment } = {},
): Promise<Removed> {
  const { path, branch } = holding.worktree;
  const forTeardown = async (): Promise<Environment> => ({
    ...(await recallEnvironment({ ...holding, cwd: path }, { remembered, shell })),
    ...(isMember(by) && { NEXUS_SESSION_ID: by.id }),
  });
  const git = new Git('/', withoutMarkers(env));
  const removed = await worktrees.release(holding, {
    git,
    force,
    isCopied,
    keepBranch: keep === 'branch',
    landed,
    ...(isSetUp && { teardown: { env: forTeardown, onProgress } }),
  });
  if (removed.worktreeKept === null)
    events.emit('worktreeRemoved', { path, branch, savedAs: removed.savedAs, by: by.label });
  return removed;
}
