import { backendFor } from '../backends/registry.js';
import type { Agent } from '../protocol/agent.js';
import { isChanging, isHandoff, type StoredChange } from '../protocol/change.js';
import type { Attachable } from '../protocol/daemon-api.js';
import type { Message } from '../protocol/message.js';
import { moment, withoutVariables } from '../text/words.js';
import type { Daemon } from './daemon.js';
import type { Budgets } from './unattended/budgets.js';
import type { Descriptor, StoredMessage } from '../protocol/stored.js';
import { isScheduled } from '../store/replay.js';
import { isAlive } from '../system/processes.js';
import { vendorOf } from './agents/conversations.js';
import { explainSilence } from './agents/follow-host.js';
import type { Member } from './agents/member.js';
import type { Mailbox } from './mail/mailbox.js';

type Parts = Pick<Daemon, 'home' | 'roster' | 'journal' | 'courier' | 'tallies' | 'budgets' | 'machines'>;

/** Turns the daemon's state into the shapes that commands and scripts rely on. */
export class Views {
  constructor(private readonly parts: Parts) {}

  agents(): Agent[] {
    return [...this.parts.roster.all().map((member) => this.agent(member)), ...this.parts.machines.agents()];
  }

  agentById(id: string): Agent | undefined {
    const member = this.parts.roster.get(id);
    return member ? this.agent(member) : this.parts.machines.agentById(id);
  }

  agent(member: Member): Agent {
    const { journal, courier, tallies } = this.parts;
    const { data, state, facts, link } = member;
    const { sessionId, name, harness, mode, backend, cwd, project, role, paused, worktree } = data;
    const dueTimes = Array.from(journal.scheduledFor(sessionId), ({ letter }) => letter.acceptedAt);
    const live = member.isDown ? undefined : link.status;
    return {
      sessionId,
      name,
      machine: null,
      reachable: true,
      lastContact: null,
      harness: vendorOf(data),
      profile: data.extends && harness,
      model: facts.model ?? null,
      mode,
      backend,
      cwd,
      project,
      role,
      state,
      detail: detailOf(member, courier.find(sessionId), this.parts.budgets),
      since: link.status?.since ?? data.ended?.at ?? data.createdAt,
      paused,
      queued: journal.openFor(sessionId).filter((message) => message.state === 'queued').length,
      scheduled: dueTimes.length,
      nextDueAt: dueTimes.sort()[0] ?? null,
      deadLetters: journal.deadFor(sessionId).size,
      lastTurn: member.lastTurn,
      pid: live?.pid ?? null,
      resumeId: facts.resumeId,
      tmux:
        ((state === 'asleep' || (!member.isDown && data.runtime)) && backendFor(backend).address?.(data.place)) || null,
      requests: live?.requests ?? live?.approvals.map((each) => ({ ...each, kind: 'permission' as const })) ?? [],
      approvals: live?.approvals ?? [],
      resetsAt: facts.limit?.resetsAt ?? null,
      retriesAt: (state !== 'busy' && data.limitWait?.at) || null,
      budgets: data.registered ? [] : this.parts.budgets.of(member),
      awakeBecause: (state === 'idle' && member.awakeFor) || null,
      tokens: facts.tokens,
      worktree: worktree && {
        path: worktree.path,
        branch: worktree.branch,
        port: worktree.port,
        ...tallies.of(member),
      },
      launchedBy: data.launchedBy && courier.labelOf(data.launchedBy),
      forkedFrom: data.forkedFrom ? courier.labelOf(data.forkedFrom) : null,
      leftRunning: data.survivors.filter(isAlive).map(({ pid }) => pid),
      missingVariables: data.missingVariables,
    };
  }

  /** Undefined unless it is headed, and has a host. */
  attachable({ id, label, data: { backend, place, runtime } }: Member): Attachable | undefined {
    if (!backend || !runtime) return undefined;
    return { home: this.parts.home, backend, sessionId: id, label, place, runtimeId: runtime.id };
  }

  message(stored: StoredMessage): Message {
    const { id, state, error, continuedBy, contextLost, missingVariables = [], turn, deliveredAt, letter } = stored;
    const { courier } = this.parts;
    const held = isScheduled(stored) ? 'scheduled' : (courier.find(letter.to.id)?.held ?? null);
    return {
      id,
      from: courier.labelOf(letter.from),
      to: courier.labelOf(letter.to),
      body: letter.body,
      timing: letter.timing,
      state,
      heldBecause: state === 'queued' ? held : null,
      outcome: state === 'failed' ? state : (stored.outcome ?? (continuedBy ? 'interrupted' : null)),
      cutBy: continuedBy ?? null,
      error: error ?? null,
      contextLost: contextLost ?? false,
      missingVariables,
      turn: turn ?? null,
      acceptedAt: letter.writtenAt ?? letter.acceptedAt,
      dueAt: letter.writtenAt ? letter.acceptedAt : null,
      deliveredAt: deliveredAt ?? null,
    };
  }
}

function limitDetail(resetsAt: string | null | undefined, wait: Descriptor['limitWait']): string {
  if (wait?.heir) return `provider limit, ${wait.at ? 'being' : 'and could not be'} handed to ${wait.heir.harness}`;
  const plan = wait?.at ? `, goes on at ${moment(wait.at)}` : wait ? `, still there after ${wait.tries} tries` : '';
  return `provider limit${resetsAt && !wait?.at ? `, resets at ${resetsAt}` : ''}${plan}`;
}

function changeDetail(change: StoredChange): string {
  if (change.failure) return 'going back to its old settings';
  return isHandoff(change) ? `being handed to ${String(change.to.harness)}` : 'taking new settings';
}

function detailOf(member: Member, mailbox: Mailbox | undefined, budgets: Budgets): string | null {
  const { state, link, facts, data, label } = member;
  const { status } = link;
  const trouble = link.trouble ?? mailbox?.trouble?.why;
  if (link.unreachable)
    return `It runs under a process that this Nexus cannot reach. Take it over with "nexus restart ${label}".`;
  if (link.line?.silent) return explainSilence(member);
  if (data.change && isChanging(data)) return changeDetail(data.change);
  if (trouble) return `Its mail waits. ${trouble}`;
  if (member.reached && state !== 'busy' && state !== 'waiting') return budgets.explain(member.reached, member);
  if (state === 'limited') return limitDetail(facts.limit?.resetsAt, data.limitWait);
  if (state === 'waiting' && status?.blockedBy === 'login' && data.missingVariables.length > 0)
    return `Its login was refused. ${withoutVariables(label, data.missingVariables)} ${status.detail}`;
  if (state === 'waiting' && status?.blockedBy === 'login')
    return `Its login was refused. Log in again, then run "nexus resume ${label}". ${status.detail}`;
  if (state === 'waiting' && status?.blockedBy === 'silence')
    return `${status.detail} Try again with "nexus resume ${label}", or "nexus restart ${label}".`;
  // A harness's plugin does not know the agent's name.
  if (state === 'waiting' && status?.detail && !status.requests?.length)
    return status.detail.replace(/\bAttach (?=to answer|and sign in)/, () => `Run "nexus attach ${label}" `);
  if (state === 'asleep') return null;
  if (state !== 'offline') return status?.detail ?? link.progress ?? null;
  if (data.registered) return 'Nothing listens for it.';
  if (status?.state === 'ending') return status.detail;
  const unfinished = data.launch && `Its launch was cut short. Finish it with "nexus resume ${label}".`;
  return data.ended?.why ?? unfinished;
}
