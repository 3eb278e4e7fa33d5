import { messageIdsIn } from '../../../protocol/envelope.js';
import type { BridgeEvent } from '../../bridge.js';
import { describeTool, Plan } from '../tools.js';
import { SYNTHETIC, type Hook, type RowOf, type TranscriptRow } from '../payloads.js';
import { Jobs } from './jobs.js';
import { LimitWait } from './limit-wait.js';
import { commandIn, isReport, promptEvents, teammateIn } from '../prompts.js';
import { Subagents } from './subagents.js';
import { Turn } from './turn.js';

/**
 * Merges hooks and transcript rows into one order of events. It does no I/O and keeps no time.
 *
 * Hooks come at once, but say nothing of text or interruptions. The transcript has everything in order, about 100 ms
 * late. So a hook opens a turn and the transcript closes it, and the hooks of the next turn are held until then.
 */
export class Translator {
  readonly subagents = new Subagents();
  readonly jobs = new Jobs();
  limitWait = new LimitWait();
  #turn: Turn | undefined;
  /** The prompt that opened the turn, until its row has said who wrote it. */
  #opener: string | undefined;
  #lastPromptIds = new Set<string>();
  #held: Hook[] = [];
  #plan = new Plan();

  constructor(private readonly judgeTools: (names: string[]) => BridgeEvent[] = () => []) {}

  get turn(): Turn | undefined {
    return this.#turn;
  }

  hook(hook: Hook): BridgeEvent[] {
    if (hook.agent_id !== undefined) return [];
    if (hook.hook_event_name === 'UserPromptSubmit' && !this.#turn) {
      const events = [...this.#open(hook.prompt_id), ...this.#prompted(hook.prompt)];
      if (events.at(-1)?.type !== 'input') return events;
      this.#opener = hook.prompt;
      return events.slice(0, -1);
    }
    if (hook.hook_event_name === 'PreCompact' && !this.#turn) return this.#open(hook.prompt_id, true);
    const turn = this.#turn;
    // After an Esc during its hooks, Claude takes the same mail again as a new prompt.
    if (hook.hook_event_name === 'UserPromptSubmit' && turn?.isTakenAgain(messageIdsIn(hook.prompt)))
      return this.#join(hook.prompt_id);
    if (!turn?.promptIds.has(hook.prompt_id)) {
      if (turn) this.#held.push(hook);
      return [];
    }
    switch (hook.hook_event_name) {
      case 'UserPromptSubmit':
        return [...this.#recordOpener(), ...this.#prompted(hook.prompt)];
      case 'MessageDisplay':
        return turn.display(hook);
      case 'PreToolUse':
        return turn.startTool(describeTool(hook.tool_use_id, hook.tool_name, hook.tool_input));
      case 'PostToolUse':
      case 'PostToolUseFailure':
        turn.reports.set(hook.tool_use_id, hook);
        return this.jobs.toolEnded(hook.tool_response);
      case 'Stop':
      case 'StopFailure':
        turn.stop = hook;
        return [...this.subagents.stopped(hook), ...this.jobs.stopped(hook), ...(turn.hasFailed ? this.end() : [])];
      default:
        return [];
    }
  }

  row(row: TranscriptRow): BridgeEvent[] {
    if (row.isSidechain) return [];
    this.limitWait.see(row);
    switch (row.type) {
      case 'user':
        return this.#userRow(row);
      case 'assistant':
        return this.#assistantRow(row);
      case 'attachment':
        return this.#attachment(row);
      case 'system':
        if (row.subtype === 'compact_boundary') return this.#compacted();
        if (row.subtype === 'turn_duration' || this.#endsBesideTeammate(row))
          return this.#turn?.written ? this.end('completed') : [];
        if (row.subtype === 'informational') this.#turn?.hearOfWait();
        if (this.#turn?.hasFailed) return this.end();
        if (row.preventContinuation && this.#turn?.written === false)
          this.#turn.refusal = row.content?.split('\n\n')[0];
        return commandIn(row.content ?? '');
    }
  }

  /** Ends the open turn, and goes on with the hooks that waited for that. */
  end(outcome?: 'completed' | 'interrupted'): BridgeEvent[] {
    if (!this.#turn) return [];
    const events = [...this.#recordOpener(), ...this.#turn.end(outcome, this.limitWait.isSet)];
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
    this.limitWait = new LimitWait();
    return this.end();
  }

  #userRow(row: RowOf<'user'>): BridgeEvent[] {
    const [first] = row.message.content;
    if (first?.type === 'tool_result')
      return [
        ...(this.#turn?.results(row, this.#plan) ?? []),
        ...this.subagents.toolEnded(row.toolUseResult),
        ...this.jobs.toolEnded(row.toolUseResult),
      ];
    const text = first?.text ?? '';
    if (/^\[Request interrupted by user( for tool use)?]$/.test(text) && !row.turnPosition) {
      if (!this.#turn?.written) return [];
      // If a prompt waits, its request will carry the mail that this turn's did not.
      if (row.interruptedMessageId ?? this.#heldPrompt(() => true)) this.#turn.unread.length = 0;
      return this.end('interrupted');
    }
    const mate = teammateIn(text);
    if (mate.length > 0 && !this.#turn) return [...this.#open(row.promptId ?? ''), ...mate];
    const command = commandIn(text);
    // A command that the model answers has had its hook, which opened the turn.
    const reached = this.#reach(command.length > 0 ? { ...row, turnPosition: undefined } : row);
    const isPrompt =
      (row.turnPosition ?? row.promptSource ?? command[0]) && this.#turn?.promptIds.has(row.promptId ?? '');
    return [...reached, ...(isPrompt ? this.#recordOpener(row) : []), ...command];
  }

  #attachment({ attachment }: RowOf<'attachment'>): BridgeEvent[] {
    if (attachment.type === 'prompt_snapshot') return this.judgeTools(attachment.tools.map(({ name }) => name));
    return this.#join(this.#heldPrompt((prompt) => prompt === attachment.prompt));
  }

  /** While a teammate lives, Claude stays busy and writes no end of its turns but this. */
  #endsBesideTeammate({ subtype, hookErrors, hookAdditionalContext }: RowOf<'system'>): boolean {
    const goesOn = hookErrors.length + hookAdditionalContext.length > 0;
    return subtype === 'stop_hook_summary' && !goesOn && this.subagents.hasTeammate;
  }

  #prompted(prompt: string): BridgeEvent[] {
    const events = promptEvents(prompt);
    for (const event of events) if (event.type === 'confirmed') this.#turn?.unread.push(...event.ids);
    return isReport(prompt) ? [...events, ...this.subagents.reported(prompt), ...this.jobs.reported(prompt)] : events;
  }

  #recordOpener(row?: RowOf<'user'>): BridgeEvent[] {
    const opener = this.#opener;
    this.#opener = undefined;
    return opener === undefined ? [] : promptEvents(opener, row);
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
    if (!this.#turn || (row.message.model === SYNTHETIC && !row.isApiErrorMessage)) return [];
    const events = [...this.#recordOpener(), ...this.#turn.response(row)];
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
