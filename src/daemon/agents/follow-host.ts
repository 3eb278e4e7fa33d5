// Keeps a member, its descriptor and its mail in step with what its host reports.
import type { Socket } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import { isDisconnect, NexusError } from '../../protocol/errors.js';
import {
  ONLY_IF_TOLD,
  type HostMethod,
  type HostParams,
  type HostStatus,
  type Report,
} from '../../protocol/host-api.js';
import { within } from '../../system/deferred.js';
import type { Events } from '../events.js';
import type { Faults } from '../faults.js';
import type { Mailbox } from '../mail/mailbox.js';
import type { Receipts } from '../mail/receipts.js';
import type { Outcomes } from '../outcomes.js';
import { ownerOf, type Members } from './conversations.js';
import { HOST_ANSWER_MS, HostLink } from './host-link.js';
import type { Member } from './member.js';

const UNSPENT = { tokens: 0, costUsd: 0, spending: null };

interface Parts {
  receipts: Receipts;
  events: Events;
  faults: Faults;
  outcomes: Outcomes;
  roster: Members;
}

export function followHost(member: Member, mailbox: Mailbox, socket: Socket, parts: Parts): HostLink {
  const { receipts, events, faults, outcomes } = parts;
  const { link } = member;
  const markUnreachable = (): void => void (link.host === host && link.connect('unreachable'));
  // With a report missed, the daemon no longer knows what has become of the mail.
  const onFault = (error: unknown): void => {
    if (isDisconnect(error)) return;
    faults.report(`A report from the Nexus process of ${member.label} could not be followed`, error, member.label);
    markUnreachable();
  };
  const reported = ({ status }: Report, before?: HostStatus): void => {
    if (status.fault && before && status.fault !== before.fault)
      faults.report(member.label, status.fault, member.label);
    if (before && status.typed !== before.typed) events.emit('typed', member.id);
    outcomes.ended(member, status.lastTurn, { asked: link.isBeingEnded });
    if (status.viewed && member.lastTurn && status.viewed.at > member.lastTurn.at) outcomes.markSeen(member);
    warnOfSharing(member, parts);
    keepFacts(member, faults);
    member.changed();
  };
  const host: HostLink = new HostLink(socket, {
    onWelcome(welcome, shellEnv) {
      member.shellEnv = shellEnv;
      receipts.reconcile(mailbox, welcome.handovers);
      if (member.watchers > 0) host.call('watch', { on: true }).catch(onFault);
      if (welcome.status.fault) faults.report(member.label, welcome.status.fault, member.label);
      reported(welcome);
    },
    onReport(update, before) {
      receipts.apply(mailbox, update.handovers);
      reported(update, before);
    },
    onRow: (row) => events.emit('row', member.id, row),
    onSilence: member.changed,
    onFault,
  });
  link.connect(host);
  host.greet().then((understood) => understood || markUnreachable(), onFault);
  return host;
}

/**
 * For a request that someone is waiting for. It does nothing if the agent has no host.
 * `onDone` runs once the host has acted, even if that is after the asker has been told of its silence.
 */
export async function askHost<M extends HostMethod>(
  member: Member,
  method: M,
  params: HostParams<M>,
  onDone?: () => Promise<void>,
): Promise<void> {
  const asking = member.link.host
    ?.call(method, params)
    .then(onDone)
    .then(() => true);
  const answered = await within(HOST_ANSWER_MS, asking ?? Promise.resolve(true)).catch((error: unknown) => {
    // Passed on as it is, this would tell the client that the daemon had gone.
    throw isDisconnect(error) ? new NexusError('not_possible', `${member.label} ended before it could answer.`) : error;
  });
  if (!answered)
    throw new NexusError('not_possible', `${explainSilence(member)} Should it wake first, it will still do this.`);
}

export function explainSilence({ label, data }: Member): string {
  return `The Nexus process of ${label} (process ${data.runtime?.host.pid}) does not answer. Replace it with "nexus restart ${label}".`;
}

/** A person can open any conversation in a TUI. At a launch, that is refused instead. */
function warnOfSharing({ data, facts, label }: Member, { roster, faults }: Parts): void {
  const owner = !data.launch && facts.resumeId !== data.facts.resumeId && ownerOf(roster, data, facts.resumeId);
  if (!owner) return;
  const advice = 'Both now write to one history. Start a new conversation in one of them.';
  faults.report(`${label} has opened the conversation of ${owner.label}`, advice, label);
}

/**
 * A launch is finished once its harness is ready or in a turn. Until then nothing is kept, so that it can begin afresh.
 * Its spend changes at every turn, and is stored only with the other facts, or when the host ends.
 */
function keepFacts(member: Member, faults: Faults): void {
  const { data, label, link } = member;
  // A record may begin with earlier turns, so the turn's number counts only from a host that says no more.
  const hasHadTurn = (link.status?.inTurn ?? link.status?.turn) || link.status?.lastTurn;
  if (data.launch && link.status?.state !== 'idle' && !hasHadTurn) return;
  const facts = { ...data.facts, ...ONLY_IF_TOLD, ...member.facts };
  const asleep = link.status?.asleep === true && !data.stopped;
  const isSame = isDeepStrictEqual({ ...facts, ...UNSPENT }, { ...ONLY_IF_TOLD, ...data.facts, ...UNSPENT });
  if (!data.launch && isSame && asleep === data.asleep) return;
  try {
    member.save({ facts, asleep, launch: null });
  } catch (error) {
    faults.report(`The descriptor of ${label} is behind the notes of its Nexus process`, error, label);
  }
}
