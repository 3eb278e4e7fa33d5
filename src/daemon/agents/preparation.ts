import { mkdirSync } from 'node:fs';
import pLimit from 'p-limit';
import { HUMAN } from '../../protocol/names.js';
import type { UnfinishedLaunch } from '../../protocol/stored.js';
import { unlessAborted } from '../../system/deferred.js';
import { identify } from '../../system/processes.js';
import type { Environment } from '../../system/programs.js';
import { sweep } from '../../system/sweep.js';
import { excerpt } from '../../text/words.js';
import type { Events } from '../events.js';
import type { Faults } from '../faults.js';
import { withSurvivors } from './cleanup.js';
import type { HostStarter } from './host-starter.js';
import type { Member } from './member.js';
import { copyFiles, runSetup } from './worktree-setup.js';
import { addWorktree, discardWorktree, type Worktree } from './worktrees.js';

const PROGRESS_LENGTH = 200;

/** The slow steps of a launch, which come before its host: the worktree, its copies and its set-up command. */
export class Preparation {
  /** Two gits that add or remove worktrees at once trip over each other's half-made files. */
  readonly gitSteps = pLimit(1);

  constructor(private readonly parts: { events: Events; faults: Faults; starter: HostStarter }) {}

  /** Does nothing once they are done. After one that was cut short it begins again, with a fresh worktree. */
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
    const { launch } = member.data;
    if (!launch?.worktree || !launch.begun) return;
    const unended = await sweep(launch.process ? [launch.process] : [], `NEXUS_LAUNCH=${member.id}`);
    if (unended.length > 0) member.save({ survivors: withSurvivors(member, unended, [], this.parts.faults) });
  }

  async #steps(
    member: Member,
    worktree: Worktree,
    { copy, setup }: NonNullable<UnfinishedLaunch['worktree']>,
    signal: AbortSignal,
  ): Promise<void> {
    const env = this.#environmentOf(member);
    const note = (change: Partial<UnfinishedLaunch>): void => {
      if (member.data.launch) member.save({ launch: { ...member.data.launch, ...change } });
    };
    const show = (whole: string): void => {
      if (signal.aborted) return;
      const text = excerpt(whole, PROGRESS_LENGTH);
      member.link.enter('starting', text);
      this.parts.events.emit('progress', member.id, text);
    };

    show(`Making a worktree on ${worktree.branch}…`);
    await this.gitSteps(async () => {
      signal.throwIfAborted();
      const savedAs = member.data.launch?.begun && (await discardWorktree(worktree, member.id, env));
      if (savedAs) show(`The changes in its half-made worktree are saved as ${savedAs}.`);
      note({ begun: true });
      await addWorktree(worktree, env, signal);
    });
    if (copy.length > 0) show(`Copying ${copy.join(', ')}…`);
    await copyFiles(worktree, copy, signal);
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
