import { isDisconnect, isUnknownMethod } from '../../protocol/errors.js';
import { parseDuration } from '../../system/duration.js';
import type { Member } from '../agents/member.js';
import type { Roster } from '../agents/roster.js';
import type { Alarms } from '../alarms.js';
import type { Events } from '../events.js';
import type { Faults } from '../faults.js';
import type { Courier } from '../mail/courier.js';
import { choicesFor, type Sources } from './choices.js';

/** Nothing tells of a viewer who has left or a draft that has gone, so one that stays awake is asked again. */
const ASK_AGAIN_MS = { least: 1000, most: 5 * 60_000 };

interface Parts extends Sources {
  roster: Roster;
  courier: Courier;
  alarms: Alarms;
  events: Events;
  faults: Faults;
}

/** Asks the host of an agent that has been idle for its `sleep_after` to end. The host has the last word. */
export class Sleep {
  readonly #notBefore = new WeakMap<Member, number>();

  constructor(private readonly parts: Parts) {
    const { events, roster, alarms } = parts;
    events.on('agent', (id) => this.#review(roster.get(id)));
    events.on('removed', (id) => alarms.clear(`sleep ${id}`));
  }

  #review(member: Member | undefined): void {
    if (!member) return;
    const { alarms } = this.parts;
    const { status, host, presence } = member.link;
    const isIdle = host && presence.state === 'idle' && !this.#expectsMail(member);
    // For a task's agent this looks at the team file, which a turn's many changes need not do.
    const after = isIdle ? parseDuration(choicesFor(this.parts, member.data).sleepAfter ?? '') : undefined;
    if (after === undefined || !status) {
      member.awakeFor = undefined;
      this.#notBefore.delete(member);
      return alarms.clear(`sleep ${member.id}`);
    }
    // A turn may begin and end between two reports.
    const lastSign = Math.max(
      ...[status.since, status.viewed?.at, status.lastTurn?.at].map((at) => Date.parse(at ?? status.since)),
    );
    const at = Math.max(lastSign + after, this.#notBefore.get(member) ?? 0);
    alarms.set(`sleep ${member.id}`, at, () => void this.#ask(member, after));
  }

  /** Mail that is held for a person would wait just as well for a sleeper. */
  #expectsMail({ id, answering }: Member): boolean {
    return answering > 0 || ['busy', 'starting'].includes(this.parts.courier.find(id)?.held ?? '');
  }

  async #ask(member: Member, after: number): Promise<void> {
    this.#notBefore.set(member, Date.now() + Math.min(Math.max(after, ASK_AGAIN_MS.least), ASK_AGAIN_MS.most));
    try {
      const reason = member.farViewers.size > 0 ? 'a viewer' : await member.link.host?.call('sleep', {});
      member.awakeFor = typeof reason === 'string' ? reason : undefined;
    } catch (error) {
      if (isUnknownMethod(error)) member.awakeFor = 'a Nexus process of an earlier release, until it is restarted';
      else if (!isDisconnect(error))
        this.parts.faults.report(`${member.label} was not put to sleep`, error, member.label);
    }
    member.changed();
  }
}
