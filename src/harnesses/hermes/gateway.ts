import * as z from 'zod';
import type { BridgeEvent, PastTurn } from '../bridge.js';
import { Losses } from './losses.js';
import { Questions } from './questions.js';
import { translateUsage } from './reports.js';
import { TuiTurns } from './turn.js';

const text = z.string().catch('');

const frame = z.object({
  type: z.string(),
  session_id: z.string().nullish(),
  /** The stored id of the session that a report is about. */
  conversation: z.string().nullish(),
  payload: z.unknown().optional(),
});
/** The fields that we read, of all the payloads together. */
const fields = z.object({
  id: text,
  live: text,
  stored: text,
  running: z.boolean().optional().catch(undefined),
  message: text,
  method: text,
  typed: text,
  stored_session_id: text,
  model: text,
});
type Fields = z.infer<typeof fields>;

const COMMANDS = new Map([
  ['session.create', 'new'],
  ['session.resume', 'resume'],
  ['session.branch', 'branch'],
  ['session.compress', 'compress'],
  ['session.undo', 'undo'],
]);
const BUILD_FAILED = /^agent init failed: /;
const LEFT_RUNNING = 'The TUI has left a conversation during its turn. Nexus does not record the rest of that turn.';

/** Translates the events of the TUI's backend, for the one session that the TUI shows. */
export class GatewayTranslator {
  readonly questions = new Questions();
  readonly #losses = new Losses('headed');
  readonly turns = new TuiTurns(() => this.#losses.translate({ feature: 'reports', why: 'a turn went by unreported' }));
  /** The id that calls take. It lasts only as long as the backend. */
  session: string | null = null;
  /** Until then, what would block the agent fails its start. */
  isReady = false;
  /** The id that resumes each session. Compaction can change it. */
  readonly #stored = new Map<string, string>();
  #conversation?: string;

  constructor(private readonly readPast?: (conversation: string) => Promise<PastTurn[]>) {}

  translate(event: unknown): BridgeEvent[] {
    const { data } = frame.safeParse(event);
    if (!data) return [];
    const { type, session_id, conversation, payload } = data;
    const said = fields.safeParse(payload).data ?? fields.parse({});
    // A branch tells its stored id before the TUI has heard of it.
    if (session_id && said.stored_session_id) this.#stored.set(session_id, said.stored_session_id);
    if ((session_id && session_id !== this.session) || this.#isOffScreen(conversation)) return [];
    const [kind = '', verb] = type.split('.');
    if (verb === 'request' && kind !== 'nexus') return this.#ask(kind, payload);
    switch (type) {
      case 'nexus.opened':
        return this.#open(said);
      case 'nexus.unopened':
        return [{ type: 'broken', reason: `Its TUI could not open a conversation: ${said.message}` }];
      case 'nexus.resume_failed':
        return [{ type: 'resume_failed' }];
      case 'nexus.lost':
        return this.#losses.translate(payload);
      case 'nexus.usage':
        return translateUsage(payload);
      case 'nexus.request':
        return this.#onRequest(said);
      case 'nexus.question':
        return this.#ask(said.method, payload);
      case 'nexus.expired':
        return this.questions.expire();
      case 'nexus.answered':
      case 'request.cancel':
        return this.questions.close(said.id);
      case 'session.info':
        return [...(said.running === false ? this.turns.onIdle() : []), ...this.#follow(), ...model(said.model)];
      default:
        return [...this.#inTurn(type, payload), ...(type === 'error' ? this.#onError(said.message) : [])];
    }
  }

  /** A reason goes as a steer, which reaches only the agent itself. An approval does not say whose it is. */
  #ask(kind: string, payload: unknown): BridgeEvent[] {
    return this.questions.ask(kind, payload, kind !== 'approval' || !this.turns.subagents.areAtWork);
  }

  /** Only a tool asks questions, so none is left when the last one has ended, but for a subagent's approvals. */
  #inTurn(type: string, payload: unknown): BridgeEvent[] {
    const events = this.turns.translate(type, payload);
    const isOver = events.some((each) => each.type === 'tool_end' || each.type === 'turn_end') && !this.turns.runsTool;
    const kept = this.turns.subagents.areAtWork ? 'approval' : undefined;
    return isOver ? [...this.questions.closeAll(kept), ...events] : events;
  }

  /** A session whose agent could not be built fails every prompt. */
  #onError(error: string): BridgeEvent[] {
    if (!BUILD_FAILED.test(error)) return [];
    const why = `Hermes could not build its agent: ${error.replace(BUILD_FAILED, '').replace(/\.?$/, '.')}`;
    const cause = `${why} Fix that, then restart the agent.`;
    return [this.isReady ? { type: 'blocked', by: 'session', cause } : { type: 'broken', reason: why }];
  }

  #isOffScreen(conversation?: string | null): boolean {
    return conversation !== this.#conversation && [...this.#stored.values()].some((id) => id === conversation);
  }

  #open({ method, live, stored, running }: Fields): BridgeEvent[] {
    if (!live || live === this.session) return [];
    const events = this.session ? this.#leave(method) : [];
    this.session = live;
    if (stored) this.#stored.set(live, stored);
    return [...events, ...this.#follow(method === 'session.resume'), ...(running ? this.turns.adopt() : [])];
  }

  #leave(method: string): BridgeEvent[] {
    return [
      ...(this.turns.isRunning ? [{ type: 'notice', text: LEFT_RUNNING } as const] : []),
      ...this.questions.closeAll(),
      ...this.turns.leave(),
      { type: 'blocked', by: 'session', cause: null },
      ...command(COMMANDS.get(method)),
    ];
  }

  #follow(hasPast = false): BridgeEvent[] {
    const id = this.#stored.get(this.session ?? '');
    if (!id || id === this.#conversation) return [];
    this.#conversation = id;
    const { readPast } = this;
    return [{ type: 'conversation', id, ...(hasPast && readPast && { past: () => readPast(id) }) }];
  }

  #onRequest({ method, typed }: Fields): BridgeEvent[] {
    if (method.endsWith('.respond')) return this.questions.closeOldest(method.slice(0, -'.respond'.length));
    if (method === 'session.steer') return this.turns.isRunning ? [{ type: 'input', text: typed }] : [];
    if (method === 'prompt.submit') this.turns.typed.push(typed);
    if (method === 'session.interrupt') this.turns.typed = [];
    return command(method === 'slash.exec' ? typed.split(/\s/)[0] : COMMANDS.get(method));
  }
}

function model(name: string): BridgeEvent[] {
  return name ? [{ type: 'model', name }] : [];
}

function command(name: string | undefined): BridgeEvent[] {
  return name ? [{ type: 'command', name }] : [];
}
