import { isDisconnect } from '../../protocol/errors.js';
import { NEXUS } from '../../protocol/names.js';
import type { Budget } from '../../protocol/budget.js';
import { turnOf } from '../../protocol/turn.js';
import type { Lifecycle } from '../agents/lifecycle.js';
import type { Member } from '../agents/member.js';
import type { Faults } from '../faults.js';
import type { Budgets } from './budgets.js';
import { choicesFor, type Sources } from './choices.js';
import { goOn, type Post } from './go-on.js';

/** How long an agent may go on spending after it was told to stop, before it is ended. */
const HEED_MS = 20_000;
const GO_ON =
  'Your last turn was cut short at a spending budget, which now has room again. Go on with that work from where it stopped.';

interface Parts extends Sources, Post {
  lifecycle: Lifecycle;
  faults: Faults;
  budgets: Budgets;
}

/** Cuts the turn of an agent that has reached a budget, and takes its work up again once there is room. */
export class Brakes {
  /** The turn that this daemon has last asked to end. */
  readonly #asked = new WeakMap<Member, number>();
  readonly #releasing = new WeakSet<Member>();

  constructor(private readonly parts: Parts) {
    parts.events.on('agent', (id) => this.#review(parts.roster.get(id)));
  }

  #review(member: Member | undefined): void {
    if (!member?.heardFrom) return;
    const { reached, lastTurn, link, data, spentAt } = member;
    const turn = runningTurn(member);
    if (!reached) {
      if (data.budgetCut !== null && !this.#releasing.has(member) && turn !== data.budgetCut) {
        const release = Promise.resolve().then(() => this.#release(member));
        this.#releasing.add(member);
        this.#watch(
          member,
          release.then(() => this.#releasing.delete(member)),
        );
      }
    } else if (turn !== undefined) {
      if (this.#asked.get(member) !== turn) this.#watch(member, this.#cut(member, turn, reached));
    } else if (link.presence.state === 'idle' && lastTurn && spentAt > Date.parse(lastTurn.at) + HEED_MS) {
      // Subagents that no cut reaches.
      member.spentAt = 0;
      this.#watch(member, this.#end(member));
    }
  }

  async #cut(member: Member, turn: number, budget: Budget): Promise<void> {
    const { events } = this.parts;
    const { host } = member.link;
    const text = this.parts.budgets.explain(budget, member);
    const isRepeat = this.#asked.has(member) && member.data.budgetCut !== null;
    this.#asked.set(member, turn);
    // Whoever has typed it would not know why it ends.
    if (isRepeat) events.emit('alert', { kind: 'budget', agent: member.label, text });
    const asking = host?.call('cut', { turn }).then(() => host.call('notice', { text, by: NEXUS }));
    if (asking) this.#watch(member, asking);
    member.save({ budgetCut: turn });
    const isOver = (): boolean => member.removed || !member.reached || runningTurn(member) !== turn;
    if (!(await events.untilWithin(HEED_MS, member, isOver))) await this.#end(member);
  }

  #end(member: Member): Promise<void> {
    return this.parts.lifecycle.stop(member, `${member.label} has reached a budget.`, { isKept: false });
  }

  async #release(member: Member): Promise<void> {
    const { budgetCut: turn } = member.data;
    try {
      if (turn !== null && this.#shouldGoOn(member, turn)) await goOn(this.parts, member, turn, GO_ON);
    } finally {
      member.save({ budgetCut: null });
    }
  }

  /** A raised budget asks for the work. Midnight does not, unless it is a task's or the agent is to wait for limits. */
  #shouldGoOn(member: Member, turn: number): boolean {
    const { lastTurn, data, id } = member;
    if (data.stopped || lastTurn?.turn !== turn || lastTurn.outcome === 'completed' || member.state === 'busy')
      return false;
    const task = this.parts.tasks.launchedFor(id);
    if (task) return task.state === 'working' || task.reviewer?.id === id;
    const posting = this.parts.tasks.postings.get(id);
    if (posting) return posting.report?.turn !== turn;
    const isSameDay = new Date(lastTurn.at).toDateString() === new Date().toDateString();
    return isSameDay || member.isBeingResumed || choicesFor(this.parts, data).onLimit === 'wait';
  }

  #watch({ label }: Member, work: Promise<unknown>): void {
    work.catch((error: unknown) => {
      if (!isDisconnect(error)) this.parts.faults.report(`The budget of ${label} was not kept`, error, label);
    });
  }
}

function runningTurn(member: Member): number | undefined {
  const { status } = member.link;
  const isRunning = status?.state === 'busy' || (status?.state === 'waiting' && status.turn > turnOf(member));
  return isRunning ? status.turn : undefined;
}
