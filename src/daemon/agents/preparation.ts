import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { NexusError } from '../../protocol/errors.js';
import { HUMAN } from '../../protocol/names.js';
import type { StoredWorktree, UnfinishedLaunch } from '../../protocol/stored.js';
import type { Journal } from '../../store/journal.js';
import { unlessAborted } from '../../system/deferred.js';
import { identify } from '../../system/processes.js';
import type { Environment } from '../../system/programs.js';
import { excerpt, savedWork } from '../../text/words.js';
import type { Events } from '../events.js';
import type { Faults } from '../faults.js';
import { carryWork } from '../worktrees/carry.js';
import { commandEnvironment, runCommand } from '../worktrees/commands.js';
import { copyFiles } from '../worktrees/copy.js';
import { Git } from '../worktrees/git.js';
import { holdingOf } from '../worktrees/holdings.js';
import { isAstray, isHalfMade, locate } from '../worktrees/site.js';
import { checkOutSubmodules } from '../worktrees/submodules.js';
import type { Worktrees } from '../worktrees/worktrees.js';
import { withSurvivors } from './cleanup.js';
import { branchOff } from './branch-off.js';
import type { Member } from './member.js';
import type { Roster } from './roster.js';

const PROGRESS_LENGTH = 200;

/** One run of the steps, for one agent. */
interface Run {
  member: Member;
  worktree: StoredWorktree;
  env: Environment;
  signal: AbortSignal;
}

/** The slow steps of a launch, which come before its host: the worktree, its copies and its set-up command. */
export class Preparation {
  constructor(
    private readonly parts: {
      home: string;
      journal: Journal;
      events: Events;
      faults: Faults;
      worktrees: Worktrees;
      roster: Roster;
    },
  ) {}

  /** Little is left once they are done. A step that was cut short is done again, and those before it are not. */
  async run(member: Member, shellEnv: Environment, signal: AbortSignal): Promise<void> {
    await this.#makeWorktree(member, shellEnv, signal);
    if (member.data.launch) await branchOff(this.parts, member, signal);
  }

  async #makeWorktree(member: Member, shellEnv: Environment, signal: AbortSignal): Promise<void> {
    const worktree = await this.#usableWorktree(member, shellEnv);
    const { launch, cwd } = member.data;
    if (!launch || !worktree) return;
    const launcher = member.data.launchedBy?.id ?? HUMAN;
    // A `nexus` command among them acts as whoever launched the agent.
    const identity = { NEXUS_LAUNCH: member.id, ...(launcher !== HUMAN && { NEXUS_SESSION_ID: launcher }) };
    const env = { ...commandEnvironment(worktree, shellEnv), ...identity };
    try {
      if (launch.worktree) await unlessAborted(this.#steps({ member, worktree, env, signal }, launch.worktree), signal);
      // A directory with no tracked file is not in a checkout.
      if (existsSync(worktree.path)) mkdirSync(cwd, { recursive: true });
    } catch (error) {
      await this.endProcesses(member);
      throw error;
    }
  }

  /** Ends what the steps started, whichever daemon ran them. */
  async endProcesses(member: Member): Promise<void> {
    const { launch, worktree } = member.data;
    if (!worktree || launch?.reached === 'plan') return;
    const unended = await this.parts.worktrees.endProcesses(worktree, launch?.process ? [launch.process] : []);
    if (unended.length > 0) member.save({ survivors: withSurvivors(member, unended, [], this.parts.faults) });
  }

  /** The agent's worktree, once it is known to be this home's and has a port. */
  async #usableWorktree(member: Member, env: Environment): Promise<StoredWorktree | null> {
    const { home, worktrees } = this.parts;
    const { worktree, launch } = member.data;
    if (!worktree) return null;
    const site = launch?.reached === 'plan' ? undefined : await locate(home, worktree, new Git('/', env));
    if (site && isAstray(site) && site.kind === 'foreign')
      throw new NexusError('launch_failed', `It cannot run in its worktree: ${site.why}. ${site.cure}`);
    if (worktree.port === null)
      await worktrees.claimPort(worktree, (port) => member.save({ worktree: { ...worktree, port } }));
    return member.data.worktree;
  }

  async #steps(run: Run, { copy, setup }: NonNullable<UnfinishedLaunch['worktree']>): Promise<void> {
    const { member, worktree, env, signal } = run;
    const { path, repository } = worktree;
    const hasReached = (...steps: UnfinishedLaunch['reached'][]): boolean =>
      steps.some((step) => step === member.data.launch?.reached);

    if (hasReached('plan', 'checkout') || !existsSync(path)) {
      this.#show(run, `Making a worktree on ${worktree.branch}…`);
      await this.#clearTheWay(run);
      await this.parts.worktrees.add(worktree, new Git(repository, env, { signal }), (claimed) =>
        advance(member, { reached: 'checkout' }, claimed),
      );
      advance(member, { reached: 'copy' });
    }
    if (hasReached('copy')) {
      const [git, source] = [new Git(path, env, { signal }), member.data.launch?.carries];
      const report = (text: string): void => this.#show(run, text);
      await (source ? carryWork(source, git, report) : checkOutSubmodules(git, repository, report));
      if (copy.length > 0) this.#show(run, `Copying ${copy.join(', ')}…`);
      for (const entry of await copyFiles({ ...worktree, repository: source ?? repository }, copy, signal))
        this.#show(run, `The "copy" entry ${JSON.stringify(entry)} matches nothing in ${source ?? repository}.`);
      signal.throwIfAborted();
      advance(member, { reached: 'setup' });
    }
    if (setup) {
      this.#show(run, `Running the setup: ${setup}`);
      await runCommand(worktree, 'setup', setup, {
        env,
        signal,
        onStart: (pid) => advance(member, { process: identify(pid) ?? null }),
        onLine: (line) => this.#show(run, `setup: ${line}`),
      });
    }
    signal.throwIfAborted();
    advance(member, { worktree: null, process: null });
    member.link.enter('starting');
  }

  /** Removes an earlier try of this checkout, or git's note of a worktree that was deleted by hand. */
  async #clearTheWay(run: Run): Promise<void> {
    const { home, worktrees } = this.parts;
    const { member, worktree, env, signal } = run;
    const git = new Git(worktree.repository, env);
    const isOwn = member.data.launch?.reached !== 'plan';
    const site = await locate(home, worktree, git);
    const isStale = !isAstray(site) && site.gitDirectory !== null && (site.tree === null || isHalfMade(site));
    // A killed git can leave files that it does not know. Someone may have added to them since, so they stay.
    if (member.data.launch?.reached === 'checkout' && isAstray(site) && site.kind === 'cut off') {
      const aside = `${worktree.path}-unfinished-${Date.now()}`;
      renameSync(worktree.path, aside);
      this.parts.events.emit('progress', member.id, `An unfinished checkout was in the way, and is now in ${aside}.`);
    }
    const holding = holdingOf(member.data);
    if (!holding || !(isOwn || isStale)) return;
    const { savedAs, worktreeKept } = await worktrees.release(holding, { git, force: true, keepBranch: !isOwn });
    if (savedAs)
      this.parts.events.emit('progress', member.id, `An earlier worktree was in the way. ${savedWork(savedAs)}`);
    if (worktreeKept)
      throw new NexusError('launch_failed', `${worktree.path} is in the way, and stays: ${worktreeKept}`);
    signal.throwIfAborted();
    advance(member, { reached: 'plan' });
  }

  #show({ member, signal }: Run, text: string): void {
    if (signal.aborted) return;
    member.link.enter('starting', excerpt(text, PROGRESS_LENGTH));
    this.parts.events.emit('progress', member.id, excerpt(text, PROGRESS_LENGTH * 4));
  }
}

function advance(member: Member, change: Partial<UnfinishedLaunch>, worktree = member.data.worktree): void {
  if (member.data.launch) member.save({ worktree, launch: { ...member.data.launch, ...change } });
}
