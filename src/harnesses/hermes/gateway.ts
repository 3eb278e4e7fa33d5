import * as z from 'zod';
import { messageIdsIn } from '../../protocol/envelope.js';
import type { BridgeEvent, TurnEnd } from '../bridge.js';
import { readResult, TOOLS_MISSING, translateTool } from './reports.js';

const text = z.string().catch('');
const flag = z.boolean().catch(false);

const frame = z.object({ type: z.string(), session_id: z.string().nullish(), payload: z.unknown().optional() });
const opened = z.object({ method: text, live: z.string(), stored: z.string(), running: flag });
/** The fields that we read, of all the other payloads together. */
const fields = z.object({
  text,
  message: text,
  question: text,
  command: text,
  method: text,
  typed: text,
  nexus_key: text,
  stored_session_id: text,
  already_streamed: flag,
  response_previewed: flag,
});
type Fields = z.infer<typeof fields>;

const COMMANDS = new Map([
  ['session.create', 'new'],
  ['session.resume', 'resume'],
  ['session.branch', 'branch'],
  ['session.compress', 'compress'],
  ['session.undo', 'undo'],
]);

/** Translates the events of the TUI's backend, for the one session that the TUI shows. */
export class GatewayTranslator {
  /** The id that calls take. It lasts only as long as the backend. */
  session: string | null = null;
  /** The id that resumes. Compaction can change it. */
  #conversation?: string;
  /** What the person has submitted, until a turn takes it. */
  #typed: string[] = [];
  #result?: TurnEnd;

  translate(event: unknown): BridgeEvent[] {
    const { data } = frame.safeParse(event);
    if (!data) return [];
    if (data.session_id && data.session_id !== this.session) return [];
    const { type, payload } = data;
    const said = fields.safeParse(payload).data ?? fields.parse({});
    switch (type) {
      case 'nexus.opened':
        return this.#open(payload);
      case 'nexus.resume_failed':
        return [{ type: 'resume_failed' }];
      case 'nexus.broken':
        return [{ type: 'broken', reason: `Nexus could not attach to its backend: ${said.message}.` }];
      case 'nexus.request':
        return this.#onRequest(said);
      case 'session.info':
        return this.#follow(said.stored_session_id);
      case 'message.start':
        return [{ type: 'turn_start' }];
      case 'nexus.prompt':
        return this.#onPrompt(said.text);
      case 'message.delta':
        return [{ type: 'chunk', of: 'text', text: said.text }];
      case 'reasoning.delta':
        return [{ type: 'chunk', of: 'thinking', text: said.text }];
      case 'message.interim':
        return said.already_streamed ? [] : [{ type: 'prose', of: 'text', text: said.text }];
      case 'nexus.tool':
        return translateTool(payload);
      case 'nexus.tools_missing':
        return [TOOLS_MISSING];
      case 'nexus.result':
        this.#result = readResult(payload);
        return [];
      case 'message.complete':
        return this.#complete(said);
      case 'error':
        return this.#end({ ...this.#result, outcome: 'failed', error: said.message });
      case 'approval.request':
        return said.nexus_key ? [{ type: 'approval', key: said.nexus_key, title: `shell: ${said.command}` }] : [];
      case 'nexus.approval_closed':
        return [{ type: 'approval_closed', key: said.nexus_key }];
      case 'clarify.request':
        return [{ type: 'dialog', detail: `Hermes asks: ${said.question}` }];
      case 'sudo.request':
      case 'secret.request':
        return [{ type: 'dialog', detail: 'Hermes asks for a password or a key' }];
      case 'nexus.dialog_closed':
        return [{ type: 'dialog', detail: null }];
      default:
        return [];
    }
  }

  #open(payload: unknown): BridgeEvent[] {
    const { data } = opened.safeParse(payload);
    if (!data || data.live === this.session) return [];
    const events = this.session ? this.#leave(data.method) : [];
    this.session = data.live;
    events.push(...this.#follow(data.stored));
    return data.running ? [...events, { type: 'turn_start' }] : events;
  }

  /** The TUI now shows another session. Whatever the old one still does is no longer this agent's. */
  #leave(method: string): BridgeEvent[] {
    this.#typed = [];
    return [
      ...this.#end({ outcome: 'interrupted' }),
      { type: 'dialog', detail: null },
      ...command(COMMANDS.get(method)),
    ];
  }

  #follow(id: string): BridgeEvent[] {
    if (!id || id === this.#conversation) return [];
    this.#conversation = id;
    return [{ type: 'conversation', id }];
  }

  #onRequest({ method, typed }: Fields): BridgeEvent[] {
    if (method === 'session.steer') return [{ type: 'input', text: typed }];
    if (method === 'prompt.submit') this.#typed.push(typed);
    if (method === 'session.interrupt') this.#typed = [];
    return command(method === 'slash.exec' ? typed.split(/\s/)[0] : COMMANDS.get(method));
  }

  /** A prompt that is neither mail nor typed is Hermes's own, such as the news that a background job has ended. */
  #onPrompt(prompt: string): BridgeEvent[] {
    const ids = messageIdsIn(prompt);
    const isMail = ids.length > 0 && !this.#typed.includes(prompt);
    return isMail ? [{ type: 'confirmed', ids }] : this.#typed.splice(0).map((text) => ({ type: 'input', text }));
  }

  #complete({ text, response_previewed }: Fields): BridgeEvent[] {
    const end = this.#result ?? { outcome: 'completed' };
    // The text of any other ending is the error, or a note on the interruption.
    const isAnswer = end.outcome === 'completed' && text !== '' && !response_previewed;
    return [...(isAnswer ? [{ type: 'prose', of: 'text', text } as const] : []), ...this.#end(end)];
  }

  #end(end: TurnEnd): BridgeEvent[] {
    this.#result = undefined;
    return [{ type: 'turn_end', ...end }];
  }
}

function command(name: string | undefined): BridgeEvent[] {
  return name ? [{ type: 'command', name }] : [];
}
