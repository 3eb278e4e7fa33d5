import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { jsonObject } from '../../protocol/agent.js';
import type { Answer, Asked } from '../../protocol/request.js';
import type { BridgeEvent } from '../bridge.js';
import { text } from '../shared/lenient.js';
import type { AppServer, ServerCall } from './app-server.js';
import { ANSWER_PREFIX, change, type Change } from './items.js';
import { readRequest } from './requests.js';
import { answeredBy, questionsIn, replyTo } from './side-questions.js';

const about = z.object({ threadId: text, turnId: text, itemId: text, item: z.unknown().optional() });
const resolved = z.object({ requestId: z.union([z.string(), z.number()]) });
const fileChange = z.object({ id: z.string(), changes: z.array(change) });

type About = z.infer<typeof about>;

interface Open {
  threadId?: string;
  asked: Asked;
  give: (answer: Answer) => Promise<void>;
}

/** What Codex asks during its turns, which a TUI shows as well. Whoever answers first decides. */
export class Approvals {
  readonly #open = new Map<string, Open>();
  readonly #dialogs = new Map<string, string>();
  /** A request to edit names only its item. */
  readonly #edits = new Map<string | undefined, Change[]>();

  constructor(
    private readonly server: Pick<AppServer, 'respond' | 'request'>,
    private readonly emit: (event: BridgeEvent) => void,
    private readonly agentThread: () => string | undefined,
    private readonly attended: boolean,
  ) {}

  see({ id, method, params }: ServerCall): void {
    const { data } = about.safeParse(params);
    if (!data) return;
    if (id !== undefined) this.#onRequest({ id, method, params }, data);
    else if (method === 'serverRequest/resolved') this.#close(String(resolved.safeParse(params).data?.requestId));
    else if (method === 'turn/completed') this.#onTurnEnd(data.threadId);
    else if (method === 'item/completed') this.#onItemEnd(data);
    else if (method === 'item/started') {
      const edit = fileChange.safeParse(data.item).data;
      if (edit) this.#edits.set(edit.id, edit.changes);
    }
  }

  has(key: string): boolean {
    return this.#open.has(key);
  }

  async answer(key: string, answer: Answer): Promise<void> {
    await this.#open.get(key)?.give(answer);
    this.#close(key);
  }

  #onRequest({ id, method, params }: ServerCall, turn: About): void {
    const request = readRequest(method, jsonObject.parse(params), this.#edits.get(turn.itemId) ?? []);
    if (!request) return;
    if ('asked' in request) {
      // A subagent may take no prompts but its parent's.
      const takesReason = turn.turnId !== undefined && turn.threadId === this.agentThread();
      return this.#ask(String(id), {
        threadId: turn.threadId,
        asked: { ...request.asked, takesReason },
        give: async (answer) => {
          const result = request.result(answer);
          const refusal = request.asked.kind === 'question' ? 'I will not answer that.' : 'I denied that request.';
          // A response has no place for it. Sent first, it waits in the turn and goes to the model with the denial.
          if (answer.reason) await this.#steer(turn, `${refusal} The reason: ${answer.reason}`);
          if (!this.has(String(id))) throw new Error('The request was settled in Codex meanwhile.');
          this.server.respond(id, result);
        },
      });
    }
    if (this.attended) {
      this.#dialogs.set(String(id), request.detail);
      return this.emit({ type: 'dialog', detail: request.detail });
    }
    this.emit({ type: 'notice', text: `Left unanswered, as the agent has no TUI: ${request.detail}` });
    this.server.respond(id, request.pass);
  }

  #onItemEnd(turn: About): void {
    const { item, threadId } = turn;
    const edit = fileChange.safeParse(item).data;
    if (edit) this.#edits.delete(edit.id);
    for (const id of answeredBy(item)) this.#close(id);
    for (const question of threadId === this.agentThread() ? questionsIn(item) : []) {
      const give = (answer: Answer): Promise<void> =>
        this.#steer(turn, replyTo(question, answer)).catch((error: unknown) => {
          // The end of the turn has dismissed it just as well.
          if (answer.allow || answer.reason) throw error;
        });
      this.#ask(question.id, { threadId, asked: question.asked, give });
    }
  }

  /** The host closes all requests with the agent's turn, but a subagent that works on still waits for its own. */
  #onTurnEnd(endedIn: string | undefined): void {
    for (const [key, { threadId, asked }] of this.#open) {
      if (threadId === endedIn) this.#close(key);
      else if (endedIn === this.agentThread()) this.emit({ type: 'approval', key, asked });
    }
  }

  #ask(key: string, open: Open): void {
    this.#open.set(key, open);
    this.emit({ type: 'approval', key, asked: open.asked });
  }

  #close(key: string): void {
    if (this.#open.delete(key)) this.emit({ type: 'approval_closed', key });
    if (this.#dialogs.delete(key)) this.emit({ type: 'dialog', detail: [...this.#dialogs.values()][0] ?? null });
  }

  async #steer({ threadId, turnId }: About, text: string): Promise<void> {
    await this.server.request('turn/steer', {
      threadId,
      expectedTurnId: turnId,
      input: [{ type: 'text', text }],
      clientUserMessageId: `${ANSWER_PREFIX}${randomUUID()}`,
    });
  }
}
