// What a person does to an agent.
import type { Agent, Approval } from '../../protocol/agent.js';
import { NexusError } from '../../protocol/errors.js';
import { within } from '../../system/deferred.js';
import { withoutMarkers } from '../agents/environment.js';
import type { Member } from '../agents/member.js';
import { releaseWorktree, removeAgent } from '../agents/removal.js';
import type { Daemon } from '../daemon.js';
import type { Handlers } from './call.js';
import { runningPlace } from './launch.js';

const TURN_ENDS_MS = 10_000;

type Method = 'locate' | 'revive' | 'resume' | 'pause' | 'interrupt' | 'stop' | 'restart' | 'remove' | 'answer';

export const controlHandlers: Handlers<Method> = {
  async locate({ agent }, { daemon }) {
    const member = daemon.roster.find(agent);
    const { label } = member;
    if (member.data.mode === 'headless') {
      throw new NexusError(
        'not_possible',
        `${label} is headless, so it has no terminal. Watch it with "nexus log ${label} --follow".`,
      );
    }
    await daemon.lifecycle.revive(member);
    const found = runningPlace(daemon.home, member);
    if (!found) throw new NexusError('launch_failed', member.data.ended?.why ?? `${label} ended as it started.`);
    return found;
  },

  revive: ({ agent }, { daemon }) => bringUp(daemon, daemon.roster.find(agent)),

  async resume({ agent }, { daemon, caller }) {
    const member = daemon.roster.find(agent);
    member.file.save({ paused: false, stopped: false, facts: { ...member.facts, limit: null } });
    if (!caller()) daemon.post.releaseLoop(member);
    if (member.facts.limit) await member.host?.call('clearLimit', {});
    daemon.events.emit('stir', member);
    return bringUp(daemon, member);
  },

  pause({ agent }, { daemon }) {
    const member = daemon.roster.find(agent);
    member.file.save({ paused: true });
    daemon.events.emit('stir', member);
    return daemon.views.agent(member);
  },

  async interrupt({ agent }, { daemon, connection }) {
    const member = daemon.roster.find(agent);
    const { host, status } = member;
    const running = (): boolean =>
      member.status?.turn === status?.turn && (member.state === 'busy' || member.state === 'waiting');
    if (host && status && running()) {
      await host.call('cut', { turn: status.turn });
      await within(
        TURN_ENDS_MS,
        daemon.events.until(member, () => !running(), connection.signal),
      );
    }
    return daemon.views.agent(member);
  },

  async stop({ agent }, { daemon }) {
    const member = daemon.roster.find(agent);
    // A registered program that does not listen is as stopped as it can be.
    if (!member.data.registered || member.listener) await daemon.lifecycle.stop(launched(member));
    return daemon.views.agent(member);
  },

  restart: ({ agent }, { daemon }) => bringUp(daemon, launched(daemon.roster.find(agent)), { afresh: true }),

  async remove({ agent }, { daemon, connection }) {
    const member = daemon.roster.find(agent);
    const { worktree } = member.data;
    await removeAgent(daemon, member);
    daemon.log.info(`Removed ${member.label} (${member.id})`);
    const worktreeKept =
      worktree && (await daemon.gitSteps(() => releaseWorktree(worktree, withoutMarkers(connection.env))));
    return { ...daemon.views.agent(member), worktreeKept };
  },

  async answer({ agent, id, allow }, { daemon, caller }) {
    const member = daemon.roster.find(agent);
    if (allow && caller() === member)
      throw new NexusError('not_possible', 'An agent cannot approve its own request. Ask your user.');
    const approval = chooseApproval(daemon.views.agent(member), member.label, id);
    await member.host?.call('answer', { id: approval.id, allow });
    return daemon.views.agent(member);
  },
};

async function bringUp({ lifecycle, views }: Daemon, member: Member, how?: { afresh: boolean }): Promise<Agent> {
  if (!member.data.registered) {
    await lifecycle.revive(member, how);
    await lifecycle.untilStarted(member);
  }
  return views.agent(member);
}

function launched(member: Member): Member {
  if (!member.data.registered) return member;
  throw new NexusError(
    'not_possible',
    `${member.label} joined with "nexus register", so Nexus does not run it. Stop its program yourself.`,
  );
}

function chooseApproval({ approvals, state }: Agent, label: string, id: string | undefined): Approval {
  const [chosen, another] = approvals.filter((approval) => id === undefined || approval.id === id);
  if (chosen && !another) return chosen;
  const open = approvals.map((approval) => `\n  ${approval.id}  ${approval.title}`).join('');
  if (chosen) throw new NexusError('bad_usage', `${label} has several open requests. Name one:${open}`);
  if (open) throw new NexusError('not_possible', `${label} has no open request ${id}. These are open:${open}`);
  const dialog = state === 'waiting' ? ` It waits at a dialog of its own: see it with "nexus attach ${label}".` : '';
  throw new NexusError('not_possible', `${label} has no open request.${dialog}`);
}
