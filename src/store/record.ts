// An agent's activity record: one row to a line. Its host writes it; the daemon does so only while there is none.
import { join } from 'node:path';
import { paths } from '../install/home.js';
import { LIMITS } from '../protocol/limits.js';
import { row, type Item, type Row, type TurnOutcome } from '../protocol/row.js';
import { parseJson } from '../system/json.js';
import { toFrame } from '../transport/framing.js';
import { AppendFile } from './append-file.js';
import { replaceFile } from './durable.js';
import { HEADER, refuseNewerFormat } from './format.js';
import { linesBackward, linesForward } from './lines.js';

export function recordPath(home: string, sessionId: string): string {
  return join(paths.agent(home, sessionId), 'activity.jsonl');
}

/** Undefined for the header, a damaged line or a kind from a later release. */
export function parseRow(line: string): Row | undefined {
  return row.safeParse(parseJson(line)).data;
}

export function checkRecordFormat(path: string): void {
  const [first] = linesForward(path);
  refuseNewerFormat(parseJson(first?.text ?? ''), path);
}

/** The rows from the last to the first, each with the offset at which it starts. */
export function* rowsBackward(path: string): Generator<{ row: Row; start: number }> {
  for (const { text, start } of linesBackward(path)) {
    const parsed = parseRow(text);
    if (parsed) yield { row: parsed, start };
  }
}

/** Where the last turns begin. */
export function offsetOfLastTurns(path: string, turns: number): number {
  let firstWanted: number | undefined;
  let offset = 0;
  for (const { row, start } of rowsBackward(path)) {
    firstWanted ??= row.turn - turns + 1;
    if (row.turn < firstWanted) break;
    offset = start;
  }
  return offset;
}

/** The number of the last turn, if a host that was killed has left that open. */
export function unendedTurn(path: string): number | undefined {
  for (const { row } of rowsBackward(path)) {
    if (row.kind !== 'notice' && row.kind !== 'command') return row.kind === 'turn_end' ? undefined : row.turn;
  }
  return undefined;
}

export function outcomeOfTurn(path: string, turn: number): TurnOutcome | undefined {
  for (const { row } of rowsBackward(path)) {
    if (row.turn < turn) break;
    if (row.turn === turn && row.kind === 'turn_end') return row.outcome;
  }
  return undefined;
}

/** What is said after this is another answer than what was said before. */
export function partsAnswer(item: Item): boolean {
  return item.kind === 'tool' || item.kind === 'input' || (item.kind === 'notice' && Boolean(item.subagents));
}

/** What the agent said in a turn after its last tool call or prompt; failing that, the last thing it said. */
export function answerOfTurn(path: string, turn: number): string {
  const parts: string[] = [];
  let length = 0;
  for (const { row } of rowsBackward(path)) {
    if (row.turn > turn) continue;
    if (row.turn < turn || (parts.length > 0 && partsAnswer(row))) break;
    if (row.kind !== 'text') continue;
    if ((length += row.text.length) > LIMITS.answerLength) return ['[… the start is cut]', ...parts].join('\n\n');
    parts.unshift(row.text);
  }
  return parts.join('\n\n');
}

/** Puts on record what was done to an agent that has no host. */
export function appendNotice(path: string, notice: Omit<Extract<Item, { kind: 'notice' }>, 'kind'>): void {
  checkRecordFormat(path);
  const [last] = rowsBackward(path);
  const { seq = 0, turn = 0 } = last?.row ?? {};
  const file = new AppendFile(path);
  file.append(toFrame({ seq: seq + 1, at: new Date().toISOString(), turn, kind: 'notice', ...notice } satisfies Row));
  file.close();
}

/** Drops the turns that ended before a time. The last turn stays, so that numbering goes on from it. True if any went. */
export function trimRecord(path: string, before: number): boolean {
  checkRecordFormat(path);
  const lastTurn = offsetOfLastTurns(path, 1);
  let keepFrom = 0;
  for (const { text, end } of linesForward(path)) {
    const parsed = parseRow(text);
    if (end > lastTurn || (parsed && Date.parse(parsed.at) >= before)) break;
    if (parsed?.kind === 'turn_end') keepFrom = end;
  }
  if (keepFrom > 0) replaceFile(path, keptLines(path, keepFrom));
  return keepFrom > 0;
}

/** Makes a record of another's ended turns, as earlier ones. Their mail and their use stay the other's. */
export function inheritRecord(from: string, to: string): void {
  checkRecordFormat(from);
  replaceFile(to, inheritedLines(from));
}

function* inheritedLines(path: string): Generator<string> {
  yield toFrame(HEADER);
  let turn = '';
  for (const { text } of linesForward(path)) {
    const parsed = parseRow(text);
    // Notices tell of the other's life, and not of the conversation.
    if (!parsed || (parsed.kind === 'notice' && !parsed.subagents && !parsed.fresh)) continue;
    const isEnd = parsed.kind === 'turn_end';
    turn += toFrame({ ...parsed, messageId: undefined, ...(isEnd && { usage: undefined, earlier: true }) });
    if (!isEnd) continue;
    yield turn;
    turn = '';
  }
}

function* keptLines(path: string, from: number): Generator<string> {
  yield toFrame(HEADER);
  for (const { text } of linesForward(path, from)) yield `${text}\n`;
}
