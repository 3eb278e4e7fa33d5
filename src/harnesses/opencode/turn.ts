import type { Prose } from '../../protocol/row.js';
import type { BridgeEvent, TurnEnd } from '../bridge.js';
import { isAbort, type Retry, type Step, type TextPart, type ToolPart, type UsagePart } from './events.js';
import type { StepLimits } from './step-limits.js';
import { toolEvents } from './tools.js';
import { usageOf } from './usage.js';

/** The model's side of one turn: its steps, and the text, tools and usage in them. */
export class Turn {
  /** How the turn ends if the session goes idle now. */
  outlook: TurnEnd = { outcome: 'interrupted' };
  readonly #steps = new Map<string, Step>();
  readonly #streaming = new Map<string, Prose>();
  /** The parts that had a delta, in order. */
  readonly #streamed: string[] = [];
  readonly #endedTools = new Set<string>();
  #retrying?: string;
  #wasIdle = false;

  constructor(private readonly limits: StepLimits) {}

  onStep(step: Step): void {
    if (this.#steps.size === 0) this.outlook = { outcome: 'completed' };
    // An abort that comes before the request is sent shows only here.
    if (isAbort(step.error)) this.outlook = { outcome: 'interrupted' };
    this.#steps.set(step.id, step);
  }

  /** Each request to the model begins with this, so OpenCode is past any earlier error or retry. */
  onBusy(): void {
    if (this.#steps.size > 0) this.outlook = { outcome: 'completed' };
  }

  /** The step that has begun and not ended. */
  get openStep(): Step | undefined {
    const last = [...this.#steps.values()].at(-1);
    return last?.time.completed === undefined ? last : undefined;
  }

  onPart(part: TextPart | ToolPart | UsagePart): BridgeEvent[] {
    // OpenCode sends the parts of earlier turns again when it prunes them.
    const step = this.#steps.get(part.messageID);
    if (!step) return [];
    if (part.type === 'step-finish') return [{ type: 'usage', usage: usageOf(part) }];
    if (step.summary) return [];
    return part.type === 'tool' ? this.#onTool(part) : this.#onText(part);
  }

  onDelta(partId: string, text: string): BridgeEvent[] {
    const of = this.#streaming.get(partId);
    if (!of) return [];
    if (this.#streamed.at(-1) !== partId) this.#streamed.push(partId);
    return [{ type: 'chunk', of, text }];
  }

  /** An abort during the wait for a retry raises no error. */
  onRetry({ message }: Retry): BridgeEvent[] {
    const isNews = message !== this.#retrying;
    this.#retrying = message;
    this.outlook = { outcome: 'interrupted' };
    return isNews ? [{ type: 'notice', text: `OpenCode is trying again after: ${message}` }] : [];
  }

  /** After an abort or an error the session goes idle twice, with the last parts of the open step in between. */
  endsAtIdle(): boolean {
    const isEarly = !this.#wasIdle && this.outlook.outcome !== 'completed' && this.#hasOpenStep();
    this.#wasIdle = true;
    if (this.outlook.outcome === 'completed') this.outlook = this.#quietEnd();
    return !isEarly;
  }

  /** How a turn has ended that raised no error. */
  #quietEnd(): TurnEnd {
    const last = [...this.#steps.values()].at(-1);
    // A crash leaves its step open, and is reported only after the session has gone idle.
    if (last?.time.completed === undefined)
      return { outcome: 'failed', error: 'OpenCode stopped in the middle of a step. Its pane shows why.' };
    if (last.finish === 'length' && !last.summary)
      return { outcome: 'failed', error: 'The model ran out of output tokens.' };
    return this.limits.judge(last.agent, this.#steps.size);
  }

  #hasOpenStep(): boolean {
    return [...this.#steps.values()].some(({ time }) => time.completed === undefined);
  }

  #onText({ id, type, text, time }: TextPart): BridgeEvent[] {
    const of = type === 'text' ? 'text' : 'thinking';
    if (time?.end === undefined) {
      this.#streaming.set(id, of);
      return [];
    }
    // The whole text can come after the start of the next tool, so the deltas are what is recorded.
    if (this.#streamed.includes(id)) return this.#streamed.at(-1) === id ? [{ type: 'chunk_end' }] : [];
    return this.#streaming.delete(id) && text.trim() ? [{ type: 'prose', of, text }] : [];
  }

  #onTool(part: ToolPart): BridgeEvent[] {
    // Some providers number their calls from zero in each step.
    const key = `${part.messageID} ${part.callID}`;
    if (this.#endedTools.has(key)) return [];
    if (part.state.status !== 'running') this.#endedTools.add(key);
    return toolEvents(part);
  }
}
