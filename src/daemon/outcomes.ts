import { backendFor } from '../backends/registry.js';
import { messageOf } from '../protocol/errors.js';
import type { EndedTurn } from '../protocol/turn.js';
import { within } from '../system/deferred.js';
import type { Member } from './agents/member.js';
import type { Daemon } from './daemon.js';

/** A person who has pressed no key for this long may have left the desk. */
export const AT_WORK_MS = 120_000;
/** Turns that follow each other closely cost one look at the terminal, and one write. */
const LOOK_AFTER_MS = 100;
const SAVE_AFTER_MS = 500;
/** A frozen tmux must not hold up an alert to a phone. */
const ASK_MS = 3000;

type Parts = Pick<Daemon, 'home' | 'log' | 'journal' | 'events' | 'faults' | 'isAtHome'>;

/** Keeps each agent's last turn, and whether a person has seen it. One that they have not is announced. */
export class Outcomes {
  readonly #toLookAt = new Set<Member>();
  readonly #unsaved = new Set<Member>();

  constructor(private readonly parts: Parts) {}

  /** Hosts repeat themselves, so old news changes nothing. A turn that was cut by an `asked` stop is no news. */
  ended(member: Member, end: EndedTurn | undefined, { asked }: { asked: boolean }): void {
    const known = member.lastTurn;
    if (!end || (known && end.turn <= known.turn && end.at <= known.at)) return;
    const seen = asked && end.error?.code === 'harness_exited';
    member.lastTurn = { ...end, seen };
    this.#saveSoon(member);
    if (seen) return;
    if (end.outcome === 'failed') setImmediate(() => this.#announceFailure(member, end));
    if (!this.#toLookAt.has(member)) setTimeout(() => void this.#look(member), LOOK_AFTER_MS);
    this.#toLookAt.add(member);
  }

  /** With `turn`, only if that is still the last. */
  markSeen(member: Member, turn?: number): void {
    const { lastTurn } = member;
    if (!lastTurn || lastTurn.seen || (turn ?? lastTurn.turn) !== lastTurn.turn) return;
    member.lastTurn = { ...lastTurn, seen: true };
    this.#saveSoon(member);
    member.changed();
  }

  /** Whether a person is working in the agent's own terminal. */
  async isAttended({ id, label, data, link, farViewers }: Member): Promise<boolean> {
    const { backend, place, runtime } = data;
    const { viewed } = link.status ?? {};
    const { home, log } = this.parts;
    if (!runtime) return false;
    try {
      const ask = async (): Promise<number | undefined> =>
        backendFor(backend).lastAttended?.({ home, sessionId: id, label, place });
      // A host takes a relay for a person who stays, though its window may be out of sight.
      const here = viewed?.stays && farViewers.size === 0 ? Promise.resolve(Date.parse(viewed.at)) : ask();
      const asked = [here, ...[...farViewers.values()].map((viewer) => viewer.lastAttended())];
      const times = await Promise.all(asked.map((time) => within(ASK_MS, time)));
      return times.some((at) => at !== undefined && Date.now() - at < AT_WORK_MS);
    } catch (error) {
      log.warn(`It is not known who is at the terminal of ${label}: ${messageOf(error)}`);
      return false;
    }
  }

  save(): void {
    const { faults, isAtHome } = this.parts;
    // A write would make a deleted home anew.
    for (const member of isAtHome() ? this.#unsaved : []) {
      try {
        member.save({ lastTurn: member.lastTurn });
      } catch (error) {
        faults.report(`The last turn of ${member.label} was not stored`, error, member.label);
      }
    }
    this.#unsaved.clear();
  }

  #saveSoon(member: Member): void {
    if (this.#unsaved.size === 0) setTimeout(() => this.save(), SAVE_AFTER_MS);
    this.#unsaved.add(member);
  }

  /** A limit, a block and a dead letter each have an alert that says more. */
  #announceFailure({ id, label, state, removed }: Member, { turn, error, summary }: EndedTurn): void {
    const { journal, events } = this.parts;
    const hasLetter = [...journal.deadFor(id)].some((letter) => letter.turn === turn);
    if (removed || hasLetter || state === 'waiting' || error?.code === 'provider_limit') return;
    events.emit('alert', { kind: 'failed', agent: label, text: `${label} failed: ${summary}` });
  }

  async #look(member: Member): Promise<void> {
    const { journal, events } = this.parts;
    this.#toLookAt.delete(member);
    const { lastTurn, label } = member;
    if (!lastTurn || lastTurn.seen || member.state === 'busy') return;
    if (await this.isAttended(member)) return this.markSeen(member, lastTurn.turn);
    const goesOn = journal.openFor(member.id).some(({ state }) => state !== 'queued');
    if (member.lastTurn !== lastTurn || lastTurn.outcome !== 'completed' || member.removed || goesOn) return;
    const text = `${label} is done${lastTurn.summary ? `: ${lastTurn.summary}` : '.'}`;
    events.emit('alert', { kind: 'done', agent: label, text });
  }
}
