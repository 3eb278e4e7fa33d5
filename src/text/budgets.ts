// Budgets as people read them.
import type { Budget, Cap } from '../protocol/budget.js';
import { oneLine } from './strings.js';
import { grouped } from './words.js';

/** Such as `1,200 of 5,000 tokens and $0.40 of $2.00`. */
function shareOf({ cap, spent }: Pick<Budget, 'cap' | 'spent'>): string {
  const tokens = cap.tokens && `${grouped(spent.tokens)} of ${grouped(cap.tokens)} tokens`;
  const cost = cap.costUsd && `${dollars(spent.costUsd)} of ${dollars(cap.costUsd)}`;
  return [tokens, cost].filter(Boolean).join(' and ');
}

export function budgetWords(budgets: Budget[]): string | null {
  const scope = ({ of, name }: Budget): string =>
    of === 'day' ? `${name ? `for ${oneLine(name)} ` : ''}today` : `for ${name}`;
  return budgets.map((budget) => `${shareOf(budget)} ${scope(budget)}`).join('; ') || null;
}

function holderOf({ of, name }: Budget): string {
  if (of !== 'day') return name ?? '';
  return name === null ? 'Work with no project' : `The project ${oneLine(name)}`;
}

/** The cause, and then the next step. `agent` is one that it holds. */
export function explainBudget(budget: Budget, agent: string | undefined): string {
  const { of, name, cap } = budget;
  const cause = `${holderOf(budget)} has spent its ${of === 'day' ? 'daily ' : ''}budget: ${shareOf(budget)}.`;
  if (of === 'task') return `${cause} Raise it with "nexus task retry ${name} --budget ${doubled(cap, budget)}".`;
  if (of === 'agent') return `${cause} Raise it with "nexus resume ${name} --budget ${doubled(cap, budget)}".`;
  const raise = agent
    ? `with "nexus resume ${agent} --daily-budget ${doubled(cap, budget)}"`
    : 'in the settings, or in the team file with a "nexus task retry"';
  return `${cause} It lifts at midnight. Raise it ${raise}.`;
}

export function noCostReported(harness: string): string {
  return `${harness} reports no cost here, so a budget in dollars alone does not hold it. Add tokens, as in "2M,5usd".`;
}

/** As a shell takes it. */
function doubled({ tokens, costUsd }: Cap, { spent }: Budget): string {
  const thousands = tokens && Math.ceil(Math.max(2 * tokens, spent.tokens + tokens) / 1000);
  const cost = costUsd && Math.ceil(Math.max(2 * costUsd, spent.costUsd + costUsd) * 100) / 100;
  return [thousands && (thousands % 1000 ? `${thousands}k` : `${thousands / 1000}M`), cost && `${cost}usd`]
    .filter(Boolean)
    .join(',');
}

function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;
}
