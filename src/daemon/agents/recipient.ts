import { isChanging } from '../../protocol/change.js';
import { NexusError } from '../../protocol/errors.js';
import type { HostParams } from '../../protocol/host-api.js';
import type { Party } from '../../protocol/stored.js';
import { isSamePlace } from '../../system/paths.js';
import type { Recipient } from '../mail/mailbox.js';
import type { Presence } from '../mail/policy.js';
import type { Member } from './member.js';

/** A local agent as the courier sees it. */
export class LocalRecipient implements Recipient {
  constructor(
    private readonly home: string,
    private readonly member: Member,
    readonly wake: () => Promise<void>,
  ) {}

  get party(): Party {
    return this.member;
  }

  get acceptFrom(): string[] | null {
    return this.member.data.acceptFrom;
  }

  get standing(): Recipient['standing'] {
    const { link, facts, data } = this.member;
    // A harness loads its hooks and tools from where the home was, so it could not confirm mail.
    const hasMoved = link.host !== undefined && data.home !== null && !isSamePlace(data.home, this.home);
    const isAwaited = isChanging(data) || (this.member.awaited > 0 && link.presence.state !== 'busy');
    const presence: Presence = hasMoved ? { state: 'moved' } : isAwaited ? { state: 'starting' } : link.presence;
    return {
      // A registered program comes back by itself or not at all.
      presence: presence.state === 'offline' && data.registered ? { ...presence, revivable: false } : presence,
      paused: data.paused,
      limited: facts.limit !== null,
      // Work that was cut has to get in before the rest.
      spent: this.member.reached !== undefined || data.budgetCut !== null,
      stopped: data.stopped,
      turn: link.status?.turn ?? 0,
    };
  }

  get ending(): string | undefined {
    return this.member.data.ended?.why;
  }

  get missingVariables(): string[] {
    return this.member.data.missingVariables;
  }

  expectMail(): void {
    if (this.member.data.stopped) this.member.save({ stopped: false });
  }

  async deliver(params: HostParams<'deliver'>): Promise<boolean> {
    const { line } = this.member.link;
    const taken = (await line?.deliver(params)) ?? false;
    // The word of a line that has gone counts for nothing: the same batch may be out on the next.
    if (!taken && this.member.link.line !== line) throw new NexusError('disconnected', 'Its link has closed.');
    return taken;
  }

  async cut(params: HostParams<'cut'>): Promise<unknown> {
    return this.member.link.host?.call('cut', params);
  }

  async forget(params: HostParams<'forget'>): Promise<unknown> {
    return this.member.link.host?.call('forget', params);
  }
}
