// Why work cannot land, when that is not the fault of the work.
import { existsSync } from 'node:fs';
import { messageOf } from '../../protocol/errors.js';
import type { StoredTask } from '../../protocol/stored-task.js';
import { sentence } from '../../text/words.js';
import type { Ran } from '../landing/check.js';
import { tipOf } from '../landing/fork.js';
import { filesOfBranch, InTheWay } from '../landing/target.js';
import type { Hold } from './holds.js';
import { teamFileOf, type Origins } from './origins.js';

export function noTarget(origins: Origins, task: StoredTask): Hold {
  const { repository } = origins.of(task);
  const message = `The branch ${task.into} has gone from ${repository}. Bring it back, or check out another and retry the task.`;
  return { reason: 'git', message, ...untilTipLeaves(origins, task, undefined) };
}

export function redTip(origins: Origins, task: StoredTask, tip: string, { failure }: Ran): Hold {
  const message = `${task.into} fails the check by itself, at ${tip.slice(0, 7)}: it ${failure}. Commit a fix, or retry the task if the cause lay elsewhere.`;
  return { reason: 'red_tip', message, ...untilTipLeaves(origins, task, tip) };
}

export function cannotLand(origins: Origins, task: StoredTask, error: unknown): Hold {
  const watched = [teamFileOf(origins.of(task)), ...filesOfBranch(origins.of(task).common, task.into)];
  if (error instanceof InTheWay) {
    const { message, lock } = error;
    // Most locks are gone before the watch begins.
    const isOver = (): Promise<boolean> => Promise.resolve(lock !== undefined && !existsSync(lock));
    return { reason: 'checkout', message, watched: [...watched, ...error.watched, ...(lock ? [lock] : [])], isOver };
  }
  const message = `Nothing can land on ${task.into}: ${sentence(messageOf(error))} Fix that, then retry the task.`;
  return { reason: 'git', message, watched };
}

function untilTipLeaves(origins: Origins, task: StoredTask, tip?: string): Pick<Hold, 'watched' | 'isOver'> {
  const origin = origins.of(task);
  return {
    watched: [teamFileOf(origin), ...filesOfBranch(origin.common, task.into)],
    isOver: async () => (await tipOf(await origins.gitOf(task), task.into)) !== tip,
  };
}
