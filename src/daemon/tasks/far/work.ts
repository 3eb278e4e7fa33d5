// The files of an author on another machine. Nothing that it says of them is taken on trust.
import { existsSync } from 'node:fs';
import { NexusError } from '../../../protocol/errors.js';
import type { StoredTask } from '../../../protocol/stored-task.js';
import { printable } from '../../../text/strings.js';
import { someOf } from '../../../text/words.js';
import type { Daemon } from '../../daemon.js';
import { filteredAmong, rawChanges } from '../../landing/changes.js';
import { tipOf } from '../../landing/fork.js';
import { despiteKills, type Git } from '../../worktrees/git.js';
import { clearSharedLocks } from '../../worktrees/locks.js';
import { describeWork, pin, PINS, type Pinned } from '../pins.js';
import type { Work } from '../work.js';
import { AS_NEXUS, tryLineTo } from './line.js';
import { fetchWork, supply } from './transfer.js';

export function workFar(daemon: Daemon, task: StoredTask): Promise<Work | undefined> {
  const line = task.author?.taken ? tryLineTo(daemon, task.author) : undefined;
  if (!line) return Promise.resolve(undefined);
  const { machine, id } = line;
  return Promise.resolve({
    async snapshot() {
      const commit = await machine.call('postedWork', { id, submit: false }, AS_NEXUS);
      if (commit) await fetchWork(daemon, task, commit);
      return commit ?? undefined;
    },
    async pin() {
      const commit = await machine.call('postedWork', { id, submit: true }, AS_NEXUS);
      if (!commit) throw new NexusError('not_possible', `${machine.name} no longer has its files.`);
      return takeSubmission(daemon, task, commit);
    },
    async merge(onto, tip) {
      await supply(daemon, task, tip, onto);
      return machine.call('mergePosted', { id, onto, tip }, AS_NEXUS);
    },
  });
}

/** From here on it is like one that was made on this machine: it has a ref, and is the tip of the task's branch. */
export async function takeSubmission(daemon: Daemon, task: StoredTask, commit: string): Promise<Pinned> {
  await fetchWork(daemon, task, commit);
  const git = await daemon.tasks.origins.gitOf(task);
  const pinned = await describeWork(git, task, commit);
  await keepOnBranch(git, task, commit);
  await checkUnfiltered(git.in(daemon.tasks.origins.of(task).repository), task, pinned);
  return pinned;
}

/** That machine has none of the user's filters, so a large file would land whole, and a secret one in the clear. */
async function checkUnfiltered(
  checkout: Git,
  { id, harness, branch }: StoredTask,
  { base, commit }: Pinned,
): Promise<void> {
  if (!existsSync(checkout.cwd)) return;
  const changes = await rawChanges(checkout, 'diff-tree', '-r', '--diff-filter=d', base, commit);
  const filtered = await filteredAmong(
    checkout,
    changes.map(({ path }) => path),
  );
  if (filtered.length === 0) return;
  throw new NexusError(
    'not_possible',
    `${printable(someOf(filtered))} needs a git filter that only this machine has. Set on = "local", then run "nexus task retry ${id} --harness ${harness}".\nThat goes on from its files, which are on ${branch}.`,
  );
}

/** False if it has only a ref, since the user has checked the branch out, or has put commits of their own on it. */
export function keepOnBranch(git: Git, task: StoredTask, commit: string): Promise<boolean> {
  const branch = task.branch ?? '';
  return despiteKills(async () => {
    await pin(git, task, commit);
    const tip = await tipOf(git, branch);
    if (tip === commit) return true;
    const isKept = !tip || (await git.run('for-each-ref', `--contains=${tip}`, PINS, `refs/heads/${task.into}`));
    await clearSharedLocks(git.cwd, branch);
    return Boolean(isKept) && (await git.ask('branch', '--force', '--no-track', '--', branch, commit)) !== undefined;
  });
}
