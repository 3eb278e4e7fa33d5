// Holds what was sent against what the agents themselves logged.
import type { Message } from '../../src/protocol/message.js';
import type { Seen } from '../support/stand-in/install.js';

/** An accepted message. `began` and `accepted` are ticks of one counter that all senders share. */
export interface Sent {
  id: string;
  agent: string;
  /** If it is set, order is kept only among the messages of one sender. */
  from?: string;
  began: number;
  accepted: number;
  /** No fault came after it, so a dead letter will not do. */
  isLast?: boolean;
}

export interface Verdict {
  /** Neither seen by its agent nor a dead letter, or called done and never seen. */
  lost: string[];
  /** Seen twice, or by another agent. */
  twice: string[];
  /** Seen before one that had been accepted before it was sent. */
  outOfOrder: string[];
  /** Processes that were prompted during a turn. */
  overlapping: number[];
  /** Agents of which an earlier process acted after a later one had started. */
  twoCopies: string[];
  /** Agents that did not take the last message, which was sent once all was calm. */
  deaf: string[];
  deadLetters: Record<string, number>;
}

export function judge(sent: Sent[], receipts: Pick<Message, 'id' | 'state' | 'error'>[], log: Seen[]): Verdict {
  const byId = new Map(sent.map((message) => [message.id, message]));
  const verdict: Verdict = {
    lost: [],
    twice: [],
    outOfOrder: [],
    overlapping: [],
    twoCopies: [],
    deaf: [],
    deadLetters: {},
  };
  const seen = new Set<string>();
  const latestBegun = new Map<string, number>();
  const current = new Map<string, number>();
  const inTurn = new Set<number>();

  for (const { event, agent, pid, text = '' } of log) {
    if (event === 'start') current.set(agent, pid);
    else if (current.get(agent) !== pid) verdict.twoCopies.push(agent);
    if (event === 'prompt' && inTurn.has(pid)) verdict.overlapping.push(pid);
    if (event === 'prompt') inTurn.add(pid);
    if (event === 'turn_end' || event === 'start') inTurn.delete(pid);

    for (const message of idsIn(text).flatMap((id) => byId.get(id) ?? [])) {
      const queue = `${message.from} ${agent}`;
      if (seen.has(message.id) || message.agent !== agent) verdict.twice.push(message.id);
      else if (message.accepted < (latestBegun.get(queue) ?? 0)) verdict.outOfOrder.push(message.id);
      seen.add(message.id);
      latestBegun.set(queue, Math.max(message.began, latestBegun.get(queue) ?? 0));
    }
  }

  const outcomes = new Map(receipts.map((receipt) => [receipt.id, receipt]));
  for (const { id, agent, isLast } of sent) {
    const { state, error } = outcomes.get(id) ?? {};
    if (isLast && (state !== 'done' || !seen.has(id))) verdict.deaf.push(agent);
    if (state === 'failed' && error) verdict.deadLetters[error.code] = (verdict.deadLetters[error.code] ?? 0) + 1;
    else if (state !== 'done' || !seen.has(id)) verdict.lost.push(id);
  }
  return verdict;
}

export const idsIn = (prompt = '') => [...prompt.matchAll(/ id="(m_\w+)"/g)].map(([, id]) => id!);

/** Leaves out the kinds of violation that have no case. */
export function withCases(found: Record<string, object>) {
  return Object.fromEntries(Object.entries(found).filter(([, cases]) => Object.keys(cases).length > 0));
}
