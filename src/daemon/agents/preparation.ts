import { existsSync, mkdirSync } from 'node:fs';
import pLimit from 'p-limit';
import { HUMAN } from '../../protocol/names.js';
import type { Descriptor, UnfinishedLaunch } from '../../protocol/stored.js';
import { unlessAborted, within } from '../../system/deferred.js';
import { identify } from '../../system/processes.js';
import type { Environment } from '../../system/programs.js';
import { sweep } from '../../system/sweep.js';
import { excerpt, savedChanges } from '../../text/words.js';
import type { Events } from '../events.js';
import type { Faults } from '../faults.js';
import { withSurvivors } from './cleanup.js';
import type { HostStarter } from './host-starter.js';
import type { Member } from './member.js';
import { copyFiles, runSetup } from './worktree-setup.js';
import { discardWorktree } from './worktree-undo.js';
import { addWorktree, claimWorktree, type Worktree } from './worktrees.js';

const PROGRESS_LENGTH = 200;
const GIT_TURN_MS = 3000;

/** The slow steps of a launch, which come before its host: the worktree, its copies and its set-up command. */
export class Preparation {
  readonly #gitTurns = pLimit(1);

  constructor(private readonly parts: { events: Events; faults: Faults; starter: HostStarter }) {}

  /**
   * Two gits that begin to add or remove worktrees at once trip over each other's half-made files. That danger soon
   * passes, so one that goes on for long, as in a hook, keeps nobody waiting.
   */
  gitStep<T>(run: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      void this.#gitTurns(() => within(GIT_TURN_MS, run().then(resolve, reject)));
    });
  }

  /** Does nothing once they are done. A step that was cut short is done again, and those before it are not. */
  async run(member: Member, signal: AbortSignal): Promise<void> {
    const { launch, worktree } = member.data;
    if (!launch?.worktree || !worktree) return;
    try {
      await unlessAborted(this.#steps(member, worktree, launch.worktree, signal), signal);
    } catch (error) {
      await this.endProcesses(member);
      throw error;
    }
  }

  /** Ends what the steps started, whichever daemon ran them. */
  async endProcesses(member: Member): Promise<void> {
    const { launch, worktree } = member.data;
    if (!worktree || launch?.reached === 'plan') return;
    const unended = await sweep(launch?.process ? [launch.process] : [], `NEXUS_LAUNCH=${member.id}`);
    if (unended.length > 0) member.save({ survivors: withSurvivors(member, unended, [], this.parts.faults) });
  }

  async #steps(
    member: Member,
    worktree: Worktree,
    { copy, setup }: NonNullable<UnfinishedLaunch['worktree']>,
    signal: AbortSignal,
  ): Promise<void> {
    const env = this.#environmentOf(member);
    const note = (change: Partial<UnfinishedLaunch>, own: Partial<Descriptor> = {}): void => {
      if (member.data.launch) member.save({ ...own, launch: { ...member.data.launch, ...change } });
    };
    const show = (whole: string): void => {
      if (signal.aborted) return;
      const text = excerpt(whole, PROGRESS_LENGTH);
      member.link.enter('starting', text);
      this.parts.events.emit('progress', member.id, text);
    };

    const hasReached = (...steps: UnfinishedLaunch['reached'][]): boolean =>
      steps.some((step) => step === member.data.launch?.reached);

    if (hasReached('plan', 'checkout') || !existsSync(worktree.path)) {
      show(`Making a worktree on ${worktree.branch}…`);
      await this.gitStep(async () => {
        signal.throwIfAborted();
        if (!hasReached('plan')) {
          const savedAs = await discardWorktree(worktree, member.id, env);
          if (savedAs) this.parts.faults.report(member.label, savedChanges(savedAs), member.label);
          note({ reached: 'plan' });
        }
        const claimed = await claimWorktree(worktree, env);
        signal.throwIfAborted();
        note({ reached: 'checkout' }, { worktree: claimed });
        await addWorktree(claimed, env, signal);
      });
      note({ reached: 'copy' });
    }
    if (hasReached('copy')) {
      if (copy.length > 0) show(`Copying ${copy.join(', ')}…`);
      await copyFiles(worktree, copy, signal);
      signal.throwIfAborted();
      note({ reached: 'setup' });
    }
    if (setup) {
      show(`Running the set-up: ${setup}`);
      await runSetup(worktree, setup, {
        env,
        signal,
        onStart: (pid) => note({ process: identify(pid) ?? null }),
        onLine: (line) => show(`set-up: ${line}`),
      });
    }
    signal.throwIfAborted();
    // A directory with no tracked file is not in a checkout.
    mkdirSync(member.data.cwd, { recursive: true });
    note({ worktree: null, process: null });
    member.link.enter('starting');
  }

  /** The marker finds their processes again. A `nexus` command among them acts as whoever launched the agent. */
  #environmentOf(member: Member): Environment {
    const launcher = member.data.launchedBy?.id ?? HUMAN;
    return {
      ...this.parts.starter.environmentOf(member),
      ...(launcher !== HUMAN && { NEXUS_SESSION_ID: launcher }),
      NEXUS_LAUNCH: member.id,
    };
  }
}
