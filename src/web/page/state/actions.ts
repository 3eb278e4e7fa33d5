// Doing something once, however often it is tapped or tried, and keeping its receipt.
import { signal } from '@preact/signals';
import { nanoid } from 'nanoid';
import type { ACTIONS } from '../../actions.js';
import type { Receipt } from '../../wire.js';
import { fetchJson, Refused } from './http.js';

const PAUSES_MS = [500, 2000];
const SHOWN = 3;
const UNKNOWN = 'No answer came, so this may or may not have arrived. It is safe to try again: it acts only once.';
const MAYBE_DONE = 'An earlier try got no answer, and may have arrived.';
/** The daemon, or the link to another machine, went away with the deed under way. */
const CUT_OFF = ['disconnected', 'unreachable'];

export interface Deed {
  name: keyof typeof ACTIONS;
  body: object;
  /** What it is done to. While one deed is under way there, no other starts. */
  subject: string;
  /** What is shown until the receipt comes. */
  doing: string;
  /** Of a text, which keeps its key over a reload. */
  key?: string;
}

export interface Slip extends Receipt {
  subject: string;
  isPending?: boolean;
}

export const slips = signal<Slip[]>([]);
/** The keys of deeds that have had no answer. */
const unanswered = new Map<string, string>();

export function isUnderWay(subject: string): boolean {
  return slips.value.some((slip) => slip.subject === subject && slip.isPending);
}

/** Resolves with the receipt, if it was done. */
export async function act({ name, body, subject, doing, key: given }: Deed): Promise<Receipt | undefined> {
  if (isUnderWay(subject)) return undefined;
  const asked = JSON.stringify([name, body]);
  let isInDoubt = unanswered.has(asked);
  const key = given ?? unanswered.get(asked) ?? nanoid();
  unanswered.set(asked, key);
  show({ subject, text: `${doing}…`, isPending: true });
  for (const pause of [...PAUSES_MS, 0]) {
    try {
      const receipt = await fetchJson<Receipt>(name, { body, key });
      unanswered.delete(asked);
      show({ subject, ...receipt });
      return receipt;
    } catch (error) {
      if (error instanceof Refused) {
        if (!isInDoubt && !CUT_OFF.includes(error.code)) unanswered.delete(asked);
        // "It has no such request" may be the very effect of the earlier try.
        return void show({ subject, text: isInDoubt ? `${MAYBE_DONE} ${error.message}` : error.message, failed: true });
      }
      isInDoubt = true;
    }
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
  return void show({ subject, text: UNKNOWN, failed: true });
}

/** For a mark that follows from something else. It has no receipt: if it fails, what it marks only goes on showing. */
export function markQuietly(name: 'mark-read' | 'mark-seen', body: object): void {
  void Promise.allSettled([fetchJson(name, { body, key: nanoid() })]);
}

/** Of what came to nothing without a try. A deed's own receipt says more. */
export function warn(subject: string, text: string): void {
  if (!slips.peek().some((slip) => slip.subject === subject)) show({ subject, text, failed: true });
}

export function dismiss(slip: Slip): void {
  slips.value = slips.value.filter((each) => each !== slip);
}

/** For a change of screen. What is under way or has failed stays, and so does the progress of a task. */
export function clearDone(): void {
  slips.value = slips.value.filter(({ isPending, failed, task }) => isPending || failed || task);
}

/** A new deed clears what is plainly done, and leaves what is under way or has failed. */
function show(slip: Slip): void {
  const stays = (each: Slip): boolean =>
    each.subject !== slip.subject && Boolean(!slip.isPending || each.isPending || each.failed);
  const all = [...slips.value.filter(stays), slip];
  slips.value = all.filter((each, index) => each.isPending || index >= all.length - SHOWN);
}
