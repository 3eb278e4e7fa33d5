import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import type { BridgeEvent } from '../bridge.js';
import { maybe } from '../shared/lenient.js';
import type { AppServer, ServerCall } from './app-server.js';
import { unwrapCommand } from './items.js';

const text = z.string().catch('');
const request = z.object({
  threadId: text,
  itemId: text,
  command: text,
  reason: text,
  message: text,
  permissions: jsonObject.catch({}),
  isBlocking: z.boolean().catch(true),
  _meta: maybe(z.object({ codex_approval_kind: z.string() })),
});
const resolved = z.object({ requestId: z.union([z.string(), z.number()]) });
const fileChange = z.object({ item: z.object({ id: z.string(), changes: z.array(z.object({ path: z.string() })) }) });

interface Question {
  title: string;
  /** Without these, only the person at the TUI can answer. */
  answers?: { allow: JsonObject; deny: JsonObject };
  /** The answer to such a question where there is no TUI. */
  pass?: JsonObject;
}

/** The server's open questions, which a TUI shows as well. Whoever answers first decides. */
export class Approvals {
  readonly #open = new Map<string, Question & { id: ServerCall['id']; threadId: string }>();
  /** A request to edit names only its item, which has the paths. */
  readonly #editedPaths = new Map<string, string>();

  constructor(
    private readonly server: Pick<AppServer, 'respond'>,
    private readonly emit: (event: BridgeEvent) => void,
    private readonly attended: boolean,
  ) {}

  see({ id, method, params }: ServerCall): void {
    if (id !== undefined) this.#ask(id, method, params);
    else if (method === 'serverRequest/resolved') this.#close(String(resolved.safeParse(params).data?.requestId));
    else if (method === 'turn/completed') this.#repeatOthers(request.safeParse(params).data?.threadId);
    else if (method === 'item/started' || method === 'item/completed') {
      const item = fileChange.safeParse(params).data?.item;
      if (item && method === 'item/completed') this.#editedPaths.delete(item.id);
      else if (item) this.#editedPaths.set(item.id, item.changes.map(({ path }) => path).join(', '));
    }
  }

  answer(key: string, allow: boolean): void {
    const { id, answers } = this.#open.get(key) ?? {};
    if (answers) this.server.respond(id, allow ? answers.allow : answers.deny);
  }

  #ask(id: string | number, method: string, params: unknown): void {
    const { data } = request.safeParse(params);
    const question = data && readQuestion(method, data, this.#editedPaths.get(data.itemId));
    if (!question) return;
    if (!question.answers && !this.attended) {
      this.emit({ type: 'notice', text: `Left unanswered, as the agent has no TUI: ${question.title}` });
      return this.server.respond(id, question.pass);
    }
    if (!data.isBlocking) return;
    const key = String(id);
    this.#open.set(key, { ...question, id, threadId: data.threadId });
    const { title, answers } = question;
    this.emit(
      answers ? { type: 'approval', key, asked: { kind: 'permission', title } } : { type: 'dialog', detail: title },
    );
  }

  /** The end of the agent's turn closes its approvals, but a subagent that works on still waits for its own. */
  #repeatOthers(endedIn: string | undefined): void {
    for (const [key, { threadId, title, answers }] of this.#open) {
      if (answers && threadId !== endedIn) this.emit({ type: 'approval', key, asked: { kind: 'permission', title } });
    }
  }

  #close(key: string): void {
    const question = this.#open.get(key);
    if (!question) return;
    this.#open.delete(key);
    if (question.answers) this.emit({ type: 'approval_closed', key });
    else this.emit({ type: 'dialog', detail: [...this.#open.values()].find(({ answers }) => !answers)?.title ?? null });
  }
}

function readQuestion(method: string, params: z.infer<typeof request>, paths?: string): Question | undefined {
  const { command, reason, message, permissions } = params;
  const decisions = { allow: { decision: 'accept' }, deny: { decision: 'decline' } };
  switch (method) {
    case 'item/commandExecution/requestApproval':
      return { title: `shell: ${unwrapCommand(command) || reason}`, answers: decisions };
    case 'item/fileChange/requestApproval':
      return { title: `edit: ${paths ?? reason}`, answers: decisions };
    case 'item/permissions/requestApproval':
      return {
        title: `permissions: ${JSON.stringify(permissions)}`,
        answers: { allow: { permissions, scope: 'turn' }, deny: { permissions: {}, scope: 'turn' } },
      };
    case 'mcpServer/elicitation/request':
      return {
        title: message,
        answers: params._meta && { allow: { action: 'accept', content: {} }, deny: { action: 'decline' } },
        pass: { action: 'decline' },
      };
    case 'item/tool/requestUserInput':
      return { title: 'Codex is asking a question.', pass: { answers: {} } };
    default:
      return undefined;
  }
}
