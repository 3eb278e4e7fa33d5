// Tells an agent that takes no system prompt who it is, in a block after the prompt's own text.
import { createHash } from 'node:crypto';
import type { BridgeContext } from '../bridge.js';

const [OPEN, CLOSE] = ['\n\n<nexus-primer>', '</nexus-primer>'];
const BLOCK = /\s*<nexus-primer>.*?<\/nexus-primer>/gs;
const SLASH_COMMAND = /^\s*\/[^\s/]+(\s|$)/;

/** A replayed prompt as its writer gave it. */
export function withoutPrimer(prompt: string): string {
  return prompt.replace(BLOCK, '');
}

export function isCommand(prompt: string): boolean {
  return SLASH_COMMAND.test(prompt);
}

export class Primer {
  readonly #sentences: string[];
  /** Stands for this text in this conversation, so that a change of either makes it due. */
  readonly #mark: string;
  /** How many sentences the model has, and how many it will have once the running prompt has gone well. */
  #told: number;
  #sent?: number;

  constructor(
    private readonly context: Pick<BridgeContext, 'state' | 'emit'>,
    conversation: string,
    text: string,
    private readonly largestPrompt = Infinity,
  ) {
    // Nothing in it may pass for an envelope, or close the block.
    this.#sentences = text.replace(/<(?=\/?nexus)/gi, '&lt;').split(/(?<=\.\s)/);
    this.#mark = createHash('sha256').update(`${conversation}\n${text}`).digest('base64url');
    this.#told = context.state.acpPrimer === this.#mark ? this.#sentences.length : 0;
  }

  /** The texts of a prompt. What does not fit beside this one goes with the next. */
  addTo(prompt: string): string[] {
    // A block would become the command's argument. And the command may clear or compact the conversation.
    if (isCommand(prompt)) {
      this.forget();
      return [prompt];
    }
    let room = this.largestPrompt - prompt.length - OPEN.length - CLOSE.length - '\n'.length;
    const fitting = this.#sentences.slice(this.#told).filter(({ length }) => (room -= length) >= 0);
    if (fitting.length === 0) return [prompt];
    this.#sent = this.#told + fitting.length;
    return [prompt, OPEN + fitting.join('') + CLOSE];
  }

  /** Agents drop a prompt that failed or was cut from the conversation. */
  settle(completed: boolean): void {
    if (completed && this.#sent !== undefined) this.#learn(this.#sent);
    this.#sent = undefined;
  }

  /** The model may no longer have it. */
  forget(): void {
    this.#sent = undefined;
    if (this.#told > 0) this.#learn(0);
  }

  #learn(told: number): void {
    this.#told = told;
    this.context.emit({ type: 'state', state: { acpPrimer: told === this.#sentences.length ? this.#mark : null } });
  }
}
