import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import pLimit from 'p-limit';
import { makePrivateDirectory } from '../../install/home.js';
import type { Removed } from '../../protocol/agent.js';
import { messageOf, NexusError } from '../../protocol/errors.js';
import type { Descriptor, StoredWorktree } from '../../protocol/stored.js';
import type { Worktree } from '../../protocol/worktree.js';
import type { SettingsFile } from '../../store/settings.js';
import { within } from '../../system/deferred.js';
import { findFamily, type SharedTest } from '../../system/family.js';
import type { ProcessId } from '../../system/processes.js';
import type { Environment } from '../../system/programs.js';
import { sharedServers } from '../../system/shared-servers.js';
import { sweep } from '../../system/sweep.js';
import { runTeardown, worktreeMarker } from './commands.js';
import { deleteBranch, deleteWorktree } from './delete.js';
import type { Git } from './git.js';
import { Holdings, type Holding } from './holdings.js';
import { clearSharedLocks } from './locks.js';
import { claimPort } from './ports.js';
import { report } from './report.js';
import { saveWork } from './save.js';
import { isAstray, isOfHome, locate, type Site } from './site.js';
import { reasonToKeep, workIn } from './stakes.js';
import { survey, type Survey } from './survey.js';
import { usersOf } from './users.js';

const GIT_TURN_MS = 3000;
const REPORTS_AT_ONCE = 4;

export interface Release {
  git: Git;
  /** Saves its work under a ref and goes on, where it would otherwise stay for that. */
  force?: boolean;
  /** Its own files and commits are known to be elsewhere. Those of a repository within it still keep it. */
  isCopied?: boolean;
  keepBranch?: boolean;
  /** A commit whose changes are known to be on another branch. */
  landed?: string;
  /** Absent where nothing was set up, so that no teardown runs. */
  teardown?: { env: () => Promise<Environment>; onProgress: (text: string) => void };
}

/** Why a worktree stays. */
class Kept extends Error {}

/** Adds, lists and removes a home's worktrees. */
export class Worktrees {
  readonly holdings: Holdings;
  readonly #gitTurns = pLimit(1);
  /** Two branches with the same commits would each be the proof that the other may go. */
  readonly #oneRemoval = pLimit(1);

  constructor(
    private readonly parts: { home: string; settings: SettingsFile },
    agents: () => Readonly<Descriptor>[],
  ) {
    this.holdings = new Holdings(parts.home, agents);
  }

  list(git: Git): Promise<Worktree[]> {
    const { holdings } = this;
    return pLimit(REPORTS_AT_ONCE).map(holdings.all(), (each) =>
      report(holdings, each, git, () => this.#usersOf(each)),
    );
  }

  /** `onClaim` is told what the checkout will make, and so what undoing it may delete. The plan can be days old. */
  async add(planned: StoredWorktree, git: Git, onClaim: (worktree: StoredWorktree) => void): Promise<void> {
    const { path, branch, start, upstream, common } = planned;
    if (common !== null) await clearSharedLocks(common, branch);
    return this.inTurn(async () => {
      if (existsSync(path))
        throw new NexusError('launch_failed', `Its worktree was to go in ${path}, which exists. Move that away first.`);
      const isNew = (await git.list('branch', '--list', branch)).length === 0;
      onClaim({ ...planned, ownBranch: isNew });
      makePrivateDirectory(dirname(path));
      const from = upstream ? ['--track', path, upstream] : [path, start ?? 'HEAD'];
      // The reason of its lock is read later, if it is killed.
      await git.untranslated().run('worktree', 'add', '--quiet', ...(isNew ? ['-b', branch, ...from] : [path, branch]));
    });
  }

  /** One that no worktree of this home has. */
  claimPort({ path }: StoredWorktree, onClaim: (port: number) => void): Promise<void> {
    return claimPort(path, (port) => this.holdings.all().some(({ worktree }) => worktree.port === port), onClaim);
  }

  /** Deletes a worktree, unless that could lose work or pull it from under someone. It never rejects. */
  release(holding: Holding, how: Release): Promise<Removed> {
    const outcome: Removed = { worktreeKept: null, savedAs: null, discarded: [] };
    return this.holdings.whileGoing(holding, async () => {
      try {
        const { agent } = this.holdings.all().find(({ worktree }) => worktree.path === holding.worktree.path) ?? {};
        if (agent && agent.id !== holding.agent?.id) throw new Kept(`${agent.label} has moved in`);
        await this.#tearDown(holding, how);
        await this.#oneRemoval(() => this.#remove(holding, how, outcome));
        this.holdings.forget(holding.worktree.path);
      } catch (error) {
        outcome.worktreeKept = messageOf(error);
      }
      return outcome;
    });
  }

  /** Ends what its checkout, set-up or teardown left running, and returns what could not be ended. */
  async endProcesses(worktree: StoredWorktree, known: ProcessId[] = []): Promise<ProcessId[]> {
    return isOfHome(this.parts.home, worktree.path) ? sweep(known, worktreeMarker(worktree), this.#isShared) : [];
  }

  /** Undoes the set-up of a worktree that is about to go: by the teardown, and then by ending what still runs. */
  async #tearDown(holding: Holding, how: Release): Promise<void> {
    const { worktree } = holding;
    const { teardown, force } = how;
    const hasCommand = teardown !== undefined && worktree.teardown !== '';
    if (!hasCommand && this.#processesOf(worktree).length === 0) return;
    const { site } = await this.#judge(holding, how);
    this.holdings.keep({ ...holding, ready: false });
    try {
      if (!hasCommand || site.tree === null) return;
      await runTeardown(worktree, await teardown.env(), teardown.onProgress);
    } catch (error) {
      if (!force) throw new Kept(`its teardown failed. ${messageOf(error)}`);
      teardown?.onProgress(messageOf(error));
    } finally {
      await this.endProcesses(worktree);
    }
  }

  async #remove(holding: Holding, how: Release, outcome: Removed): Promise<void> {
    const { worktree } = holding;
    const { path, branch, ownBranch } = worktree;
    const { site, found } = await this.#judge(holding, how);
    if (site.common === null) return;
    const git = how.git.of(site.common, null);
    const tip = await git.commit(`refs/heads/${branch}`);
    const isAnothers = this.holdings
      .all()
      .some(({ worktree: other }) => other.path !== path && other.branch === branch && other.common === site.common);
    const dropsBranch =
      ownBranch && !how.keepBranch && !isAnothers && (found.branch === 'merged' || found.branch === 'unmerged');
    outcome.savedAs = await saveWork(worktree, found, { git, dropsBranch, landed: how.landed });
    await this.inTurn(() => deleteWorktree(worktree, site, found, { git, saved: workIn(found).length > 0 }));
    if (dropsBranch) await deleteBranch(git, branch, tip);
    const staysOnBranch = !dropsBranch && found.branch === 'unmerged';
    outcome.discarded = workIn({ ...found, ...(staysOnBranch && { unmerged: 0 }) }, { naming: true });
  }

  /** Throws with the reason unless the worktree may go. */
  async #judge(holding: Holding, { git, force, isCopied, landed }: Release): Promise<{ site: Site; found: Survey }> {
    const site = await locate(this.parts.home, holding.worktree, git);
    if (isAstray(site)) throw new Kept(`${site.why}. ${site.cure}`);
    const found = await survey(holding.worktree, site, git, landed);
    const why = reasonToKeep(found, this.#usersOf(holding), { force, isCopied });
    if (why) throw new Kept(why);
    return { site, found };
  }

  #usersOf({ worktree, agent }: Holding): string[] {
    const others = this.holdings.agents().filter(({ sessionId }) => sessionId !== agent?.id);
    return existsSync(worktree.path) ? usersOf(worktree.path, others, this.#processesOf(worktree)) : [];
  }

  #processesOf(worktree: StoredWorktree): number[] {
    return findFamily([], worktreeMarker(worktree), this.#isShared).map(({ pid }) => pid);
  }

  get #isShared(): SharedTest {
    return sharedServers(this.parts.settings.current.shared_servers);
  }

  /**
   * Two gits that begin to add or remove worktrees at once trip over each other's half-made files. That danger soon
   * passes, so one that goes on for long, as in a hook, keeps nobody waiting.
   */
  inTurn<T>(run: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      void this.#gitTurns(() => within(GIT_TURN_MS, run().then(resolve, reject)));
    });
  }
}
