import type { Agent } from '../../protocol/agent.js';
import { labelOf } from '../../protocol/names.js';
import type { Row } from '../../protocol/row.js';
import { paintFor } from '../../text/paint.js';
import { Transcript } from '../../text/transcript.js';

/** A record as it streams, without the prompt. With `holdsAnswer`, a text shows only once it proves not to be the last. */
export class Progress {
  #transcript?: Transcript;
  #held: Row[] = [];
  /** A harness tells of a running call again as it learns more. */
  #running?: string;
  #midLine = false;

  constructor(
    private readonly stream: NodeJS.WriteStream,
    private readonly holdsAnswer: boolean,
  ) {}

  add(row: Row, agent: Agent): void {
    this.#transcript ??= new Transcript(labelOf(agent), paintFor(this.stream));
    const running = row.kind === 'tool' && row.status === 'running' ? `${row.id} ${row.title}` : undefined;
    if (row.kind === 'input' || (running && running === this.#running)) return;
    this.#running = running;
    if (row.kind === 'turn_end' && row.outcome !== 'failed') this.#held = [];
    this.#held.push(row);
    if (!this.holdsAnswer || (row.kind === 'delta' ? row.of : row.kind) !== 'text') this.#release();
  }

  /** Before anything else is written there. */
  pause(): void {
    this.#release();
    if (this.#midLine) this.stream.write('\n');
    this.#midLine = false;
  }

  #release(): void {
    const text = this.#held
      .splice(0)
      .map((row) => this.#transcript?.add(row))
      .join('');
    if (text === '') return;
    this.#midLine = !text.endsWith('\n');
    this.stream.write(text);
  }
}
