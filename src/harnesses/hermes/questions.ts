import * as z from 'zod';
import type { BridgeEvent } from '../bridge.js';
import { listOf, text } from '../shared/lenient.js';

/** How an approval is answered: by a response to the backend's request, or with `approval.respond`. */
export type Answering = { responseTo: string } | { request_id?: string };

interface Question {
  key: string;
  /** The title of an approval, or the detail of a dialog. */
  words: string;
  kind: string;
  answering?: Answering;
}

const asked = z.object({
  id: text,
  request_id: text,
  command: z.string().catch(''),
  question: text,
  questions: listOf(z.object({ question: z.string() })),
});
const SECRETS = /^(sudo|secret|vault\.)/;
const AMBIGUOUS = 'Hermes asks about several commands at once';

/**
 * What the backend is waiting to hear from the person. Up to 0.20 it asks with events, and says nothing when a
 * question is over. Later it sends requests, and withdraws them.
 */
export class Questions {
  #open: Question[] = [];
  #shown: { approvals: string[]; dialog: string | null } = { approvals: [], dialog: null };
  #asked = 0;

  ask(kind: string, payload: unknown): BridgeEvent[] {
    const { data } = asked.safeParse(payload);
    if (!data) return [];
    const { id, request_id, command, question = data.questions[0]?.question } = data;
    const key = id || request_id || `question-${++this.#asked}`;
    if (kind === 'approval')
      this.#open.push({ key, kind, words: `shell: ${command}`, answering: id ? { responseTo: id } : { request_id } });
    else if (SECRETS.test(kind)) this.#open.push({ key, kind, words: 'Hermes asks for a password or a key' });
    else if (question !== undefined) this.#open.push({ key, kind, words: `Hermes asks: ${question}` });
    return this.#show();
  }

  /** Undefined unless Nexus may answer it now. */
  answering(key: string): Answering | undefined {
    return this.#shown.approvals.includes(key) ? this.#open.find((each) => each.key === key)?.answering : undefined;
  }

  close(key: string): BridgeEvent[] {
    this.#open = this.#open.filter((each) => each.key !== key);
    return this.#show();
  }

  /** The TUI's `<kind>.respond` goes to the oldest of its kind. */
  closeOldest(kind: string): BridgeEvent[] {
    return this.close(this.#open.find((each) => each.kind === kind)?.key ?? '');
  }

  closeAll(): BridgeEvent[] {
    this.#open = [];
    return this.#show();
  }

  #show(): BridgeEvent[] {
    // With no id, an answer goes to the oldest that Hermes still holds, and that one may have timed out unseen.
    const nameless = this.#open.filter(({ answering }) => answering && !Object.values(answering).some(Boolean));
    const ambiguous = nameless.length > 1 ? nameless : [];
    const approvals = this.#open.filter((each) => each.answering && !ambiguous.includes(each));
    const dialog = this.#open.find(({ answering }) => !answering)?.words ?? (ambiguous.length > 0 ? AMBIGUOUS : null);
    const before = this.#shown;
    this.#shown = { approvals: approvals.map(({ key }) => key), dialog };
    return [
      ...approvals
        .filter(({ key }) => !before.approvals.includes(key))
        .map(({ key, words }) => ({ type: 'approval', key, asked: { kind: 'permission', title: words } }) as const),
      ...(dialog === before.dialog ? [] : [{ type: 'dialog', detail: dialog } as const]),
      ...before.approvals
        .filter((key) => !this.#shown.approvals.includes(key))
        .map((key) => ({ type: 'approval_closed', key }) as const),
    ];
  }
}
