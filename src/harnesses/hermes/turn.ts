import * as z from 'zod';
import { messageIdsIn } from '../../protocol/envelope.js';
import type { BridgeEvent, TurnEnd } from '../bridge.js';
import { maybe, text } from '../shared/lenient.js';
import { Jobs } from './jobs.js';
import { endsInExcuse, readResult, translateTool, wasUnread } from './reports.js';
import { Subagents } from './subagents.js';

const flag = z.boolean().catch(false);

/** The fields that we read, of all the payloads together. */
const fields = z.object({
  text: z.string().catch(''),
  message: z.string().catch(''),
  status: text,
  error: text,
  already_streamed: flag,
  response_previewed: flag,
  error_surface: maybe(z.object({ code: text, resets_at: maybe(z.number()) })),
  tool_id: text,
  name: text,
  args: z.unknown().optional(),
  result: z.unknown().optional(),
});
type Fields = z.infer<typeof fields>;

interface Turn {
  /** runtime/nexus_agent.py tells of this turn. If not, the backend's own events have to do. */
  reported?: boolean;
  /** Its mail, until the model has been sent it. */
  unread?: string[];
  result?: unknown;
  error?: string;
  /** It was running when the TUI came to its session, so its last event may have gone by. */
  adopted?: boolean;
  tools: Set<string>;
}

/** Follows the turns of the session on screen, and knows who began each. */
export class TuiTurns {
  readonly subagents = new Subagents();
  readonly jobs = new Jobs();
  /** Mail that has been submitted, until it is confirmed or returned. */
  mail?: string[];
  /** What the person has submitted, until a turn takes it. */
  typed: string[] = [];
  #turn?: Turn;

  constructor(private readonly onUnreported: () => BridgeEvent[]) {}

  get isRunning(): boolean {
    return this.#turn !== undefined;
  }

  get runsTool(): boolean {
    return Boolean(this.#turn?.tools.size);
  }

  translate(type: string, payload: unknown): BridgeEvent[] {
    const said = fields.safeParse(payload).data ?? fields.parse({});
    switch (type) {
      case 'nexus.submitted':
        this.mail = messageIdsIn(said.text);
        return [];
      case 'message.start':
        this.#begin();
        return [{ type: 'turn_start' }];
      case 'nexus.prompt':
        this.#begin().reported = true;
        return [{ type: 'turn_start' }, ...this.#onPrompt(said.text)];
      case 'nexus.asked':
        return this.#read();
      case 'message.delta':
      case 'reasoning.delta':
        return [
          ...this.#read(),
          { type: 'chunk', of: type === 'message.delta' ? 'text' : 'thinking', text: said.text },
        ];
      case 'message.interim':
        return said.already_streamed ? [] : [...this.#read(), { type: 'prose', of: 'text', text: said.text }];
      case 'nexus.tool':
        return [...this.#onTool(payload), ...this.subagents.onTool(payload), ...this.jobs.onTool(payload)];
      case 'tool.start':
      case 'tool.complete': {
        const end = type === 'tool.complete' ? { result: said.result } : undefined;
        return this.#turn?.reported ? [] : this.#onTool({ id: said.tool_id, name: said.name, args: said.args, end });
      }
      case 'nexus.result':
        this.#begin().result = payload;
        return [];
      case 'message.complete':
        return this.#complete(said);
      case 'error':
        return this.#onError(said.message);
      default:
        return [];
    }
  }

  adopt(): BridgeEvent[] {
    this.#begin().adopted = true;
    return [{ type: 'turn_start' }];
  }

  /** The backend says that no turn runs. That ends one which no `message.complete` will. */
  onIdle(): BridgeEvent[] {
    const { error, adopted, result } = this.#turn ?? {};
    if (error === undefined) return adopted ? this.#end(readResult(result)) : [];
    return [...this.#read(), ...this.#end({ ...readResult(result), outcome: 'failed', error })];
  }

  /** The mail that no turn has read goes back to the queue. */
  giveBack(): BridgeEvent[] {
    const ids = this.mail;
    this.mail = undefined;
    return ids ? [{ type: 'returned', ids }] : [];
  }

  /** The TUI now shows another session. Whatever the old one still does is no longer this agent's. */
  leave(): BridgeEvent[] {
    this.typed = [];
    return [
      ...this.giveBack(),
      ...this.#end({ outcome: 'interrupted' }),
      ...this.subagents.forgetAll(),
      ...this.jobs.forget(),
    ];
  }

  #begin(): Turn {
    return (this.#turn ??= { tools: new Set() });
  }

  /** A prompt that is neither mail nor typed is Hermes's own, such as the news that a background job has ended. */
  #onPrompt(prompt: string): BridgeEvent[] {
    const ids = messageIdsIn(prompt).filter((id) => this.mail?.includes(id));
    this.#begin().unread = ids;
    // Hermes joins prompts that have waited together.
    const typed = ids.length > 0 ? this.typed.filter((each) => prompt.includes(each)) : this.typed;
    this.typed = this.typed.filter((each) => !typed.includes(each));
    const own = ids.length === 0 && typed.length === 0 ? prompt : '';
    const inputs = typed.map((text): BridgeEvent => ({ type: 'input', text }));
    return [
      ...(own ? [{ type: 'input', text: own, own: true } as const] : inputs),
      ...this.subagents.onPrompt(own),
      ...this.jobs.onPrompt(own),
    ];
  }

  /** At any sign that the model has the turn's prompt. */
  #read(): BridgeEvent[] {
    const turn = this.#turn;
    if (!turn) return [];
    const typed = turn.unread || this.mail ? [] : this.typed.splice(0);
    const ids = turn.unread ?? this.mail ?? [];
    turn.unread = [];
    if (ids.length === 0) return typed.map((text) => ({ type: 'input', text }));
    this.mail = undefined;
    return [{ type: 'confirmed', ids }];
  }

  #onTool(report: unknown): BridgeEvent[] {
    const events = translateTool(report);
    for (const event of events) {
      if (event.type === 'tool_start') this.#turn?.tools.add(event.call.id);
      if (event.type === 'tool_end') this.#turn?.tools.delete(event.call.id);
    }
    return [...this.#read(), ...events];
  }

  #complete({ text, status, error, error_surface, response_previewed }: Fields): BridgeEvent[] {
    const { result, reported, unread, error: aside } = this.#begin();
    const plain = {
      interrupted: status === 'interrupted',
      error: status === 'error' ? error || text || 'The turn failed.' : undefined,
      reason: error_surface?.code,
      reset_at: error_surface?.resets_at,
    };
    const end = readResult(result ?? plain);
    const isAnswer = !endsInExcuse(result ?? plain) && text !== '' && !response_previewed;
    return [
      ...(wasUnread(result) && unread?.length ? this.giveBack() : this.#read()),
      ...(!reported && end.outcome === 'completed' ? this.onUnreported() : []),
      ...(aside ? [{ type: 'notice', text: `Hermes: ${aside}` } as const] : []),
      ...(isAnswer ? [{ type: 'prose', of: 'text', text } as const] : []),
      ...this.#end(end),
    ];
  }

  /** An error may end a turn, or be about something else, such as a model switch. Only what follows it tells. */
  #onError(error: string): BridgeEvent[] {
    if (this.#turn) {
      this.#turn.error = error;
      return [];
    }
    if (this.mail || this.typed.length > 0) this.#begin();
    return [...this.#read(), ...this.#end({ outcome: 'failed', error })];
  }

  #end(end: TurnEnd): BridgeEvent[] {
    this.#turn = undefined;
    return [{ type: 'turn_end', ...end }];
  }
}
