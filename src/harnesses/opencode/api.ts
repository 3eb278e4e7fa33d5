import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import type { Answer } from '../../protocol/request.js';
import type { PastTurn } from '../bridge.js';
import { listOf, maybe } from '../shared/lenient.js';
import type { Choice } from './choice.js';
import { session, type Session } from './events.js';
import { pastOf, storedMessage } from './history.js';
import type { StoredPrompt } from './translate.js';

/** The methods of OpenCode's client that Nexus calls, and their HTTP routes. */
export const ROUTES = {
  'session.get': 'GET /session/{sessionID}',
  'session.create': 'POST /session',
  'session.fork': 'POST /session/{sessionID}/fork',
  'session.messages': 'GET /session/{sessionID}/message',
  'session.prompt': 'POST /session/{sessionID}/message',
  'session.promptAsync': 'POST /session/{sessionID}/prompt_async',
  'session.abort': 'POST /session/{sessionID}/abort',
  'session.deleteMessage': 'DELETE /session/{sessionID}/message/{messageID}',
  'permission.reply': 'POST /permission/{requestID}/reply',
  'question.reply': 'POST /question/{requestID}/reply',
  'question.reject': 'POST /question/{requestID}/reject',
  'mcp.status': 'GET /mcp',
  'app.agents': 'GET /agent',
  'path.get': 'GET /path',
  'config.get': 'GET /config',
  'config.providers': 'GET /config/providers',
  'instance.dispose': 'POST /instance/dispose',
  'controlPlane.moveSession': 'POST /experimental/control-plane/move-session',
} as const;

export type Method = keyof typeof ROUTES;

export interface Reply {
  status?: number;
  data?: unknown;
  error?: unknown;
  /** Where the page before this one ends. */
  cursor?: string | null;
}

/** Few enough that their images fit on one line from the plugin. */
const PAGE = 20;

const servers = z.record(z.string(), z.object({ status: z.string(), error: maybe(z.string()) })).catch({});
const rule = z.object({ permission: z.string(), pattern: z.string(), action: z.string() });
const agent = z.object({
  name: z.string(),
  permission: listOf(rule),
  steps: maybe(z.number()),
  model: maybe(z.object({ providerID: z.string(), modelID: z.string() })),
});
const catalogue = z.object({
  providers: listOf(z.object({ id: z.string(), models: jsonObject })),
  default: z.record(z.string(), z.string()).catch({}),
});
const config = z.object({ model: maybe(z.string()), provider: jsonObject.catch({}) });
const folders = z.object({ state: z.string() });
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
    return session.parse(await this.getWholeSession(sessionID));
  }

  getWholeSession(sessionID: string): Promise<unknown> {
    return this.#call('session.get', { sessionID });
  }

  /** The branch is in its parent's directory. */
  async fork(sessionID: string): Promise<Session> {
    return session.parse(await this.#call('session.fork', { sessionID }));
  }

  /** It leaves the files of both directories alone. */
  async move(sessionID: string, directory: string): Promise<void> {
    await this.#call('controlPlane.moveSession', { sessionID, destination: { directory }, moveChanges: false });
  }

  async past(sessionID: string): Promise<PastTurn[]> {
    const pages = [];
    let before: Reply['cursor'];
    do {
      const page = await this.#ask('session.messages', { sessionID, limit: PAGE, ...(before && { before }) });
      pages.unshift(listOf(storedMessage).parse(page.data));
      before = page.cursor;
    } while (before);
    return pastOf(pages.flat(), (await this.getSession(sessionID)).revert?.messageID);
  }

  /** A prompt that starts no turn and is not shown. It sets who answers next; the model reads only a text, if any. */
  async note(sessionID: string, choice: Choice, text?: string): Promise<void> {
    const part = { type: 'text', text: text ?? 'Nexus set the model and the agent.', synthetic: true, ignored: !text };
    await this.#call('session.prompt', { sessionID, ...choice, noReply: true, parts: [part] });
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
  async models(): Promise<{ all: string[]; defaults: string[] }> {
    const { providers, default: firsts } = catalogue.parse(await this.#call('config.providers'));
    return {
      all: providers.flatMap(({ id, models }) => Object.keys(models).map((model) => `${id}/${model}`)),
      defaults: Object.entries(firsts).map((names) => names.join('/')),
    };
  }

  /** What the user's settings name. */
  async config(): Promise<{ model?: string; providers: string[] }> {
    const { model, provider } = config.parse(await this.#call('config.get'));
    return { model, providers: Object.keys(provider) };
  }

  async stateFolder(): Promise<string> {
    return folders.parse(await this.#call('path.get')).state;
  }

  /** The answer comes before the work, and an event after it. */
  async reload(): Promise<void> {
    await this.#call('instance.dispose');
  }

  async #call(method: Method, input: JsonObject = {}): Promise<unknown> {
    return (await this.#ask(method, input)).data;
  }

  async #ask(method: Method, input: JsonObject): Promise<Reply> {
    const reply = await this.send(method, input);
    if (reply.error) throw new ApiError(reply.status, reply.error);
    return reply;
  }
}
