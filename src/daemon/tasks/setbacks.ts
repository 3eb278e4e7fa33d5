// The changes that take a task back to its author, or out of the agents' hands.
import { addressOn } from '../../protocol/address.js';
import { newId } from '../../protocol/ids.js';
import type { Seat, StoredTask } from '../../protocol/stored-task.js';
import type { TaskError } from '../../protocol/task.js';
import { count } from '../../text/strings.js';
import { entering, type Change } from './board.js';
import { paragraphs, sentBack } from './letters.js';

export function newSeat(name: string, harness: string, note = '', machineId?: string): Seat {
  return withLetter(
    { id: addressOn(machineId, newId('s')), name, harness, taken: false, letter: null, reminded: false, revivals: 0 },
    note,
    true,
  );
}

/** It has to be sent. A brief that has yet to go goes with it. */
export function withLetter(seat: Seat, note: string, brief = false): Seat {
  const owesBrief = seat.letter?.brief === true && !seat.letter.sent;
  return { ...seat, letter: { id: newId('m'), brief: brief || owesBrief, note, sent: false } };
}

/** With a full share of reminders and revivals. */
export function refreshed(seat: Seat): Seat {
  return { ...seat, reminded: false, revivals: 0 };
}

/** Someone has spoken to its author. */
export function reopened(task: StoredTask): Change {
  const author = task.author && refreshed(task.author);
  return entering(task, 'working', {
    author,
    approved: false,
    error: null,
    ...(task.state === 'stuck' && { attempts: 0 }),
  });
}

export function stuck(task: StoredTask, error: TaskError, change?: Change): Change {
  return entering(task, 'stuck', { error, approved: false, ...change });
}

/** Once the attempts are used up, the letter waits for a person's retry. */
export function backToAuthor(task: StoredTask, error: TaskError, most: number, more: Change = {}, output = ''): Change {
  const author = task.author && withLetter(refreshed(task.author), sentBack(task, error, output));
  const change = { ...more, author, error, approved: false, green: false };
  if (task.borrowed) return stuck(task, error, change);
  if (task.attempts < most) return entering(task, 'working', { ...change, attempts: task.attempts + 1 });
  const used = most > 0 && `It has gone back to its author ${count(task.attempts, 'time')} already.`;
  return stuck(task, error, { ...change, error: { ...error, message: paragraphs(error.message, used) } });
}
