import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import type { Answer } from '../../protocol/request.js';
import { listOf, maybe } from '../shared/lenient.js';
import type { Choice } from './choice.js';
import { session, type Session } from './events.js';
import type { StoredPrompt } from './translate.js';

/** The methods of OpenCode's client that Nexus calls, and their HTTP routes. */
export const ROUTES = {
  'session.get': 'GET /session/{sessionID}',
  'session.create': 'POST /session',
  'session.promptAsync': 'POST /session/{sessionID}/prompt_async',
  'session.abort': 'POST /session/{sessionID}/abort',
  'session.deleteMessage': 'DELETE /session/{sessionID}/message/{messageID}',
  'permission.reply': 'POST /permission/{requestID}/reply',
  'question.reply': 'POST /question/{requestID}/reply',
  'question.reject': 'POST /question/{requestID}/reject',
  'mcp.status': 'GET /mcp',
  'app.agents': 'GET /agent',
  'config.providers': 'GET /config/providers',
  'instance.dispose': 'POST /instance/dispose',
} as const;

export type Method = keyof typeof ROUTES;

export interface Reply {
  status?: number;
  data?: unknown;
  error?: unknown;
}

const servers = z.record(z.string(), z.object({ status: z.string(), error: maybe(z.string()) })).catch({});
const rule = z.object({ permission: z.string(), pattern: z.string(), action: z.string() });
const agent = z.object({ name: z.string(), permission: listOf(rule), steps: maybe(z.number()) });
const catalogue = z.object({ providers: listOf(z.object({ id: z.string(), models: jsonObject })) });
const words = z.object({ message: z.string() });
const explained = z.union([words, z.object({ data: words }).transform(({ data }) => data)]);

export type McpStatus = z.infer<typeof servers>[string];
export type VendorAgent = z.infer<typeof agent>;

export class ApiError extends Error {
  constructor(
    readonly status: number | undefined,
    error: unknown,
  ) {
    super(explained.safeParse(error).data?.message ?? JSON.stringify(error));
  }
}

export function isNotFound(error: unknown): boolean {
  return error instanceof ApiError && error.status === 404;
}

/** OpenCode's API, through the TUI's plugin or over HTTP. */
export class Api {
  constructor(private readonly send: (method: Method, input: JsonObject) => Promise<Reply>) {}

  async getSession(sessionID: string): Promise<Session> {
    return session.parse(await this.#call('session.get', { sessionID }));
  }

  async createSession(): Promise<Session> {
    return session.parse(await this.#call('session.create'));
  }

  /** The text is taken literally, and the person's draft is left alone. */
  async prompt(sessionID: string, choice: Choice, text: string): Promise<void> {
    await this.#call('session.promptAsync', { sessionID, ...choice, parts: [{ type: 'text', text }] });
  }

  /** It ends the session's subagents too, those in the background included. */
  async abort(sessionID: string): Promise<void> {
    await this.#call('session.abort', { sessionID });
  }

  /** OpenCode refuses this during a turn. */
  async remove(prompt: StoredPrompt): Promise<void> {
    await this.#call('session.deleteMessage', { ...prompt });
  }

  /** After a denial with a reason the model goes on. One with none ends the turn. */
  async answerPermission(requestID: string, { allow, always, reason }: Answer): Promise<void> {
    const reply = allow ? (always ? 'always' : 'once') : 'reject';
    await this.#call('permission.reply', { requestID, reply, ...(reason && { message: reason }) });
  }

  /** With no answers it is dismissed, which ends the turn. */
  async answerQuestion(requestID: string, answers: string[][] | undefined): Promise<void> {
    await (answers
      ? this.#call('question.reply', { requestID, answers })
      : this.#call('question.reject', { requestID }));
  }

  async mcpStatus(name: string): Promise<McpStatus | undefined> {
    return servers.parse(await this.#call('mcp.status'))[name];
  }

  /** The default agent comes first. */
  async agents(): Promise<VendorAgent[]> {
    return listOf(agent).parse(await this.#call('app.agents'));
  }

  /** As `provider/model`, of the providers that are logged in. */
  async models(): Promise<string[]> {
    const { providers } = catalogue.parse(await this.#call('config.providers'));
    return providers.flatMap(({ id, models }) => Object.keys(models).map((model) => `${id}/${model}`));
  }

  /** The answer comes before the work, and an event after it. */
  async reload(): Promise<void> {
    await this.#call('instance.dispose');
  }

  async #call(method: Method, input: JsonObject = {}): Promise<unknown> {
    const { status, data, error } = await this.send(method, input);
    if (error) throw new ApiError(status, error);
    return data;
  }
}
