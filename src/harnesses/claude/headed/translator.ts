import { messageIdsIn } from '../../../protocol/envelope.js';
import type { BridgeEvent } from '../../bridge.js';
import { describeTool, Plan } from '../tools.js';
import type { Hook, RowOf, TranscriptRow } from './payloads.js';
import { Turn } from './turn.js';

/**
 * Merges hooks and transcript rows into one order of events. It does no I/O and keeps no time.
 *
 * Hooks come at once, but say nothing of text or interruptions. The transcript has everything in order, about 100 ms
 * late. So a hook opens a turn and the transcript closes it, and the hooks of the next turn are held until then.
 */
export class Translator {
  #turn: Turn | undefined;
  #lastPromptIds = new Set<string>();
  #held: Hook[] = [];
  #plan = new Plan();

  get turn(): Turn | undefined {
    return this.#turn;
  }

  hook(hook: Hook): BridgeEvent[] {
    if (hook.agent_id !== undefined) return [];
    if (hook.hook_event_name === 'UserPromptSubmit' && !this.#turn) {
      return [...this.#open(hook.prompt_id), ...promptEvents(hook.prompt)];
    }
    if (hook.hook_event_name === 'PreCompact' && !this.#turn) return this.#open(hook.prompt_id, true);
    const turn = this.#turn;
    if (!turn?.promptIds.has(hook.prompt_id)) {
      if (turn) this.#held.push(hook);
      return [];
    }
    switch (hook.hook_event_name) {
      case 'UserPromptSubmit':
        return promptEvents(hook.prompt);
      case 'MessageDisplay':
        return turn.display(hook);
      case 'PreToolUse':
        return turn.startTool(describeTool(hook.tool_use_id, hook.tool_name, hook.tool_input));
      case 'Stop':
      case 'StopFailure':
        turn.stop = hook;
        return turn.hasFailed ? this.end() : [];
      default:
        return [];
    }
  }

  row(row: TranscriptRow): BridgeEvent[] {
    if (row.isSidechain) return [];
    switch (row.type) {
      case 'user':
        return this.#userRow(row);
      case 'assistant':
        return this.#assistantRow(row);
      case 'attachment':
        return this.#join(this.#heldPrompt((prompt) => prompt === row.attachment.prompt));
      case 'system':
        if (row.subtype === 'compact_boundary') return this.#compacted();
        if (row.subtype === 'turn_duration') return this.#turn?.written ? this.end('completed') : [];
        return commandIn(row.content ?? '');
    }
  }

  /** Ends the open turn, and goes on with the hooks that waited for that. */
  end(outcome?: 'completed' | 'interrupted'): BridgeEvent[] {
    if (!this.#turn) return [];
    const events = this.#turn.end(outcome);
    this.#lastPromptIds = this.#turn.promptIds;
    this.#turn = undefined;
    return [...events, ...this.#release()];
  }

  /** The messages that Claude has taken for a turn which the transcript has not reached. */
  heldMessageIds(): string[] {
    return this.#held.flatMap((hook) => (hook.hook_event_name === 'UserPromptSubmit' ? messageIdsIn(hook.prompt) : []));
  }

  /** Another conversation has taken the place of this one. */
  switchConversation(): BridgeEvent[] {
    this.#plan = new Plan();
    return this.end();
  }

  #userRow(row: RowOf<'user'>): BridgeEvent[] {
    const [first] = row.message.content;
    if (first?.type === 'tool_result') return this.#turn?.results(row, this.#plan) ?? [];
    const text = first?.text ?? '';
    if (/^\[Request interrupted by user( for tool use)?]$/.test(text) && !row.turnPosition) {
      return this.#turn?.written ? this.end('interrupted') : [];
    }
    const command = commandIn(text);
    // A command that the model answers has had its hook, which opened the turn.
    return [...this.#reach(command.length > 0 ? { ...row, turnPosition: undefined } : row), ...command];
  }

  /** Follows the transcript to the turn of a prompt's row. Mail that cuts a turn leaves no other trace of the cut. */
  #reach({ promptId = '', turnPosition }: RowOf<'user'>): BridgeEvent[] {
    const events: BridgeEvent[] = [];
    const index = turnPosition?.turnIndex;
    const isOpen = (): boolean => this.#turn?.promptIds.has(promptId) ?? false;
    const isHeld = this.#heldPrompt((_, id) => id === promptId) !== undefined;
    if (index !== undefined && index === this.#turn?.index) events.push(...this.#join(promptId));
    else if (isHeld || (index !== undefined && !this.#lastPromptIds.has(promptId))) {
      while (this.#turn && !isOpen()) events.push(...this.end());
      // A shell command typed after "!" starts a turn with no hook.
      if (!this.#turn) events.push(...this.#open(promptId));
    }
    if (this.#turn && isOpen()) {
      this.#turn.written = true;
      this.#turn.index ??= index;
    }
    return events;
  }

  #assistantRow(row: RowOf<'assistant'>): BridgeEvent[] {
    // Claude pads the history with rows of its own making, as after an interruption.
    if (!this.#turn || (row.message.model === '<synthetic>' && !row.isApiErrorMessage)) return [];
    const events = this.#turn.response(row);
    return this.#turn.hasFailed ? [...events, ...this.end()] : events;
  }

  #compacted(): BridgeEvent[] {
    const notice: BridgeEvent = { type: 'notice', text: 'The conversation was compacted.' };
    return this.#turn?.compacts ? [notice, ...this.end('completed')] : [notice];
  }

  #open(promptId: string, compacts?: boolean): BridgeEvent[] {
    this.#turn = new Turn(promptId, compacts);
    return [{ type: 'turn_start' }];
  }

  #join(promptId: string | undefined): BridgeEvent[] {
    if (promptId === undefined) return [];
    this.#turn?.promptIds.add(promptId);
    return this.#release();
  }

  #release(): BridgeEvent[] {
    return this.#held.splice(0).flatMap((hook) => this.hook(hook));
  }

  #heldPrompt(matches: (prompt: string, id: string) => boolean): string | undefined {
    return this.#held.find(
      (hook) => hook.hook_event_name === 'UserPromptSubmit' && matches(hook.prompt, hook.prompt_id),
    )?.prompt_id;
  }
}

function promptEvents(prompt: string): BridgeEvent[] {
  // What a background task prints may quote an envelope, and is nobody's input.
  if (prompt.startsWith('<task-notification>')) return [{ type: 'notice', text: 'A background task reported back.' }];
  const ids = prompt.startsWith('<nexus ') ? messageIdsIn(prompt) : [];
  return [ids.length > 0 ? { type: 'confirmed', ids } : { type: 'input', text: prompt.trimEnd() }];
}

function commandIn(text: string): BridgeEvent[] {
  const name = text.startsWith('<command-') && /<command-name>\/?([^<]+)</.exec(text)?.[1];
  return name ? [{ type: 'command', name }] : [];
}
