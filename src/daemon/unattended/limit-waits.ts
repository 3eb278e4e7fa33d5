import type { ProviderLimit } from '../../protocol/agent.js';
import { isChanging } from '../../protocol/change.js';
import { messageOf } from '../../protocol/errors.js';
import { newId } from '../../protocol/ids.js';
import { NEXUS_ITSELF } from '../../protocol/principal.js';
import type { EndedTurn } from '../../protocol/turn.js';
import { recordPath, rowsBackward } from '../../store/record.js';
import { parseDuration } from '../../system/duration.js';
import { moment } from '../../text/words.js';
import type { Actions } from '../actions.js';
import { askHost } from '../agents/follow-host.js';
import type { Member } from '../agents/member.js';
import type { Alarms } from '../alarms.js';
import type { Catalog } from '../catalog.js';
import type { Faults } from '../faults.js';
import { resumeFirst } from '../mail/requeue.js';
import { atLimit, checkStaysWrapped, type Sources } from './choices.js';
import { cutMail, goOn, type Post } from './go-on.js';
import { cutWorkIn, letterFor, MOST_TRIES, nextTry, type CutWork } from './limit-rules.js';

/** Between agents of one harness, which are likely to share an account. */
const SPACING_MS = 5000;
/** How long a harness that goes on by itself is given to do so. */
const OWN_TRY_MS = 2 * 60_000;
/** A disk gives no event when it has room again. */
const RETRY_MS = 10_000;

interface Parts extends Sources, Post {
  home: string;
  alarms: Alarms;
  faults: Faults;
  catalog: Catalog;
  actions: Actions;
  changes: { make(member: Member, request: { mark: string; harness: string; unsetEnv: string[] }): Promise<void> };
}

/** As `on_limit` says, keeps the work that a limit has cut: for when the limit should have lifted, or for another harness. */
export class LimitWaits {
  /** By harness, on the monotonic clock. */
  readonly #lastTry = new Map<string, { id: string; at: number }>();
  readonly #handing = new WeakSet<Member>();
  readonly #busyWith = new WeakSet<Member>();

  constructor(private readonly parts: Parts) {
    const { events, roster, alarms } = parts;
    events.on('agent', (id) => this.#review(roster.get(id)));
    events.on('removed', (id) => alarms.clear(`limit ${id}`));
  }

  /** Lets mail in again, with the work that has waited first. It also lifts the blocks that only a try can prove gone. */
  async lift(member: Member): Promise<void> {
    await this.#putCutWorkFirst(member);
    member.save({ facts: { ...member.data.facts, limit: null } });
    if (member.facts.limit ?? member.link.status?.blockedBy) await askHost(member, 'clearLimit', {});
  }

  async #putCutWorkFirst(member: Member): Promise<void> {
    const { data, lastTurn, facts } = member;
    if (!data.limitWait || !facts.limit) return;
    const isUntouched = lastTurn?.turn === data.limitWait.turn && member.state !== 'busy';
    await goOn(this.parts, member, data.limitWait.turn, isUntouched ? letterFor(this.#cutWork(member)) : undefined);
  }

  #review(member: Member | undefined): void {
    if (!member?.heardFrom || this.#busyWith.has(member) || !(member.facts.limit ?? member.data.limitWait)) return;
    if (isChanging(member.data) || this.#handing.has(member)) return this.parts.alarms.clear(`limit ${member.id}`);
    this.#busyWith.add(member);
    try {
      this.#keepUp(member);
      this.#setAlarm(member);
    } catch (error) {
      this.#failed(member, error);
    } finally {
      this.#busyWith.delete(member);
    }
  }

  #keepUp(member: Member): void {
    const { facts, lastTurn, data } = member;
    const { limitWait: wait } = data;
    const { goesOn: waits, heir } = atLimit(this.parts, data);
    if (
      waits &&
      facts.limit &&
      lastTurn?.error?.code === 'provider_limit' &&
      (lastTurn.turn !== wait?.turn || heir !== wait.heir?.harness)
    )
      this.#begin(member, facts.limit, lastTurn, heir);
    else if (wait && (!waits || (!facts.limit && lastTurn?.turn !== wait.turn))) member.save({ limitWait: null });
    else if (wait?.at && !facts.limit) member.save({ limitWait: { ...wait, at: null } });
  }

  /** Its mail is queued again at once, so that no sender hears of a failure and sends it a second time. */
  #begin(member: Member, limit: ProviderLimit, { turn, at: cutAt }: EndedTurn, heir?: string): void {
    const { settings, intake } = this.parts;
    const { id, label, data } = member;
    // The mail of a `run` is purged beforehand.
    resumeFirst(this.parts, id, cutMail(this.parts, id, turn, { withPurged: true }));
    if (heir)
      return member.save({ limitWait: { turn, tries: 0, at: cutAt, heir: { harness: heir, mark: newId('m') } } });
    const tries = data.limitWait && !this.#cutWork(member).hasProgress ? data.limitWait.tries + 1 : 0;
    const next = nextTry(limit, Date.parse(cutAt), tries, parseDuration(settings.current.limit_backoff) ?? 0);
    const at = next === undefined ? null : new Date(next).toISOString();
    member.save({ limitWait: { turn, tries, at } });
    if (at && tries === 0)
      void intake.leaveNote(`${label} hit a provider limit, and was set to go on at ${moment(at)}.`);
    if (!at)
      void intake.leaveNote(
        `${label} is still at a limit after ${MOST_TRIES} tries. Go on with "nexus resume ${label}".`,
      );
  }

  #setAlarm(member: Member): void {
    const { alarms } = this.parts;
    const { id, data, facts, link } = member;
    const isFree = member.isDown ? link.atRest : link.presence.state === 'idle';
    if (!data.limitWait?.at || !isFree || data.stopped || data.paused) return alarms.clear(`limit ${id}`);
    const { heir } = data.limitWait;
    if (heir) return alarms.set(`limit ${id}`, Date.now(), () => void this.#handOff(member, heir));
    const at = Date.parse(data.limitWait.at) + (facts.limit?.continues && link.host ? OWN_TRY_MS : 0);
    alarms.set(`limit ${id}`, at, () => this.#takeTurn(member));
  }

  #takeTurn(member: Member): void {
    const { harness } = member.data;
    const last = this.#lastTry.get(harness);
    const toWait = last && last.id !== member.id ? last.at + SPACING_MS - performance.now() : 0;
    if (toWait > 0)
      return this.parts.alarms.set(`limit ${member.id}`, Date.now() + toWait, () => this.#takeTurn(member));
    this.#lastTry.set(harness, { id: member.id, at: performance.now() });
    this.lift(member).catch((error: unknown) => this.#failed(member, error));
  }

  /** If it fails, the agent is held as at any limit. The mark is stored, so a new daemon tries no second time. */
  async #handOff(member: Member, { harness: heir, mark }: { harness: string; mark: string }): Promise<void> {
    const { changes, actions, intake } = this.parts;
    const { harness } = member.data;
    this.#handing.add(member);
    try {
      checkStaysWrapped(this.parts, member.data, heir);
      await changes.make(member, { mark, harness: heir, unsetEnv: [] });
      await actions.record(NEXUS_ITSELF, 'handoff', member, `${harness} was at a provider limit.`);
      await intake.leaveNote(`${member.label} hit a provider limit on ${harness}, and was handed to ${heir}.`);
    } catch (error) {
      this.#giveUp(member, `${member.label} hit a provider limit, and was not handed to ${heir}. ${messageOf(error)}`);
    } finally {
      this.#handing.delete(member);
      member.changed();
    }
  }

  #giveUp(member: Member, why: string): void {
    const { limitWait } = member.data;
    if (member.removed) return;
    void this.parts.intake.leaveNote(why);
    try {
      if (limitWait) member.save({ limitWait: { ...limitWait, at: null } });
    } catch (error) {
      this.#failed(member, error);
    }
  }

  #cutWork({ id }: Member): CutWork {
    return cutWorkIn(rowsBackward(recordPath(this.parts.home, id)));
  }

  #failed(member: Member, error: unknown): void {
    const { faults, alarms } = this.parts;
    if (member.removed) return;
    faults.report(`The wait of ${member.label} at a limit was held up`, error, member.label);
    alarms.set(`limit ${member.id}`, Date.now() + RETRY_MS, member.changed);
  }
}
