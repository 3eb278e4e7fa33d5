import type { Socket } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'winston';
import { isDisconnect, messageOf } from '../../protocol/errors.js';
import type { Events } from '../events.js';
import type { Receipts } from '../mail/receipts.js';
import { HostLink } from './host-link.js';
import type { Member } from './member.js';

/** Links a member to its host, and keeps the member, its descriptor and its mail in step with the host's reports. */
export function linkHost(
  member: Member,
  socket: Socket,
  { receipts, events, log }: { receipts: Receipts; events: Events; log: Logger },
): HostLink {
  const reported = (): void => {
    keepFacts(member, log);
    events.emit('stir', member);
  };
  const link: HostLink = (member.host = new HostLink(socket, {
    onWelcome(handovers, shellEnv) {
      member.shellEnv = shellEnv;
      receipts.reconcile(member, handovers);
      if (member.watchers > 0) link.call('watch', { on: true }).catch(() => {});
      reported();
    },
    onReport(handovers) {
      receipts.apply(member, handovers);
      reported();
    },
    onRow: (row) => events.emit('row', member, row),
  }));
  const estrange = (): void => {
    if (member.host !== link) return;
    member.unreachable = true;
    member.host = undefined;
    events.emit('stir', member);
  };
  link.greet().then(
    (understood) => understood || estrange(),
    (error: unknown) => isDisconnect(error) || estrange(),
  );
  return link;
}

/** The token count changes at every turn, so it is stored only with the other facts, or when the host ends. */
function keepFacts({ facts, file, label }: Member, log: Logger): void {
  if (isDeepStrictEqual({ ...facts, tokens: 0 }, { ...file.data.facts, tokens: 0 })) return;
  try {
    file.save({ facts });
  } catch (error) {
    log.warn(`The descriptor of ${label} is behind its host's notes: ${messageOf(error)}`);
  }
}
