import type { Agent } from '../../protocol/agent.js';
import { labelOf } from '../../protocol/names.js';
import type { Row } from '../../protocol/row.js';
import type { Paint } from '../../text/paint.js';
import { Transcript } from '../../text/transcript.js';

/** A record as it streams, without the prompt. With `holdsAnswer`, a text shows only once it proves not to be the last. */
export class Progress {
  #transcript?: Transcript;
  #held: Row[] = [];

  constructor(
    private readonly paint: Paint,
    private readonly holdsAnswer: boolean,
  ) {}

  add(row: Row, agent: Agent): string {
    const transcript = (this.#transcript ??= new Transcript(labelOf(agent), this.paint));
    if (row.kind === 'input') return '';
    if (this.holdsAnswer && (row.kind === 'text' || (row.kind === 'delta' && row.of === 'text'))) {
      if (row.kind === 'text') this.#held.push(row);
      return '';
    }
    if (row.kind === 'turn_end' && row.outcome !== 'failed') this.#held = [];
    return this.release() + transcript.add(row);
  }

  release(): string {
    return this.#held.splice(0).map((row) => this.#transcript?.add(row)).join('');
  }
}
