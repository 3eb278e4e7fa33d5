// The last step of a fork before its host starts. It is done at each try, so that the record is that of the branch.
import { appendNotice, inheritRecord, recordPath } from '../../store/record.js';
import { betweenTurns, type TurnParts } from './between-turns.js';
import type { Member } from './member.js';

interface Parts extends TurnParts {
  home: string;
  roster: { get(sessionId: string): Member | undefined };
}

/** Gives a fork its parent's record, and names the conversation to branch. Any other agent is left as it is. */
export async function branchOff(parts: Parts, fork: Member, signal: AbortSignal): Promise<void> {
  const { home, events, roster } = parts;
  const parent = roster.get(fork.data.forkedFrom?.id ?? '');
  // A conversation outlives its agent, and the bridge can tell its turns.
  if (!parent) return;
  const onWait = (text: string): void => void events.emit('progress', fork.id, text);
  await betweenTurns(parts, parent, { signal, onWait }, () => {
    // It may have gone to another vendor or account since a fork was cut short.
    if (parent.removed || parent.data.harness !== fork.data.harness) return;
    const record = recordPath(home, fork.id);
    inheritRecord(recordPath(home, parent.id), record);
    appendNotice(record, { text: `It was forked from ${parent.label}.` });
    events.emit('trimmed', fork.id);
    fork.save({ facts: { ...fork.data.facts, forkOf: conversationOf(parent) } });
  });
}

/** Undefined if nothing has been said in it. A fork has its parent's turns before it has any of its own. */
export function conversationOf({ facts: { resumeId, hadTurn, forkOf } }: Member): string | undefined {
  return hadTurn || forkOf ? (resumeId ?? forkOf) : undefined;
}
