// The steps that cannot be taken back. Each writes its intent first, so that a kill at any point can be recovered from.
import { join } from 'node:path';
import { messageOf } from '../../protocol/errors.js';
import type { StoredTask } from '../../protocol/stored-task.js';
import { sweep } from '../../system/sweep.js';
import type { Daemon } from '../daemon.js';
import { runCheck } from '../landing/check.js';
import { isAncestor, tipOf } from '../landing/fork.js';
import type { Candidate, Scratch } from '../landing/scratch.js';
import { advance, InTheWay, mendAfterKill, type Target } from '../landing/target.js';
import type { Git } from '../worktrees/git.js';
import { entering, type Change } from './board.js';
import { paragraphs } from './letters.js';
import { subdirectoryOf, workplaceOf } from './seats.js';
import { stuck } from './setbacks.js';

const OUTPUT_LENGTH = 2000;

/** A task in a batch: the commit that it was built on, and the one that it makes. */
export interface Link {
  task: StoredTask;
  onto: string;
  candidate: Candidate;
  /** To store with its intent. */
  change?: Change;
}

/** The branch moves once for the whole chain, so it is only ever at a commit that has passed. */
export async function land({ tasks: { board } }: Daemon, target: Target, chain: Link[]): Promise<void> {
  const move = { from: chain[0]?.onto ?? '', to: chain.at(-1)?.candidate.commit ?? '' };
  const tasks = chain.map(({ task }) => task);
  board.updateAll(
    chain.map(({ task, onto, candidate, change }) => [
      task,
      { ...change, intent: { kind: 'land', ...move, onto, own: candidate.commit } },
    ]),
  );
  const settle = (moved: boolean): void =>
    // With the intent on disk, the next daemon would come to the same end.
    board.updateAll(
      tasks.map((task) => [task, moved ? landed(task) : { intent: null }]),
      { sync: false },
    );
  try {
    settle(await advance(target, move));
  } catch (error) {
    if (error instanceof InTheWay) settle(false);
    throw error;
  }
}

export async function publish(
  daemon: Daemon,
  scratch: Scratch,
  { task, change }: Link,
  command: string,
  timeout: string,
): Promise<void> {
  const { board, origins } = daemon.tasks;
  const commit = task.commit ?? '';
  const fail = (message: string): void =>
    board.update(task, stuck(task, { code: 'publish_failed', message }, { intent: null }));
  const run = async (git: Git): Promise<void> => {
    if ((await git.commit('HEAD')) !== commit)
      return fail(
        `Its ${task.machine ? 'branch' : 'worktree'} has left the commit that was checked, so nothing was published.`,
      );
    const about = { NEXUS_TASK: task.id, NEXUS_TASK_TITLE: task.title, NEXUS_TASK_SUMMARY: task.summary ?? '' };
    const { failure, output } = await runCheck({
      command,
      timeout,
      cwd: join(git.cwd, subdirectoryOf(daemon, task)),
      env: { ...(await origins.variablesOf(task)), ...about, NEXUS_PUBLISHING: task.mark, GIT_TERMINAL_PROMPT: '0' },
      signal: new AbortController().signal,
      end: (root) => sweep(root, `NEXUS_PUBLISHING=${task.mark}`),
    });
    if (failure) return fail(paragraphs(`\`${command}\` ${failure}.`, output.slice(-OUTPUT_LENGTH)));
    board.move(task, 'published', { intent: null, error: null, published: output.slice(-OUTPUT_LENGTH) });
  };
  board.update(task, { ...change, intent: { kind: 'publish', from: commit, to: commit, onto: commit, own: commit } });
  try {
    // The user's credentials are here, and the worktree of an author on another machine is not.
    if (task.machine) return await scratch.onBranch(task.branch ?? '', run);
    const workplace = await workplaceOf(daemon, task);
    if (!workplace) return fail('It has no worktree to publish from.');
    await run(workplace.git);
  } catch (error) {
    if (task.intent) fail(messageOf(error));
  }
}

/** Finds out from git what became of intents that were left open. */
export async function recover({ tasks: { board, origins } }: Daemon, tasks: StoredTask[]): Promise<void> {
  const changes: [StoredTask, Change][] = [];
  const mended = new Set<string>();
  for (const task of tasks) {
    const { intent, into } = task;
    if (intent?.kind !== 'land') {
      const message =
        'Nexus was ended while it published this, so that may have happened or not. Look before you retry.';
      changes.push([task, stuck(task, { code: 'publish_failed', message }, { intent: null })]);
      continue;
    }
    const git = await origins.gitOf(task);
    if (!mended.has(intent.to)) await mendAfterKill({ git, into }, intent, Date.parse(task.since));
    mended.add(intent.to);
    const tip = await tipOf(git, into);
    changes.push([task, tip && (await isAncestor(git, intent.to, tip)) ? landed(task) : { intent: null }]);
  }
  board.updateAll(changes);
}

function landed(task: StoredTask): Change {
  const { onto = null, own = null } = task.intent ?? {};
  return entering(task, 'landed', { intent: null, error: null, base: onto, landedAs: own });
}
