import { isDisconnect, isUnknownMethod } from '../protocol/errors.js';
import type { Action } from '../protocol/events.js';
import type { HostParams } from '../protocol/host-api.js';
import type { Principal } from '../protocol/principal.js';
import type { Party } from '../protocol/stored.js';
import { appendNotice, recordPath } from '../store/record.js';
import { within } from '../system/deferred.js';
import type { HostLink } from './agents/host-link.js';
import type { Daemon } from './daemon.js';

/** A frozen host must not hold up the very stop that would end it. */
const NOTICE_MS = 1000;

const DONE: Record<Action['action'], string> = {
  launch: 'Launched',
  register: 'Registered',
  approve: 'Approved',
  deny: 'Denied',
  answer: 'Answered',
  resume: 'Resumed',
  pause: 'Paused',
  interrupt: 'Interrupted',
  stop: 'Stopped',
  restart: 'Restarted',
  handoff: 'Handed off',
  rm: 'Removed',
  rename: 'Renamed',
  cancel: 'Mail cancelled',
  requeue: 'Mail requeued',
  purge: 'Dead letter purged',
};

type Notice = HostParams<'notice'>;

/** Records what anyone but a person does to an agent: in that agent's record, in the log and as an event. */
export class Actions {
  /** Notices that wait for their record to have a writer. */
  readonly #waiting = new Map<string, Notice[]>();
  /** Hosts of a release that takes no notices. Theirs are written once they have ended. */
  readonly #tooOld = new WeakSet<HostLink>();

  constructor(private readonly parts: Pick<Daemon, 'home' | 'log' | 'events' | 'faults' | 'roster'>) {
    parts.events.on('agent', (id) => void this.#write(id));
    parts.events.on('removed', (id) => this.#waiting.delete(id));
  }

  async record(by: Principal, action: Action['action'], to: Party, detail?: string): Promise<void> {
    if (by.kind === 'person') return;
    const { id, label } = this.parts.roster.get(to.id) ?? to;
    const text = `${DONE[action]} by ${by.label}${detail ? `: ${detail}` : '.'}`;
    this.parts.log.info(`${label}: ${text}`);
    this.parts.events.emit('action', { action, by: by.label, agent: label, text });
    if (!this.parts.roster.get(id)) return;
    await this.note({ id }, text, by.label);
  }

  /** Puts a line in an agent's record, whoever writes that now. */
  async note({ id }: { id: string }, text: string, by?: string): Promise<void> {
    this.#keep(id, [{ text, by }]);
    await within(NOTICE_MS, this.#write(id));
  }

  #keep(id: string, notices: Notice[]): void {
    this.#waiting.set(id, [...(this.#waiting.get(id) ?? []), ...notices]);
  }

  /** A record has one writer: its host, or the daemon while the descriptor names none. */
  async #write(id: string): Promise<void> {
    const notices = this.#waiting.get(id);
    const member = notices && this.parts.roster.get(id);
    if (!member) return;
    const { host } = member.link;
    if (member.data.runtime && (!host || this.#tooOld.has(host))) return;
    this.#waiting.delete(id);
    try {
      if (host) await Promise.all(notices.map((notice) => host.call('notice', notice)));
      else for (const notice of notices) appendNotice(recordPath(this.parts.home, id), notice);
    } catch (error) {
      if (host && isUnknownMethod(error)) this.#tooOld.add(host);
      if (isUnknownMethod(error) || isDisconnect(error)) this.#keep(id, notices);
      else this.parts.faults.report(`The record of ${member.label} was not written`, error, member.label);
    }
  }
}
