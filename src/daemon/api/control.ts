// What is done to an agent.
import type { Agent } from '../../protocol/agent.js';
import type { Attachable, ItemOf } from '../../protocol/daemon-api.js';
import { NexusError } from '../../protocol/errors.js';
import type { Principal } from '../../protocol/principal.js';
import { checkLastTurn } from '../../protocol/turn.js';
import { noTerminalOf } from '../../text/terminals.js';
import { adjust } from '../unattended/adjust.js';
import { someOf } from '../../text/words.js';
import { appendNotice, recordPath } from '../../store/record.js';
import { withoutConversation } from '../agents/conversations.js';
import { askHost } from '../agents/follow-host.js';
import type { Start } from '../agents/lifecycle.js';
import type { Member } from '../agents/member.js';
import { removeAgent } from '../agents/removal.js';
import type { Daemon } from '../daemon.js';
import { missingFrom } from '../environment/variables.js';
import { stoppedAtStart } from '../launch/launch.js';
import { requeueFirst } from '../mail/requeue.js';
import { isPresent, shellOf, type Call, type Handlers } from './call.js';

const TURN_ENDS_MS = 10_000;

type Method = 'locate' | 'revive' | 'resume' | 'retry' | 'pause' | 'interrupt' | 'stop' | 'restart' | 'remove';

export const controlHandlers: Handlers<Method> = {
  locate: ({ agent }, call) => locate(call.daemon.roster.find(agent), call),

  async revive({ agent }, { daemon, connection, by, emit }) {
    const member = daemon.roster.find(agent);
    await recordRevival(daemon, by, member);
    return bringUp(daemon, member, { emit, shell: shellOf({ by, connection }) });
  },

  async resume({ agent, ...options }, call) {
    const member = call.daemon.roster.find(agent);
    member.isBeingResumed = true;
    try {
      adjust(call.daemon, call.by, member, options);
      return await resume(member, call);
    } finally {
      member.isBeingResumed = false;
    }
  },

  async retry({ agent, lastTurn }, call) {
    const { daemon, by } = call;
    const member = daemon.roster.find(agent);
    checkLastTurn(member.label, member, lastTurn);
    member.caller = shellOf(call);
    const retried = requeueFirst(daemon, member.id).map(({ id }) => id);
    if (retried.length > 0 && isPresent(call)) daemon.outcomes.markSeen(member);
    member.changed();
    if (retried.length > 0) await daemon.actions.record(by, 'requeue', member, someOf(retried));
    return { ...(await resume(member, call)), retried };
  },

  async pause({ agent }, { daemon, by }) {
    const member = daemon.roster.find(agent);
    member.save({ paused: true });
    await daemon.actions.record(by, 'pause', member);
    return daemon.views.agent(member);
  },

  async interrupt({ agent, lastTurn }, { daemon, by }) {
    const member = daemon.roster.find(agent);
    checkLastTurn(member.label, member, lastTurn);
    const { link } = member;
    const turn = link.host?.status?.turn;
    const running = (): boolean =>
      link.status?.turn === turn && !link.status?.blockedBy && (member.state === 'busy' || member.state === 'waiting');
    if (turn !== undefined && running()) {
      await daemon.actions.record(by, 'interrupt', member);
      await askHost(member, 'cut', { turn });
      await daemon.events.untilWithin(TURN_ENDS_MS, member, () => !running());
    }
    return daemon.views.agent(member);
  },

  async stop({ agent }, { daemon, by }) {
    const member = daemon.roster.find(agent);
    // A registered program that does not listen is as stopped as it can be.
    if (member.data.registered && !member.link.line) return daemon.views.agent(member);
    checkLaunched(member);
    if (!member.link.atRest || !member.data.stopped) await daemon.actions.record(by, 'stop', member);
    await daemon.lifecycle.stop(member, stoppedAtStart(member));
    return daemon.views.agent(member);
  },

  async restart({ agent, fresh }, { daemon, connection, by, emit }) {
    const member = daemon.roster.find(agent);
    checkLaunched(member);
    if (member.data.launch?.worktree) {
      throw new NexusError(
        'not_possible',
        `${member.label} has not got past its setup. "nexus stop ${member.label}" ends that, and "nexus resume ${member.label}" runs it again.`,
      );
    }
    await daemon.actions.record(by, 'restart', member);
    const { shellNames: before } = member.data;
    member.isStartingFresh = fresh === true;
    const restarted = await bringUp(daemon, member, {
      emit,
      afresh: true,
      between: fresh ? () => forgetConversation(daemon, member) : undefined,
      shell: shellOf({ by, connection }),
    }).finally(async () => {
      if (!fresh) return;
      member.isStartingFresh = false;
      await daemon.lifecycle.releasePlace(member);
    });
    // It may have another login now.
    if (member.facts.limit) await daemon.limitWaits.lift(member);
    // What a shell that was taken afresh lacks is said this once, since that may be meant.
    return { ...restarted, missingVariables: missingFrom({ ...member.shellEnv, ...member.data.env }, before) };
  },

  async remove({ agent, force }, { daemon, connection, by, emit }) {
    const member = daemon.roster.find(agent);
    const removal = { by, force, env: connection.env, shell: shellOf({ by, connection }) };
    const removed = await removeAgent(daemon, member, { ...removal, onProgress: (notice) => emit({ notice }) });
    daemon.log.info(`Removed ${member.label} (${member.id})`);
    await daemon.actions.record(by, 'rm', member);
    return { ...daemon.views.agent(member), ...removed };
  },
};

/** Revives a headed agent for someone who is about to look at it. */
export async function locate(member: Member, call: Call<'locate'> | Call<'view'>): Promise<Attachable> {
  const { daemon, by } = call;
  const { label } = member;
  if (member.data.mode === 'headless') throw noTerminalOf(label);
  await recordRevival(daemon, by, member);
  await daemon.lifecycle.start(member, { shell: shellOf(call) });
  const found = daemon.views.attachable(member);
  if (!found) throw new NexusError('launch_failed', member.data.ended?.why ?? `${label} ended as it started.`);
  if (isPresent(call)) daemon.outcomes.markSeen(member);
  return found;
}

async function resume(member: Member, call: Call<'resume'> | Call<'retry'>): Promise<Agent> {
  const { daemon, by, emit } = call;
  await daemon.actions.record(by, 'resume', member);
  if (by.kind === 'person') daemon.intake.releaseLoop(daemon.roster.mailboxOf(member));
  // Mail that was held revives it at once.
  member.caller = shellOf(call);
  member.save({ paused: false, stopped: false });
  await daemon.limitWaits.lift(member);
  if (member.reached) throw new NexusError('over_limit', daemon.budgets.explain(member.reached, member));
  return bringUp(daemon, member, { emit, shell: shellOf(call) });
}

/** The harness keeps the old one, and the record says which it was. */
function forgetConversation({ home, tasks }: Daemon, member: Member): void {
  const { facts } = member.data;
  const text = `A new conversation starts.${facts.hadTurn && facts.resumeId ? ` The last was ${facts.resumeId}.` : ''}`;
  appendNotice(recordPath(home, member.id), { text, fresh: true });
  // An agent that has lost its context is given its task again.
  const contextLost = Boolean(tasks.launchedFor(member.id) ?? tasks.postings.get(member.id));
  member.save({ facts: { ...withoutConversation(facts), limit: facts.limit, contextLost } });
}

async function recordRevival({ actions }: Daemon, by: Principal, member: Member): Promise<void> {
  if (member.link.atRest) await actions.record(by, 'resume', member);
}

async function bringUp(
  { lifecycle, events, views }: Daemon,
  member: Member,
  { emit, ...how }: Start & { emit?: (item: ItemOf<'resume'>) => void },
): Promise<Agent> {
  if (member.data.registered) return views.agent(member);
  const stopRelay = events.relayProgress(member.id, (notice) => emit?.({ notice }));
  try {
    await lifecycle.start(member, how);
    await lifecycle.untilStarted(member);
  } finally {
    stopRelay();
  }
  return views.agent(member);
}

function checkLaunched({ label, data }: Member): void {
  if (!data.registered) return;
  throw new NexusError(
    'not_possible',
    `${label} joined with "nexus register", so Nexus does not run it. Stop its program yourself.`,
  );
}
