// Reading agents' records.
import type { SearchHit } from '../../protocol/daemon-api.js';
import { offsetOfLastTurns, recordPath } from '../../store/record.js';
import { scanRecord, searchRecord } from '../../store/record-queries.js';
import type { Member } from '../agents/member.js';
import { keptRecord } from '../tasks/records.js';
import { isPresent, type Handlers } from './call.js';
import { followRecord } from './follow-record.js';

export const recordHandlers: Handlers<'log' | 'search'> = {
  async log({ agent, turns, follow, peek }, call) {
    const { daemon, emitAll } = call;
    const kept = daemon.roster.named(agent.toLowerCase()) ? undefined : keptRecord(daemon.home, agent);
    const startOf = (path: string): number => (turns ? offsetOfLastTurns(path, turns) : 0);
    if (kept) return emitAll(scanRecord(kept, { from: startOf(kept) })).then(() => null);
    const member = daemon.roster.find(agent);
    const path = recordPath(daemon.home, member.id);
    const from = startOf(path);
    if (!peek && isPresent(call)) daemon.outcomes.markSeen(member);
    await (follow ? followRecord(member, from, call) : emitAll(scanRecord(path, { from })));
    return null;
  },

  async search({ text, agent, project, since }, { daemon: { home, roster }, emitAll }) {
    function* hits({ id, label }: Member): Generator<SearchHit | undefined> {
      for (const row of searchRecord(recordPath(home, id), text, since))
        yield row && { ...row, sessionId: id, agent: label };
    }
    const only = agent && roster.find(agent);
    for (const member of roster.all({ project })) if (!only || member === only) await emitAll(hits(member));
    return null;
  },
};
