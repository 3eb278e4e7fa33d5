// What holds an author on another machine. That one enforces it, so it holds while the link is down too.
import { isDeepStrictEqual } from 'node:util';
import type { Budget, Spend } from '../../../protocol/budget.js';
import type { Unattended } from '../../../protocol/launch-options.js';
import type { PostingSight } from '../../../protocol/posting.js';
import type { StoredTask } from '../../../protocol/stored-task.js';
import type { Daemon } from '../../daemon.js';

const NOTHING: Spend = { tokens: 0, costUsd: 0 };

/** That machine counts only its own spend. `own` is the author's. */
export function termsOf({ tasks }: Daemon, task: StoredTask, own = NOTHING): Unattended {
  const { onLimit, sleepAfter, dailyBudget } = tasks.choicesOf(task);
  const budgets = tasks.budgetsOf(task);
  const ofTask = budgets.find(({ of }) => of === 'task');
  const isDayOver = budgets.some(({ of, reached }) => of === 'day' && reached);
  return {
    onLimit,
    sleepAfter,
    budget: ofTask ? leftOf(ofTask, own) : 'none',
    dailyBudget: isDayOver ? 1 : dailyBudget,
  };
}

export function hasOldTerms(daemon: Daemon, task: StoredTask, { terms, spent }: PostingSight): boolean {
  const given = (all: Unattended): unknown => JSON.parse(JSON.stringify(all));
  return !isDeepStrictEqual(given(terms), given(termsOf(daemon, task, spent)));
}

/** The cap, less what the task's other agents have spent. It cannot be written as nothing. */
function leftOf({ cap, spent }: Budget, own: Spend): string {
  const left = (unit: keyof Spend, least: number): number =>
    Math.max(least, (cap[unit] ?? 0) - spent[unit] + own[unit]);
  return [
    cap.tokens && `${Math.round(left('tokens', 1))} tokens`,
    cap.costUsd && `${left('costUsd', 1e-9).toFixed(9)}usd`,
  ]
    .filter(Boolean)
    .join(', ');
}
