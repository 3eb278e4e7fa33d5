// What one agent has used, by its record. That is put by before the record goes.
import { addressOn } from '../../protocol/address.js';
import type { Posting } from '../../protocol/posting.js';
import type { StoredTask } from '../../protocol/stored-task.js';
import { keepAccount, type Account, type UsedTurn } from '../../store/kept-usage.js';
import { linesForward } from '../../store/lines.js';
import { parseRow, recordPath, rowsBackward, unendedTurn } from '../../store/record.js';
import type { Member } from '../agents/member.js';

export interface AccountParts {
  home: string;
  tasks: {
    launchedFor(sessionId: string): StoredTask | undefined;
    postings: { get(sessionId: string): Posting | undefined };
  };
}

export function emptyAccount({ tasks }: AccountParts, { data }: Member): Account {
  const { sessionId, createdAt, name, project } = data;
  // A task that only carries an agent's work to a branch has not caused that agent's use.
  const posting = tasks.postings.get(sessionId);
  const task = posting ? addressOn(posting.owner, posting.task.id) : (tasks.launchedFor(sessionId)?.id ?? null);
  return { sessionId, createdAt, name, project, task, turns: [] };
}

/** It yields undefined for each other line, so that a caller can take turns. */
export function* endedTurns(record: string): Generator<UsedTurn | undefined> {
  for (const { text } of linesForward(record)) {
    const row = text.includes('"kind":"turn_end"') ? parseRow(text) : undefined;
    yield row?.kind === 'turn_end' && !row.earlier ? { turn: row.turn, at: row.at, usage: row.usage } : undefined;
  }
}

/** The turn that it is in, or was killed in, if that has used anything. */
export function openTurn(home: string, member: Member): UsedTurn[] {
  const usage = member.facts.spending;
  const record = recordPath(home, member.id);
  const turn = usage && unendedTurn(record);
  if (turn === undefined) return [];
  const [last] = rowsBackward(record);
  return last ? [{ turn, at: last.row.at, usage, unended: member.isDown ? 'killed' : 'running' }] : [];
}

/** For an agent that is about to be removed. */
export function keepUsage(parts: AccountParts, member: Member): void {
  const turns = openTurn(parts.home, member);
  for (const ended of endedTurns(recordPath(parts.home, member.id))) if (ended) turns.push(ended);
  keepAccount(parts.home, { ...emptyAccount(parts, member), turns });
}

/** For a record that is about to lose its turns from before a time, all but its last. */
export function keepUsageBefore(parts: AccountParts, member: Member, before: number): void {
  const record = recordPath(parts.home, member.id);
  const [last] = rowsBackward(record);
  const turns: UsedTurn[] = [];
  for (const ended of endedTurns(record)) {
    if (ended && (ended.turn === last?.row.turn || Date.parse(ended.at) >= before)) break;
    if (ended) turns.push(ended);
  }
  keepAccount(parts.home, { ...emptyAccount(parts, member), turns });
}
