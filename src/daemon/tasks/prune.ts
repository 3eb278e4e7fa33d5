import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { messageOf } from '../../protocol/errors.js';
import type { Pruned } from '../../protocol/worktree.js';
import type { Daemon } from '../daemon.js';
import { runTeardown } from '../worktrees/commands.js';
import { setUpOf } from './seats.js';

/** Removes the scratch worktree of each queue that is at rest. The next check makes it again. */
export async function pruneScratches(daemon: Daemon, force: boolean, show: (text: string) => void): Promise<Pruned[]> {
  const { board, lanes, origins } = daemon.tasks;
  const latest = new Map([...board.file.tasks.values()].map((task) => [lanes.of(task), task]));
  const pruned: Pruned[] = [];
  for (const [lane, task] of latest) {
    const { scratch } = lane;
    const { path } = scratch.worktree;
    if (!existsSync(path)) continue;
    const remove = async (): Promise<void> => {
      const { teardown } = setUpOf(daemon, task);
      const env = await origins.variablesOf(task);
      await scratch.open(env);
      try {
        if (teardown)
          await runTeardown({ ...scratch.worktree, teardown }, env, (text) => show(`${basename(path)}: ${text}`));
      } catch (error) {
        if (!force) throw error;
      } finally {
        await daemon.worktrees.endProcesses(scratch.worktree);
      }
      await scratch.remove();
    };
    const worktreeKept = lane.isIdle ? await lane.alone(remove).then(() => null, messageOf) : 'a check is using it';
    pruned.push({ name: basename(path), path, branch: task.into, worktreeKept, savedAs: null, discarded: [] });
  }
  return pruned;
}
