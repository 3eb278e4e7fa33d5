import type { PastTurn } from '../harnesses/bridge.js';
import type { JsonObject } from '../protocol/agent.js';
import { LIMITS } from '../protocol/limits.js';
import type { Item, Prose, Row, ToolCall, Usage } from '../protocol/row.js';
import { AppendFile } from '../store/append-file.js';
import { partsAnswer, rowsBackward, unendedTurn } from '../store/record.js';
import { clip, oneLine } from '../text/strings.js';
import { firstLine } from '../text/words.js';
import { toFrame } from '../transport/framing.js';

const TITLE_LENGTH = 200;
const EARLIER_BATCH_LENGTH = 2 ** 20;

type TurnEndItem = Extract<Item, { kind: 'turn_end' }>;

/** Writes the agent's record: it numbers rows and turns, gathers streamed text, and closes what a turn leaves open. */
export class Recorder {
  turn = 0;
  /** The first line of what is so far the turn's answer. */
  summary = '';
  #answerGoesOn = false;
  readonly #file: AppendFile;
  readonly #tools = new Map<string, ToolCall>();
  #seq = 0;
  #text?: { kind: Prose; text: string };
  /** The harness sends each text whole after its chunks. */
  #repeatsChunks = false;
  #turnLength = 0;
  /** Rows that the disk has refused so far. */
  #unwritten = '';

  constructor(
    path: string,
    private readonly onRow: (row: Row) => void,
  ) {
    this.#file = new AppendFile(path);
  }

  /** The title of the newest tool call that is still running. */
  get runningTool(): string | undefined {
    return [...this.#tools.values()].at(-1)?.title;
  }

  /** Takes up the numbering where the record ends. True if it had to end a turn, which had used that much. */
  open(usage?: Usage): boolean {
    const [last] = rowsBackward(this.#file.path);
    if (last) [this.#seq, this.turn] = [last.row.seq, last.row.turn];
    const error = { code: 'harness_exited', message: 'The agent was killed during this turn.' };
    const wasCut = unendedTurn(this.#file.path) !== undefined;
    if (wasCut) this.endTurn({ outcome: 'failed', error, usage });
    return wasCut;
  }

  startTurn(): void {
    this.turn++;
    this.summary = '';
    this.#answerGoesOn = false;
    this.#turnLength = 0;
  }

  add(item: Item): void {
    this.closeText();
    this.#store(item);
  }

  delta(of: Prose, text: string): void {
    if (text !== '') this.onRow(this.#stamp({ kind: 'delta', of, text }));
  }

  chunk(kind: Prose, text: string): void {
    if (this.#text?.kind !== kind || this.#text.text.length + text.length > LIMITS.rowTextLength) this.closeText();
    this.#text = { kind, text: (this.#text?.text ?? '') + text };
    this.delta(kind, text);
  }

  /** Records a whole text, in place of any chunks of it. */
  prose(kind: Prose, text: string): void {
    if (this.#text?.kind === kind) this.#repeatsChunks = true;
    else this.closeText();
    this.#text = { kind, text };
    this.closeText();
  }

  closeText(): void {
    const open = this.#text;
    this.#text = undefined;
    if (open?.text.trim())
      this.#store({ kind: open.kind, text: clip(open.text.replace(/^\n+/, ''), LIMITS.rowTextLength) });
  }

  startTool(call: ToolCall): void {
    this.closeText();
    const running = bounded(call);
    this.#tools.set(call.id, running);
    this.onRow(this.#stamp({ kind: 'tool', ...running, status: 'running', output: '' }));
  }

  endTool(call: ToolCall, failed: boolean, output: string): void {
    this.#tools.delete(call.id);
    const status = failed ? 'failed' : 'completed';
    // A tool in the background may end in the middle of a text, which would then be on record twice.
    if (!this.#repeatsChunks) this.closeText();
    this.#store({ kind: 'tool', ...bounded(call), status, output: clip(output, LIMITS.toolTextLength) });
  }

  endTurn(end: Omit<TurnEndItem, 'kind'>): void {
    this.closeText();
    for (const call of this.#tools.values()) this.endTool(call, true, 'The turn ended before this call did.');
    this.#turnLength = 0;
    this.#store({ kind: 'turn_end', ...end });
  }

  /** A whole turn from before its conversation came to this agent. Call it between turns. */
  addEarlier(began: string, items: PastTurn['items']): void {
    const at = new Date(Date.parse(began) || Date.now()).toISOString();
    this.startTurn();
    for (const item of items) this.#store(boundedItem(item), at);
    this.#turnLength = 0;
    this.#store({ kind: 'turn_end', outcome: 'completed', earlier: true }, at);
    if (this.#unwritten.length > EARLIER_BATCH_LENGTH) this.flush();
  }

  /** Writes the rows that are waiting. Throws if the disk refuses; they then wait on. */
  flush(): void {
    if (this.#unwritten === '') return;
    this.#file.append(this.#unwritten);
    this.#unwritten = '';
  }

  #store(item: Item, at?: string): void {
    if (this.#turnLength > LIMITS.turnRecordLength || this.#unwritten.length > LIMITS.turnRecordLength) return;
    if (item.kind === 'text' && !this.#answerGoesOn) this.summary = firstLine(item.text);
    this.#answerGoesOn = item.kind === 'text' || (this.#answerGoesOn && !partsAnswer(item));
    this.#seq++;
    const row = this.#stamp(item, at);
    const line = toFrame(row);
    this.#unwritten += line;
    this.#turnLength += line.length;
    this.onRow(row);
    if (this.#turnLength <= LIMITS.turnRecordLength) return;
    this.#turnLength = 0;
    this.#store({ kind: 'notice', text: 'This turn wrote more than the record takes. The rest of it is left out.' });
    this.#turnLength = Infinity;
  }

  #stamp(item: Item, at = new Date().toISOString()): Row {
    return { seq: this.#seq, at, turn: this.turn, ...item };
  }
}

function boundedItem(item: PastTurn['items'][number]): Item {
  if (item.kind === 'tool') return { ...item, ...bounded(item), output: clip(item.output, LIMITS.toolTextLength) };
  return item.kind === 'plan' ? item : { ...item, text: clip(item.text, LIMITS.rowTextLength) };
}

function bounded(call: ToolCall): ToolCall {
  return {
    ...call,
    title: oneLine(call.title.slice(0, TITLE_LENGTH)),
    input: boundedInput(call.input),
    diff: call.diff && clip(call.diff, LIMITS.toolTextLength),
  };
}

function boundedInput(input: JsonObject): JsonObject {
  const cut = (value: unknown): unknown => {
    const text = typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
    return text.length > LIMITS.toolTextLength ? clip(text, LIMITS.toolTextLength) : value;
  };
  return Object.fromEntries(Object.entries(input).map(([key, value]) => [key, cut(value)]));
}
