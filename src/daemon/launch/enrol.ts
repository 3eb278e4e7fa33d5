// The one way onto the roster, for launched agents and registered programs alike.
import { randomUUID } from 'node:crypto';
import { NexusError } from '../../protocol/errors.js';
import { HARNESS_ID } from '../../protocol/manifest.js';
import { checkedName } from '../../protocol/names.js';
import type { Principal } from '../../protocol/principal.js';
import type { Descriptor } from '../../protocol/stored.js';
import { DescriptorFile } from '../../store/descriptors.js';
import type { Member } from '../agents/member.js';
import { checkMayGiveName } from '../agents/naming.js';
import { vendorOf } from '../agents/conversations.js';
import type { Daemon } from '../daemon.js';
import { blankDescriptor, descentFrom, type Launcher } from './plan.js';

/** Checks and saves in one step, so that two launches cannot both have a name, a conversation or the last place. */
export function enrol(daemon: Daemon, by: Principal, descriptor: Descriptor): Member {
  checkRoom(daemon, by, descriptor);
  daemon.caps.count(descriptor);
  return daemon.roster.enrol(new DescriptorFile(daemon.home, descriptor));
}

export function checkRoom({ roster, caps, worktrees }: Daemon, by: Principal, descriptor: Descriptor): void {
  const { sessionId, name, facts, worktree } = descriptor;
  if (roster.get(sessionId)) throw new NexusError('name_taken', `The session id ${sessionId} is taken. Try again.`);
  if (name !== null) checkMayGiveName(roster, by, roster.freeName(name));
  if (worktree && roster.descriptors().some((other) => other.worktree?.path === worktree.path))
    throw new NexusError('name_taken', `Another launch has just taken ${worktree.path}. Try again.`);
  worktrees.holdings.checkNotGoing(descriptor.cwd);
  const owner =
    facts.resumeId &&
    roster
      .all()
      .find((member) => vendorOf(member.data) === vendorOf(descriptor) && member.facts.resumeId === facts.resumeId);
  if (owner) {
    throw new NexusError(
      'not_possible',
      `That conversation is ${owner.label}'s. Open it with "nexus attach ${owner.label}", or remove that agent first.`,
    );
  }
  caps.check(by, descriptor);
}

/** A program that registers again keeps its identity and its mail, and gets a new token. */
export async function registerProgram(
  daemon: Daemon,
  { by, env }: Launcher,
  { name: given, harness = 'other' }: { name: string; harness?: string },
): Promise<{ member: Member; token: string }> {
  const { roster, actions } = daemon;
  if (!HARNESS_ID.test(harness))
    throw new NexusError('bad_usage', `${JSON.stringify(harness)} is not a valid harness id.`);
  const name = checkedName(given);
  const token = randomUUID();
  let member = roster.named(name);
  if (member?.data.registered) {
    if (by.kind !== 'person' && by.id !== member.id && by.id !== member.data.launchedBy?.id) {
      throw new NexusError(
        'forbidden',
        `${by.label} may not take the identity of ${name}. Choose another name; or, in a shell of your own, unset NEXUS_TOKEN.`,
      );
    }
    member.save({ token, harness });
    member.link.line?.close(new NexusError('bad_token', `${name} has registered again, with a new token.`));
  } else {
    const own = { cwd: env.PWD ?? '', registered: true, token };
    member = enrol(daemon, by, { ...blankDescriptor(name, harness), ...descentFrom(by, roster), ...own });
    member.changed();
  }
  if (by.id !== member.id) await actions.record(by, 'register', member);
  return { member, token };
}
