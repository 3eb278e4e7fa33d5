// Whether anything would stand still without a daemon.
import { isChanging } from '../../protocol/change.js';
import type { HeldReason } from '../../protocol/message.js';
import type { Member } from '../agents/member.js';
import type { Daemon } from '../daemon.js';
import { atLimit } from '../unattended/choices.js';

/** Only a command lifts these, and that starts a daemon. */
const FOR_A_PERSON: (HeldReason | null | undefined)[] = ['paused', 'stopped', 'loop'];

export function hasOpenWork(daemon: Daemon): boolean {
  const { alarms, roster, machines } = daemon;
  // Far mail and alerts come only while a daemon holds the link.
  if (machines.dialled().length > 0) return true;
  return alarms.isAnySet || hasOpenTasks(daemon) || roster.all().some((member) => needsDaemon(daemon, member));
}

export function hasOpenTasks({ tasks: { board, dispatcher } }: Daemon): boolean {
  return board.underWay.size + board.ready.size > 0 || dispatcher.isBusy;
}

export function needsDaemon(daemon: Daemon, member: Member): boolean {
  const { id, state, link, data } = member;
  if (['starting', 'busy', 'waiting'].includes(state) || link.status?.jobs || isChanging(data)) return true;
  if (daemon.journal.openFor(id).length > 0 && !FOR_A_PERSON.includes(daemon.courier.find(id)?.held)) return true;
  if (!data.runtime) return false;
  // A turn that is typed into its TUI starts no daemon, and only a daemon keeps it to these.
  return atLimit(daemon, data).goesOn || daemon.budgets.of(member).length > 0;
}
