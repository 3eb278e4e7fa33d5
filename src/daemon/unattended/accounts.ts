import type { Budget, Spend } from '../../protocol/budget.js';
import type { Descriptor } from '../../protocol/stored.js';
import { readSpendCounts, writeSpendCounts, type SpendCounts } from '../../store/spend-counts.js';
import type { Faults } from '../faults.js';

/** Hosts keep their own totals, so a later daemon makes up for what was not written. */
const SAVE_AFTER_MS = 2000;
const NOTHING: Spend = { tokens: 0, costUsd: 0 };

/** `id` is a session id, a task's id, or a project's name. */
export interface Account {
  of: Budget['of'];
  id: string;
}

interface Parts {
  home: string;
  faults: Faults;
  isAtHome: () => boolean;
}

/** What each agent, task and project has spent. It is counted with or without a budget, since one may be set later. */
export class Accounts {
  readonly #counts: SpendCounts;
  #saving?: NodeJS.Timeout;

  /** `isOpen` says whether an account can still be spent from. */
  constructor(
    private readonly parts: Parts,
    agents: Readonly<Descriptor>[],
    private readonly isOpen: (account: Account) => boolean,
  ) {
    this.#counts = readSpendCounts(parts.home) ?? { counted: {}, accounts: {} };
    // Nobody knows on which days an earlier release's agents spent what they have.
    for (const { sessionId, facts } of agents) {
      if (!this.#counts.counted[sessionId]) this.#add(sessionId, facts, () => [{ of: 'agent', id: sessionId }]);
    }
  }

  spentBy(account: Account): Spend {
    return this.#counts.accounts[keyOf(account)] ?? NOTHING;
  }

  /** Takes an agent's total so far. Returns what is new of it, which goes into those accounts. */
  book(sessionId: string, total: Partial<Spend>, accounts: () => Account[]): Spend | undefined {
    const added = this.#add(sessionId, total, accounts);
    if (added) this.#saving ??= setTimeout(() => this.save(), SAVE_AFTER_MS);
    return added;
  }

  /** Writes what is not on disk yet. */
  save(): void {
    const { home, faults, isAtHome } = this.parts;
    if (!this.#saving || !isAtHome()) return;
    this.#saving = void clearTimeout(this.#saving);
    const { counted, accounts } = this.#counts;
    for (const id of Object.keys(counted)) if (!this.isOpen({ of: 'agent', id })) delete counted[id];
    for (const key of Object.keys(accounts)) {
      const [of, id] = JSON.parse(key) as [Account['of'], string];
      if (key !== keyOf({ of, id }) || !this.isOpen({ of, id })) delete accounts[key];
    }
    try {
      writeSpendCounts(home, this.#counts);
    } catch (error) {
      faults.report('What agents have spent was not stored', error);
    }
  }

  /** A descriptor may be behind its host, so a total that has shrunk adds nothing. */
  #add(sessionId: string, { tokens = 0, costUsd = 0 }: Partial<Spend>, accounts: () => Account[]): Spend | undefined {
    const before = this.#counts.counted[sessionId] ?? NOTHING;
    const added = { tokens: Math.max(0, tokens - before.tokens), costUsd: Math.max(0, costUsd - before.costUsd) };
    if (added.tokens === 0 && added.costUsd === 0) return undefined;
    this.#counts.counted[sessionId] = {
      tokens: Math.max(tokens, before.tokens),
      costUsd: Math.max(costUsd, before.costUsd),
    };
    for (const key of new Set(accounts().map(keyOf))) {
      const spent = this.#counts.accounts[key] ?? NOTHING;
      this.#counts.accounts[key] = { tokens: spent.tokens + added.tokens, costUsd: spent.costUsd + added.costUsd };
    }
    return added;
  }
}

/** A project's account is another one each day. */
function keyOf({ of, id }: Account): string {
  return JSON.stringify(of === 'day' ? [of, id.toLowerCase(), new Date().toDateString()] : [of, id]);
}
