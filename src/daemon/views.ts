import { backendFor } from '../backends/registry.js';
import type { Agent } from '../protocol/agent.js';
import type { Message } from '../protocol/message.js';
import type { Party, StoredMessage } from '../protocol/stored.js';
import type { Journal } from '../store/journal.js';
import type { Member } from './agents/member.js';
import type { Roster } from './agents/roster.js';

/** Turns the daemon's state into the shapes that commands and scripts rely on. */
export class Views {
  constructor(
    private readonly roster: Roster,
    private readonly journal: Journal,
  ) {}

  agent(member: Member): Agent {
    const { data, state, facts } = member;
    const { sessionId, name, harness, mode, backend, cwd, project, role, paused, worktree } = data;
    const live = state === 'offline' ? undefined : member.status;
    return {
      sessionId,
      name,
      harness,
      mode,
      backend,
      cwd,
      project,
      role,
      state,
      detail: detailOf(member),
      since: member.status?.since ?? data.ended?.at ?? data.createdAt,
      paused,
      queued: this.journal.openFor(sessionId).filter((message) => message.state === 'queued').length,
      pid: live?.pid ?? null,
      resumeId: facts.resumeId,
      tmux: (state !== 'offline' && data.runtime && backendFor(backend).address?.(data.place)) || null,
      approvals: live?.approvals ?? [],
      resetsAt: facts.limit?.resetsAt ?? null,
      tokens: facts.tokens,
      worktree: worktree && { path: worktree.path, branch: worktree.branch },
    };
  }

  message({ id, state, error, contextLost, turn, deliveredAt, letter }: StoredMessage): Message {
    return {
      id,
      from: this.label(letter.from),
      to: this.label(letter.to),
      body: letter.body,
      timing: letter.timing,
      state,
      heldBecause: state === 'queued' ? (this.roster.get(letter.to.id)?.held ?? null) : null,
      error: error ?? null,
      contextLost: contextLost ?? false,
      turn: turn ?? null,
      acceptedAt: letter.acceptedAt,
      deliveredAt: deliveredAt ?? null,
    };
  }

  /** A party's name now, or its last one if it has been removed. */
  label({ id, label }: Party): string {
    return this.roster.get(id)?.label ?? label;
  }
}

function detailOf({ state, status, facts, data, unreachable, label, diskRetry }: Member): string | null {
  if (unreachable)
    return `It runs under a host that this Nexus cannot reach. Take it over with "nexus restart ${label}".`;
  if (diskRetry) return 'Its mail waits until the disk takes writes again.';
  if (state === 'limited') return `provider limit${facts.limit?.resetsAt ? `, resets at ${facts.limit.resetsAt}` : ''}`;
  if (state !== 'offline') return status?.detail ?? null;
  if (data.registered) return 'Nothing listens for it.';
  return (status?.state === 'ending' ? status.detail : data.ended?.why) ?? null;
}
