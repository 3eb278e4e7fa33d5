// What a machine says is in its own terms: its names, and its clock. These put it in ours.
import { addressOn, splitAddress } from '../../protocol/address.js';
import type { FarAgent } from '../../protocol/far-views.js';
import type { Message } from '../../protocol/message.js';
import { HUMAN, NEXUS } from '../../protocol/names.js';
import type { Row } from '../../protocol/row.js';
import type { Task } from '../../protocol/task.js';

export interface Terms {
  /** Our name for it, and its name for us. */
  name: string;
  knownAs: string | null;
  clockAheadMs: number;
}

/** Where a command in a message names an agent. */
const ADVICE =
  /"nexus (resume|restart|retry|stop|rm|show|log|attach|approve|deny|answer|messages|wait|(?:diff|land)(?! t_\d)) [a-z][\w/-]*(?=[" ])|There is no agent "[^"]*"\. Did you mean "[\w/-]+(?=")/g;
/** Commands that act on the machine that they are typed on. */
const THERE = /"nexus (harness|daemon|worktrees|doctor)\b[^"]*"(?! there| on )/g;

export function ourLabel({ name, knownAs }: Terms, label: string): string {
  const address = splitAddress(label);
  if (address.machine !== undefined) return address.machine === knownAs ? address.name : label;
  return label === HUMAN || label === NEXUS ? label : addressOn(name, label);
}

export function theirLabel({ name, knownAs }: Terms, label: string): string {
  return ourLabel({ name: knownAs ?? '', knownAs: name, clockAheadMs: 0 }, label);
}

/** The commands that it advises then work when typed here. */
export function ourAdvice({ name }: Terms, text: string): string {
  return text.replace(ADVICE, `$&@${name}`).replace(THERE, `$& on ${name}`);
}

export function ourTime<Time extends string | null | undefined>({ clockAheadMs }: Terms, time: Time): Time {
  const shifted = new Date(Date.parse(time ?? '') - clockAheadMs);
  const isSound = shifted.getUTCFullYear() >= 0 && shifted.getUTCFullYear() <= 9999;
  return clockAheadMs !== 0 && isSound ? (shifted.toISOString() as Time) : time;
}

export function ourAgent(terms: Terms, agent: FarAgent): FarAgent {
  const { detail, since, nextDueAt, retriesAt, lastTurn, launchedBy, forkedFrom } = agent;
  return {
    ...agent,
    detail: detail && ourAdvice(terms, detail),
    since: ourTime(terms, since),
    nextDueAt: ourTime(terms, nextDueAt),
    retriesAt: ourTime(terms, retriesAt),
    lastTurn: lastTurn && { ...lastTurn, at: ourTime(terms, lastTurn.at) },
    launchedBy: launchedBy && ourLabel(terms, launchedBy),
    forkedFrom: forkedFrom && ourLabel(terms, forkedFrom),
  };
}

export function ourMessage(terms: Terms, message: Message): Message {
  const { from, to, error, acceptedAt, dueAt, deliveredAt } = message;
  return {
    ...message,
    from: ourLabel(terms, from),
    to: ourLabel(terms, to),
    error: error && { ...error, message: ourAdvice(terms, error.message) },
    acceptedAt: ourTime(terms, acceptedAt),
    dueAt: ourTime(terms, dueAt),
    deliveredAt: ourTime(terms, deliveredAt),
  };
}

export function ourRow(terms: Terms, row: Row): Row {
  return { ...row, at: ourTime(terms, row.at), ...(row.kind === 'input' && { from: ourLabel(terms, row.from) }) };
}

/** A task of that machine's own. `t_1@box` would be the author of our own `t_1`. */
export function ourTaskId({ name }: Terms, id: string): string {
  return `${name}:${id}`;
}

export function ourTask(terms: Terms, task: Omit<Task, 'machine'>): Task {
  const { id, agent, detail, addedAt, since } = task;
  return {
    ...task,
    id: ourTaskId(terms, id),
    machine: terms.name,
    agent: agent && ourLabel(terms, agent),
    // Such advice names a task by an id that means another one here.
    detail: detail?.includes('"nexus ') ? `On ${terms.name}: ${ourAdvice(terms, detail)}` : detail,
    addedAt: ourTime(terms, addedAt),
    since: ourTime(terms, since),
  };
}
