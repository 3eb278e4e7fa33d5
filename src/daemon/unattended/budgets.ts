import { isDeepStrictEqual } from 'node:util';
import { addressOn } from '../../protocol/address.js';
import { isOfCostAlone, parseCap, reaches, type Budget, type Cap, type Spend } from '../../protocol/budget.js';
import type { Alert } from '../../protocol/events.js';
import type { Unattended } from '../../protocol/launch-options.js';
import type { StoredTask } from '../../protocol/stored-task.js';
import { explainBudget, noCostReported } from '../../text/budgets.js';
import type { Member } from '../agents/member.js';
import type { Roster } from '../agents/roster.js';
import type { Alarms } from '../alarms.js';
import type { Events } from '../events.js';
import type { Faults } from '../faults.js';
import type { Intake } from '../mail/intake.js';
import { Accounts, type Account } from './accounts.js';
import { choicesFor, type Sources } from './choices.js';

/** One of its budgets is of cost alone, and it reports none. Some harnesses tell the cost only as a turn ends. */
export function spendsUnpriced({ facts, lastTurn }: Member, budgets: Budget[]): boolean {
  const isUnpriced = lastTurn?.outcome === 'completed' && facts.tokens > 0 && facts.costUsd === undefined;
  return isUnpriced && budgets.some(({ cap }) => isOfCostAlone(cap));
}

interface Parts extends Sources {
  home: string;
  roster: Roster;
  alarms: Alarms;
  events: Events;
  faults: Faults;
  intake: Intake;
  isAtHome: () => boolean;
  /** Looks again at every agent, and at the tasks that could start. */
  reconsider(): void;
}

/** Knows which caps each agent is under, and whether it has reached one. `Brakes` acts on that. */
export class Budgets {
  readonly #accounts: Accounts;
  /** By project, the agents that were given a daily budget of their own. It holds for the whole project. */
  readonly #daily = new Map<string, Map<Member, Cap>>();
  /** The harnesses of which the user has been told that they report no cost. */
  readonly #unpriced = new Set<string>();

  constructor(private readonly parts: Parts) {
    const { roster, events } = parts;
    this.#accounts = new Accounts(parts, roster.descriptors(), (account) => this.#isOpen(account));
    for (const member of roster.all()) this.#noteDaily(member);
    events.on('removed', () => {
      this.save();
      for (const own of this.#daily.values())
        for (const member of own.keys()) if (member.removed) this.#noteDaily(member);
    });
  }

  save(): void {
    this.#accounts.save();
  }

  /** Comes before the courier's look at each change, so that no mail goes out past a cap. */
  count(member: Member): void {
    if (member.data.registered || member.removed) return;
    this.#noteDaily(member);
    const added = this.#accounts.book(member.id, member.facts, () => this.#accountsOf(member));
    const budgets = this.of(member);
    const reached = budgets.filter((budget) => budget.reached);
    if (spendsUnpriced(member, budgets)) this.#warnOfCost(member);
    member.reached = reached[0];
    if (!added) return;
    member.spentAt = Date.now();
    for (const budget of reached.filter(({ spent, cap }) => !reaches(less(spent, added), cap))) {
      const task = budget.of === 'task' ? (budget.name ?? undefined) : undefined;
      const isTheirs = this.#lineageOf(member).some((each) => isDeepStrictEqual(this.#postedDayOf(each), budget));
      this.#announce(isTheirs ? undefined : { agent: member.label, task, text: this.explain(budget, member) });
    }
  }

  /** For a task's author on another machine. That one rings for the task's budget, and this one for the day's. */
  countFar(id: string, total: Spend, task: StoredTask, project: string | null): void {
    const added = this.#accounts.book(id, total, () => [
      { of: 'task', id: task.id },
      { of: 'day', id: project ?? '' },
    ]);
    const day = added && this.ofDay(project, this.parts.tasks.choicesOf(task));
    if (!day?.reached || !added || reaches(less(day.spent, added), day.cap)) return;
    this.#announce({ agent: task.id, text: explainBudget(day, undefined) });
  }

  /** With the agents that it has launched. */
  spentBy(sessionId: string): Spend {
    return this.#accounts.spentBy({ of: 'agent', id: sessionId });
  }

  /** No flag raises the daily budget of another machine's task. */
  explain(budget: Budget, member: Member): string {
    const isPosted = this.#lineageOf(member).some(({ id }) => this.parts.tasks.postings.get(id));
    return explainBudget(budget, isPosted ? undefined : member.label);
  }

  /** Its own and those of the agents that it descends from, which would otherwise launch their way past them. */
  of(member: Member): Budget[] {
    const budgets = this.#lineageOf(member).flatMap((each) => {
      const choices = choicesFor(this.parts, each.data);
      const own = this.#measure(this.#ownAccount(each), each.label, capOf(choices.budget));
      // Its account is its own, since a task of this machine may have the same id.
      const { task } = this.parts.tasks.postings.get(each.id) ?? {};
      return [
        own && task ? { ...own, of: 'task' as const, name: task.id } : own,
        this.#postedDayOf(each),
        this.ofDay(each.data.project, task ? this.parts.settings.unattended : choices),
      ];
    });
    const found = budgets.filter((budget) => budget !== undefined);
    return [...new Map(found.map((budget) => [JSON.stringify(budget), budget])).values()];
  }

  ofTask(task: StoredTask, choices: Unattended): Budget | undefined {
    return this.#measure({ of: 'task', id: task.id }, task.id, capOf(choices.budget));
  }

  /** The lowest holds. */
  ofDay(project: string | null, { dailyBudget }: Unattended): Budget | undefined {
    const caps = [capOf(dailyBudget), ...(this.#daily.get(project?.toLowerCase() ?? '')?.values() ?? [])];
    const lowest = (unit: keyof Cap): Cap => {
      const least = Math.min(...caps.map((cap) => cap[unit] ?? Infinity));
      return least === Infinity ? {} : { [unit]: least };
    };
    return this.#measureDay({ of: 'day', id: project ?? '' }, project, { ...lowest('tokens'), ...lowest('costUsd') });
  }

  /** That of the machine whose task it works on. It counts only that machine's tasks. */
  #postedDayOf(member: Member): Budget | undefined {
    const { terms } = this.parts.tasks.postings.get(member.id) ?? {};
    const [account] = this.#postedDays(member);
    return terms?.spentDay ?? (account && this.#measureDay(account, member.data.project, capOf(terms?.dailyBudget)));
  }

  #postedDays({ id, data }: Member): Account[] {
    const posting = this.parts.tasks.postings.get(id);
    return posting ? [{ of: 'day', id: addressOn(posting.owner, data.project ?? '') }] : [];
  }

  #measureDay(account: Account, project: string | null, cap: Cap): Budget | undefined {
    const budget = this.#measure(account, project, cap);
    if (budget?.reached)
      this.parts.alarms.set('midnight', new Date().setHours(24, 0, 0, 0), () => this.parts.reconsider());
    return budget;
  }

  #measure(account: Account, label: string | null, cap: Cap): Budget | undefined {
    if (cap.tokens === undefined && cap.costUsd === undefined) return undefined;
    const spent = this.#accounts.spentBy(account);
    return {
      of: account.of,
      name: account.of === 'task' ? account.id : label,
      cap,
      spent,
      reached: reaches(spent, cap),
    };
  }

  /** With no alert, another machine tells the person. */
  #announce(alert: Omit<Alert, 'kind'> | undefined): void {
    // Or a new daemon would reach it a second time.
    this.save();
    if (alert) void this.parts.intake.tellPerson({ kind: 'budget', ...alert });
    queueMicrotask(() => this.parts.reconsider());
  }

  #warnOfCost({ label, data: { harness }, state }: Member): void {
    if (this.#unpriced.has(harness) || state !== 'idle') return;
    this.#unpriced.add(harness);
    this.parts.events.emit('alert', { kind: 'budget', agent: label, text: noCostReported(harness) });
  }

  #noteDaily(member: Member): void {
    const { project, options } = member.data;
    if (project === null) return;
    const own = this.#daily.get(project.toLowerCase()) ?? new Map<Member, Cap>();
    const before = JSON.stringify(own.get(member));
    const { dailyBudget } = options as Unattended;
    if (dailyBudget === undefined || member.removed) own.delete(member);
    else this.#daily.set(project.toLowerCase(), own.set(member, capOf(dailyBudget)));
    if (JSON.stringify(own.get(member)) !== before) setImmediate(() => this.parts.reconsider());
  }

  #lineageOf(member: Member): Member[] {
    return [member, ...member.data.ancestors.flatMap((id) => this.parts.roster.get(id) ?? [])];
  }

  #accountsOf(member: Member): Account[] {
    return this.#lineageOf(member).flatMap((each) => [
      this.#ownAccount(each),
      { of: 'day', id: each.data.project ?? '' },
      ...this.#postedDays(each),
    ]);
  }

  #ownAccount({ id }: Member): Account {
    const task = this.parts.tasks.launchedFor(id);
    return task ? { of: 'task', id: task.id } : { of: 'agent', id };
  }

  /** A cancelled task can be retried. */
  #isOpen({ of, id }: Account): boolean {
    const { roster, tasks } = this.parts;
    if (of === 'task') return !['landed', 'published', 'answered'].includes(tasks.board.get(id)?.state ?? 'landed');
    return of === 'day' || (roster.get(id) ?? tasks.launchedFor(id)) !== undefined;
  }
}

function capOf(written: Unattended['budget']): Cap {
  return parseCap(written ?? 'none') ?? {};
}

function less(spend: Spend, part: Spend): Spend {
  return { tokens: spend.tokens - part.tokens, costUsd: spend.costUsd - part.costUsd };
}
