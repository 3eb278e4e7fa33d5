// From what the API gives to what the page shows.
import type { Agent } from '../protocol/agent.js';
import type { Message } from '../protocol/message.js';
import { labelOf } from '../protocol/names.js';
import type { Row } from '../protocol/row.js';
import { isOutOfHand, newsOf, standingOf, standingSince } from '../protocol/standing.js';
import type { Task } from '../protocol/task.js';
import { turnOf } from '../protocol/turn.js';
import { receipt } from '../text/receipt.js';
import { clip, printable } from '../text/strings.js';
import { forPage } from './wording.js';
import type { PageAgent, PageMail, Receipt } from './wire.js';

const PROSE_LENGTH = 32_000;
const DETAIL_LENGTH = 4000;

export function pageAgent(agent: Agent): PageAgent {
  const { sessionId, machine, reachable, paused, deadLetters, requests, lastTurn } = agent;
  const standing = standingOf(agent);
  const cause = standing === 'failed' ? lastTurn?.error?.message : undefined;
  return {
    id: sessionId,
    label: labelOf(agent),
    machine,
    harness: agent.profile ?? agent.harness,
    standing,
    since: standingSince(agent),
    detail: shown(cause ?? newsOf(agent) ?? agent.detail ?? '', DETAIL_LENGTH),
    reachable,
    isOutOfHand: isOutOfHand(agent),
    waitsOut: agent.retriesAt !== null,
    paused,
    deadLetters,
    requests,
    turn: turnOf(agent),
  };
}

export function pageMail({ id, from, body, acceptedAt }: Message): PageMail {
  return { id, from, body: shown(body, PROSE_LENGTH), at: Date.parse(acceptedAt) };
}

export function pageTask<T extends Task>(task: T): T {
  const { check, error, detail, heldBecause } = task;
  return {
    ...task,
    detail: detail && heldBecause ? forPage(detail) : detail,
    check: check && { ...check, output: printable(check.output) },
    error: error && { ...error, message: printable(error.message) },
  };
}

export function messageReceipt(message: Message): Receipt {
  const { id, state } = message;
  return {
    text: forPage(receipt({ ...message, id: 'Your message' })),
    failed: state === 'failed',
    waits: state === 'queued',
    message: id,
  };
}

/** A phone is spared what only a debugger wants. */
export function pageRow(row: Row): Row[] {
  if (row.kind === 'thinking' || row.kind === 'delta') return [];
  if (row.kind !== 'tool') return ['text' in row ? { ...row, text: shown(row.text, PROSE_LENGTH) } : row];
  const [title, output] = [shown(row.title, DETAIL_LENGTH), shown(row.output, DETAIL_LENGTH)];
  return [{ ...row, input: {}, title, output, diff: row.diff && clip(row.diff, DETAIL_LENGTH) }];
}

function shown(text: string, length: number): string {
  return printable(clip(text, length));
}
