// What holds an author on another machine. That one enforces it, so it holds while the link is down too.
import { isDeepStrictEqual } from 'node:util';
import type { Budget, Spend } from '../../../protocol/budget.js';
import { farWord } from '../../../protocol/far-views.js';
import type { Posting, PostingSight } from '../../../protocol/posting.js';
import type { StoredTask } from '../../../protocol/stored-task.js';
import type { Daemon } from '../../daemon.js';

export const TERMS_REFUSED = 'terms_refused';

const NOTHING: Spend = { tokens: 0, costUsd: 0 };

/** That machine counts only its own spend. `own` is the author's. */
export function termsOf({ tasks }: Daemon, task: StoredTask, own = NOTHING): Posting['terms'] {
  const { onLimit, sleepAfter, dailyBudget } = tasks.choicesOf(task);
  const budgets = tasks.budgetsOf(task);
  const ofTask = budgets.find(({ of }) => of === 'task');
  const day = budgets.find(({ of, reached }) => of === 'day' && reached);
  const spentDay = day && { ...day, name: day.name && farWord.parse(day.name) };
  return { onLimit, sleepAfter, budget: ofTask ? leftOf(ofTask, own) : 'none', dailyBudget, spentDay };
}

export function hasOldTerms(daemon: Daemon, task: StoredTask, { terms, spent }: PostingSight): boolean {
  return !areSameTerms(terms, termsOf(daemon, task, spent));
}

export function areSameTerms(one: Posting['terms'], other: Posting['terms']): boolean {
  const given = (all: Posting['terms']): unknown => JSON.parse(JSON.stringify(all));
  return isDeepStrictEqual(given(one), given(other));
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
