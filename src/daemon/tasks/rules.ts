// What happens next to a task. This is the one place that decides it.
import type { CONDITIONS } from '../../protocol/posting.js';
import type { Seat, StoredTask } from '../../protocol/stored-task.js';
import { hasEnded, type TaskHold, type TaskState } from '../../protocol/task.js';

/** Without a bound, an agent that dies at each prompt would be revived for ever. */
export const MOST_REVIVALS = 8;

export type Role = 'author' | 'reviewer';

/** Of an agent on another machine nothing is known while that is `unreachable`, or has yet to answer. */
export type Condition = (typeof CONDITIONS)[number] | 'unreachable' | 'unheard';

export interface Facts extends Record<Role, Condition> {
  /** The states of the tasks that it still has to wait for. */
  after: TaskState[];
  hasSlot: boolean;
  /** Why it has none, if that is not `parallel`. Null while a machine has yet to answer. */
  placeHold?: TaskHold | null;
  /** Its author's machine has something to take in, or to be told. */
  hasNews?: boolean;
  /** Its project has spent its budget for the day. */
  isOutOfBudget?: boolean;
  /** Something outside the task that keeps it from starting or landing. */
  hold: TaskHold | undefined;
  /** A person, or whoever added it, has said something to its author that the submission cannot have answered. */
  hasFeedback: boolean;
  wantsReviewer: boolean;
  landsByItself: boolean;
  /** So many wait for a review that its author should give its memory back. */
  isSpare: boolean;
}

export type Step =
  | { do: 'wait'; held: TaskHold | null }
  | {
      do:
        | 'start'
        | 'collect'
        | 'merge'
        | 'reopen'
        | 'queue'
        | 'askReviewer'
        | 'approve'
        | 'disapprove'
        | 'review'
        | 'rest'
        | 'tell'
        | 'cancel';
    }
  | { do: 'launch' | 'take' | 'send' | 'revive' | 'remind' | 'dismiss'; role: Role }
  | { do: 'giveUp'; role: Role; why: 'after' | 'removed' | 'dying' | 'silent' | 'spent' };

export function decide(task: Readonly<StoredTask>, facts: Facts): Step {
  // From the intent on, only the queue knows whether it has landed.
  if (task.intent) return queueUnless(facts.hold);
  if (task.news) return { do: 'tell' };
  if (task.reviewer && isReviewOver(task, facts)) return { do: 'dismiss', role: 'reviewer' };
  if (hasEnded(task.state)) return afterTheEnd(task, facts);
  if (facts.hasNews) return { do: 'collect' };
  if (task.borrowed) return whileBorrowed(task, facts);
  if (task.state === 'queued') return whileQueued(task, facts);
  if (task.state === 'working') return withAgent(task, 'author', facts);
  if (facts.hasFeedback && facts.author !== 'spent') return { do: 'reopen' };
  if (task.state === 'checking') return whileChecking(task, facts);
  return task.state === 'review' && facts.isSpare && facts.author === 'ended' ? { do: 'rest' } : wait();
}

function whileQueued(
  { overCap }: StoredTask,
  { after, hold, hasSlot, placeHold = 'parallel', isOutOfBudget }: Facts,
): Step {
  if (after.some(hasEnded)) return { do: 'giveUp', role: 'author', why: 'after' };
  if (overCap) return wait('cap');
  if (after.length > 0) return wait('after');
  if (hold) return wait(hold);
  if (isOutOfBudget) return wait('budget');
  return hasSlot ? { do: 'start' } : wait(placeHold);
}

function whileChecking(task: StoredTask, facts: Facts): Step {
  const { green, approved, verdict, reviewer } = task;
  const { hold, wantsReviewer, landsByItself } = facts;
  if (!hold && approved && task.autoApproved && !landsByItself) return { do: 'disapprove' };
  if (hold || approved) return queueUnless(hold);
  if (reviewer && !verdict) return withAgent(task, 'reviewer', facts);
  if (wantsReviewer && !verdict) return green ? { do: 'askReviewer' } : { do: 'queue' };
  if (landsByItself && verdict?.approved !== false) return { do: 'approve' };
  return { do: green ? 'review' : 'queue' };
}

/** Keeps an agent at its work until it has reported. */
function withAgent(task: StoredTask, role: Role, facts: Facts): Step {
  const [seat, condition] = [task[role], facts[role]];
  const giveUp = (why: 'removed' | 'dying' | 'silent' | 'spent'): Step => ({ do: 'giveUp', role, why });
  if (!seat) return giveUp('removed');
  if (condition === 'unreachable') return wait(condition);
  if (condition === 'unheard') return wait();
  if (condition === 'absent')
    return seat.taken ? giveUp('removed') : facts.hold ? wait(facts.hold) : { do: 'launch', role };
  if (!seat.taken) return { do: 'take', role };
  if (isUnsent(seat)) return sending(task, role, condition);
  if (condition === 'spent') return giveUp('spent');
  if (condition === 'cut') return seat.revivals < MOST_REVIVALS ? { do: 'revive', role } : giveUp('dying');
  if (condition === 'ended') return seat.reminded ? giveUp('silent') : { do: 'remind', role };
  if (condition === 'interrupted') return wait('stopped');
  return wait(condition !== 'busy' ? condition : role === 'reviewer' ? role : null);
}

/** No letter undoes a person's stop, and no merge begins under an agent that may be editing. */
function sending({ toMerge }: StoredTask, role: Role, condition: Condition): Step {
  if (condition === 'stopped') return wait(condition);
  if (!toMerge) return { do: 'send', role };
  if (condition === 'busy') return wait();
  return condition === 'waiting' ? wait(condition) : { do: 'merge' };
}

/** Its agent is told what went wrong, but is never pressed to submit. */
function whileBorrowed(task: StoredTask, { author, hold }: Facts): Step {
  if (task.state === 'checking') return queueUnless(hold);
  if (author === 'absent') return { do: 'cancel' };
  return isUnsent(task.author) ? sending(task, 'author', author) : wait();
}

function afterTheEnd({ author, state, borrowed }: StoredTask, facts: Facts): Step {
  const mayFinishTurn = state !== 'cancelled' && !borrowed && (facts.author === 'busy' || facts.author === 'waiting');
  const isInTouch = facts.author !== 'unreachable' && facts.author !== 'unheard';
  return author && isInTouch && !mayFinishTurn ? { do: 'dismiss', role: 'author' } : wait();
}

function isReviewOver({ state, green, approved, verdict }: StoredTask, { reviewer }: Facts): boolean {
  if (verdict && state !== 'cancelled') return reviewer !== 'busy';
  return state !== 'checking' || !green || approved;
}

function isUnsent(seat: Seat | null): boolean {
  return seat?.letter?.sent === false;
}

function queueUnless(hold: TaskHold | undefined): Step {
  return hold ? wait(hold) : { do: 'queue' };
}

function wait(held: TaskHold | null = null): Step {
  return { do: 'wait', held };
}
