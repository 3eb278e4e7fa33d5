import { setTimeout as delay } from 'node:timers/promises';
import type { Message, Timing } from '../../../src/client/index.js';
import { addressOn } from '../../../src/protocol/address.js';
import { messageOf } from '../../../src/protocol/errors.js';
import { HUMAN } from '../../../src/protocol/names.js';
import { deferred, within } from '../../../src/system/deferred.js';
import { pickWith, randomNumbers } from '../random.js';
import { ANSWER, type Posted } from './judge.js';
import type { Network, Party } from './network.js';

const SENDERS = 16;
const LONGEST_GAP_MS = 200;
const LONGEST_ROW = 6;
const [WAITED, CANCELLED, TO_THE_PERSON] = [0.15, 0.1, 0.1];
const TIMINGS: Timing[] = ['interrupt', 'yield_turn', 'after_tool_loop'];
const LAST_ANSWERS_MS = 30_000;

/** What the log of the laptop's inbox goes by. */
export const INBOX = 'inbox';

type Agent = Network['agents'][number];
type Recipient = Pick<Agent, 'name' | 'site' | 'sessionId'>;

/** Mail from every agent and each machine's person to the agents of the other machines, and from far agents to the inbox. */
export class Traffic {
  readonly sent: Posted[] = [];
  readonly refused: string[] = [];
  readonly #senders: Party[];
  readonly #random: () => number;
  /** Waits and cancels. */
  readonly #open: Promise<unknown>[] = [];
  #started = 0;
  #tick = 0;

  constructor(
    private readonly network: Network,
    seed: number,
    private readonly signal: AbortSignal,
  ) {
    this.#random = randomNumbers(seed);
    this.#senders = [...network.agents, ...network.sites.map((site) => ({ name: HUMAN, site, nexus: site.nexus }))];
  }

  /** `allowed` keeps it in pace with the faults, so that these fall in the midst of traffic from first to last. */
  async sendUntil(total: number, allowed: () => number) {
    const sendSome = async () => {
      while (this.#started < total) {
        await delay(this.#random() * LONGEST_GAP_MS, undefined, { signal: this.signal });
        const from = pickWith(this.#random, this.#senders);
        const to = this.#recipientFor(from);
        // Several in a row, or few would be on their way together for one to overtake another.
        for (let left = this.#random() * LONGEST_ROW; left > 0 && this.#started < Math.min(allowed(), total); left--) {
          this.#started++;
          await this.#send(from, to).catch((error: unknown) => this.refused.push(messageOf(error)));
        }
      }
    };
    await Promise.all(Array.from({ length: SENDERS }, sendSome));
  }

  /** Once all is calm, each agent must take a message from each other machine. */
  async lastWord() {
    for (const from of this.#senders.filter(({ name }) => name === HUMAN))
      for (const to of this.#farFrom(from)) {
        const posted = await this.#post(from, to, (address) => from.nexus.send(address, `[[say ${ANSWER}]]`));
        posted.isLast = true;
      }
  }

  /** What is still open at the limit is left for the judge. */
  async settled() {
    await within(LAST_ANSWERS_MS, Promise.all(this.#open));
  }

  #recipientFor(from: Party): Recipient {
    const laptop = this.network.sites[0]!;
    const isForInbox = this.#random() < TO_THE_PERSON && from.site !== laptop && from.name !== HUMAN;
    return isForInbox ? { name: HUMAN, site: laptop, sessionId: INBOX } : pickWith(this.#random, this.#farFrom(from));
  }

  async #send(from: Party, to: Recipient) {
    const [body, lot] = [`[[work ${Math.floor(this.#random() * 20)}]] [[say ${ANSWER}]]`, this.#random()];
    const timing = pickWith(this.#random, TIMINGS);
    if (to.name === HUMAN) return this.#post(from, to, () => from.nexus.send(HUMAN, body));
    // Nexus refuses a wait that would close a circle. People come last among the senders, so they may wait for anyone.
    const mayWait = this.#senders.indexOf(from) > this.#senders.indexOf(to as Agent);
    if (mayWait && lot < WAITED) return this.#ask(from, to, body, timing);
    const posted = await this.#post(from, to, (address) => from.nexus.send(address, body, { timing }));
    if (lot > 1 - CANCELLED) this.#open.push(this.#cancel(from, posted));
  }

  async #ask(from: Party, to: Recipient, body: string, timing: Timing) {
    const [accepted, answered] = [deferred<Message>(), deferred<Message>()];
    const posted = await this.#post(from, to, (address) => {
      const asking = from.nexus.ask(address, body, { timing, signal: this.signal, onAccepted: accepted.resolve });
      asking.then(answered.resolve, answered.reject);
      return Promise.race([accepted.promise, asking]);
    });
    posted.answer = null;
    this.#open.push(
      answered.promise.then(
        ({ answer }) => (posted.answer = answer ?? null),
        (error: unknown) => this.refused.push(messageOf(error)),
      ),
    );
  }

  /** It may come too late, find the link down, or lose its daemon. */
  async #cancel({ site }: Party, posted: Posted) {
    posted.cancel = 'asked';
    const [outcome] = await Promise.allSettled([site.nexus.cancel(posted.id)]);
    if (outcome.status === 'fulfilled' && outcome.value.state === 'cancelled') posted.cancel = 'confirmed';
  }

  async #post(from: Party, to: Recipient, send: (address: string) => Promise<Message>) {
    const began = ++this.#tick;
    const { id } = await send(addressOn(to.site.name, to.name));
    const posted: Posted = {
      ...{ id, agent: to.sessionId, from: addressOn(from.site.name, from.name), began, accepted: ++this.#tick },
      ...{ origin: from.site.name, destination: to.site.name },
    };
    this.sent.push(posted);
    return posted;
  }

  #farFrom({ site }: Party) {
    return this.network.agents.filter((agent) => agent.site !== site);
  }
}
