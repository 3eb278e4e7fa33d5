// One step of a change. Each can be done twice, and ends by storing the next, so a new daemon goes on from any point.
import { isHandoff, type StoredChange } from '../../protocol/change.js';
import { messageOf, NexusError, toNexusError } from '../../protocol/errors.js';
import { briefIdOf, isBriefId } from '../../protocol/ids.js';
import { LIMITS } from '../../protocol/limits.js';
import { NEXUS_ITSELF } from '../../protocol/principal.js';
import { descriptor, type Descriptor } from '../../protocol/stored.js';
import { appendNotice, recordPath, rowsBackward } from '../../store/record.js';
import { firstLine } from '../../text/words.js';
import { hasStartedAfresh, withoutConversation } from '../agents/conversations.js';
import type { Member } from '../agents/member.js';
import type { Daemon } from '../daemon.js';
import type { Shell } from '../environment/shell.js';
import { resumeFirst } from '../mail/requeue.js';
import { cutMail } from '../unattended/go-on.js';
import { holdingOf } from '../worktrees/holdings.js';
import { briefFrom } from './brief.js';

/** Around the brief in its prompt. */
const ENVELOPE_LENGTH = 200;

type Step = (daemon: Daemon, member: Member, change: StoredChange, shell?: Shell) => Promise<void>;

export const STEPS: Record<Exclude<StoredChange['step'], 'none'>, Step> = {
  end: (daemon, member, change) =>
    halted(daemon, member, () => {
      const { data } = member;
      // Some harnesses name their model only when it answers.
      const model = (change.to.argv ?? change.to.env) ? undefined : data.facts.model;
      const to = {
        ...change.to,
        facts: isHandoff(change) ? withoutConversation(data.facts) : { ...data.facts, model },
      };
      const from = Object.fromEntries(Object.keys(to).map((key) => [key, data[key as keyof Descriptor]]));
      // A worktree that it leaves outlives it, as at a removal.
      const left = change.to.worktree === null && holdingOf(data);
      if (left) daemon.worktrees.holdings.keep(left);
      const isStopped = data.stopped && change.was !== 'stopped';
      apply(member, { ...to, stopped: isStopped }, { ...change, from, step: 'try' });
    }),

  async try({ lifecycle }, member, change, shell) {
    try {
      if (member.data.stopped) throw new NexusError('launch_failed', 'It was stopped meanwhile.');
      await lifecycle.start(member, { shell });
      await lifecycle.untilStarted(member);
      const { hadTurn } = descriptor.shape.facts.parse(change.from.facts);
      if (hadTurn && hasStartedAfresh(member))
        throw new NexusError('launch_failed', `Its conversation is not to be found with them. ${carryOver(member)}`);
    } catch (error) {
      const { code, message } = toNexusError(error);
      if (code === 'disk') throw error;
      return member.save({ change: { ...change, step: 'undo', failure: message } });
    }
    member.save({ change: { ...change, step: 'settle' } });
  },

  async settle(daemon, member, change) {
    await daemon.actions.note(member, change.summary);
    if (isHandoff(change)) await sendBrief(daemon, member, change);
    else if (member.facts.limit) await daemon.limitWaits.lift(member);
    if (isHandoff(change)) daemon.tasks.followHandoff(member);
    await finish(daemon, member, change, isHandoff(change) ? { limitWait: null } : {});
  },

  undo: (daemon, member, change) =>
    halted(daemon, member, () => {
      const [old, { resumeId, bridgeState }] = [descriptor.shape.facts.parse(change.from.facts), member.data.facts];
      // What the bridge has done to the conversation stays done, so it has to know of that to put it back.
      const facts = !isHandoff(change) && resumeId === old.resumeId ? { ...old, bridgeState } : old;
      apply(member, { ...change.from, facts }, { ...change, step: 'restore' });
      const text = `A change was undone. ${firstLine(change.failure ?? '')}`;
      appendNotice(recordPath(daemon.home, member.id), { text });
    }),

  async restore(daemon, member, change, shell) {
    const { label, data } = member;
    let since = 'It has its old settings again.';
    try {
      if (change.was === 'running' && !data.stopped) {
        await daemon.lifecycle.start(member, { shell });
        await daemon.lifecycle.untilStarted(member);
      }
    } catch (error) {
      since = `It has its old settings again, but did not start with those either: ${messageOf(error)}`;
    }
    const what = isHandoff(change) ? `under ${String(change.to.harness)}` : 'with the new settings';
    const failure = `${label} did not start ${what}. ${change.failure}\n${since}`;
    await finish(daemon, member, { ...change, failure });
  },
};

function halted({ lifecycle }: Daemon, member: Member, act: () => void): Promise<void> {
  return lifecycle.stop(member, 'Its settings are being changed.', { isKept: false, last: act });
}

function apply(member: Member, keys: object, change: StoredChange): void {
  member.save({ ...descriptor.parse({ ...member.data, ...keys }), change });
}

/** What was stored to undo it goes, since it may hold variables that the agent no longer has. */
async function finish(daemon: Daemon, member: Member, change: StoredChange, more?: Partial<Descriptor>): Promise<void> {
  // Mail lifts a stop, also if it came meanwhile.
  const isWanted = daemon.journal
    .openFor(member.id)
    .some(({ letter }) => letter.acceptedAt > change.at && letter.from.id !== NEXUS_ITSELF.id);
  if (change.was === 'stopped' && !isWanted) await daemon.lifecycle.stop(member, 'It was stopped before its change.');
  await daemon.lifecycle.releasePlace(member);
  member.save({ ...more, change: { ...change, step: 'none', to: {}, from: {} } });
}

function carryOver({ label }: Member): string {
  return `To carry its work to another account, make that a profile, and use "nexus handoff ${label} PROFILE".`;
}

/** It goes before all other mail, together with the mail that a limit has cut. */
async function sendBrief(daemon: Daemon, member: Member, { mark, from }: StoredChange): Promise<void> {
  const { home, catalog, intake, roster } = daemon;
  const { id, label, data, lastTurn } = member;
  const { largestPrompt = Infinity } = catalog.find(data.harness).harness[data.mode] ?? {};
  const size = Math.min(LIMITS.briefLength, largestPrompt - ENVELOPE_LENGTH);
  const body = briefFrom(rowsBackward(recordPath(home, id)), { label, predecessor: String(from.harness), size });
  if (body === undefined) return;
  const draft = { id: briefIdOf(mark), from: NEXUS_ITSELF, to: roster.mailboxOf(member), body };
  const brief = await (intake.find(draft.id) ??
    intake.accept({ ...draft, timing: 'yield_turn', hop: 0, isVital: true }));
  const cut = cutMail(daemon, id, lastTurn?.turn).filter((message) => message !== brief);
  // One that an earlier harness never read says no more than this one.
  for (const stale of cut.filter((message) => isBriefId(message.id))) {
    daemon.journal.commit(stale, { state: 'cancelled', error: undefined });
    daemon.events.emit('message', stale);
  }
  resumeFirst(daemon, id, [brief, ...cut.filter((message) => !isBriefId(message.id))]);
}
