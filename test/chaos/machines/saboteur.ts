import { setTimeout as delay } from 'node:timers/promises';
import { signal } from '../../../src/system/processes.js';
import type { Way } from '../../support/machines.js';
import { Faults, PATTERNS } from '../faults.js';
import { pickWith, randomNumbers } from '../random.js';
import { until, type Network } from './network.js';

const LONGEST_GAP_MS = 200;
const LONGEST_SPELL_MS = 400;
const LONGEST_ROUND_TRIP_MS = 400;

/** Of a hundred faults. A run begins with one of each, so a short one has them all. */
const SHARES = {
  'own daemon': 6,
  'silence, and late bytes': 6,
  'silence, then a cut': 9,
  silence: 22,
  delay: 23,
  cut: 9,
  ssh: 7,
  'far process': 8,
  'far daemon': 9,
  'silence until it is noticed': 1,
};
type Kind = keyof typeof SHARES;
const KINDS = Object.keys(SHARES) as Kind[];
const BY_SHARE = KINDS.flatMap((kind) => Array<Kind>(SHARES[kind]).fill(kind));

const endOfSsh = ({ name }: Way) => ` ${name} sh`;

/** Harms both links at once, and the processes that carry them. It leaves hosts and harnesses alone. */
export class Saboteur {
  /** With those under way. */
  struck = 0;
  noticedByHeartbeat = 0;
  readonly #counts: Record<string, number> = {};
  readonly #opening = [...KINDS];
  #longSilences = 0;
  readonly #random: () => number;
  readonly #faults: Map<string, Faults>;

  constructor(
    private readonly network: Network,
    seed: number,
    private readonly signal: AbortSignal,
  ) {
    this.#random = randomNumbers(seed);
    const idsOn = (name: string) => network.agents.flatMap((each) => (each.site.name === name ? each.sessionId : []));
    this.#faults = new Map(
      network.sites.map(({ name, world }) => [name, new Faults(world, this.#random, idsOn(name))]),
    );
  }

  get counts() {
    const ofProcesses = [...this.#faults].flatMap(([name, { counts }]) =>
      Object.entries(counts).map(([kind, count]) => [`${kind} on ${name}`, count] as const),
    );
    return { ...this.#counts, ...Object.fromEntries(ofProcesses.sort()) };
  }

  get twoCopies() {
    return [...this.#faults.values()].flatMap(({ twoCopies }) => twoCopies);
  }

  async strikeUntil(total: number, onFault: (count: number) => void) {
    const harm = async (way: Way) => {
      while (this.struck < total) {
        const [count, kind] = [++this.struck, this.#opening.shift() ?? pickWith(this.#random, BY_SHARE)];
        // Only a fault that finds its process counts.
        await until(`No fault of the kind "${kind}" found its aim`, () => this.#strike(kind, way), this.signal);
        onFault(count);
        if (count % 10 === 0) await pickWith(this.#random, [...this.#faults.values()]).lookForCopies();
      }
      await this.#untilLink(way, 'up');
    };
    await Promise.all(this.network.ways.map(harm));
    for (const faults of this.#faults.values()) await faults.thawed();
  }

  async #strike(kind: Kind, way: Way) {
    // Mostly the link gets to carry mail. Otherwise a slow machine would see nothing but dials being broken.
    if (this.#random() < 0.8 || kind.startsWith('silence')) await this.#untilLink(way, 'up');
    await this.#pause(LONGEST_GAP_MS);
    const [here, there] = [this.#faults.get(this.network.sites[0]!.name)!, this.#faults.get(way.name)!];
    if (kind === 'ssh') return here.strike(kind, endOfSsh(way));
    if (kind === 'far process') return there.strike(kind);
    // A new daemon here would end the other link's silence before a heartbeat could.
    if (kind.endsWith('daemon')) return (kind === 'own daemon' && !this.#longSilences ? here : there).strike('daemon');
    await this.#harmWire(kind, way);
    this.#counts[kind] = (this.#counts[kind] ?? 0) + 1;
    return true;
  }

  async #harmWire(kind: Kind, way: Way) {
    const { wire } = way;
    if (kind === 'cut') return wire.cut();
    if (kind === 'delay') wire.delay(this.#random() * LONGEST_ROUND_TRIP_MS);
    else wire.silence();
    if (kind === 'silence until it is noticed') {
      this.#longSilences++;
      const { problem } = await this.#untilLink(way, 'down').finally(() => this.#longSilences--);
      if (problem?.code === 'silent') this.noticedByHeartbeat++;
    } else await this.#pause(LONGEST_SPELL_MS);

    if (kind === 'delay') return wire.delay(0);
    if (kind !== 'silence') await this.#replaceLink(kind, way);
    wire.repair();
  }

  /** What the old connection holds stays where it is, while a new one can be made. */
  async #replaceLink(kind: Kind, way: Way) {
    const { wire } = way;
    const { dials } = wire;
    wire.repair({ stranding: true });
    if (kind === 'silence, then a cut') return wire.cut();
    if (kind === 'silence, and late bytes') await this.#killSsh(way);
    await until(`${way.name} is not dialled`, () => wire.dials > dials, this.signal);
    await this.#untilLink(way, 'up');
    await this.#pause(LONGEST_SPELL_MS);
  }

  /** Only the laptop learns of this, so the far side still has the old link when the new one comes. */
  async #killSsh(way: Way) {
    for (const { pid, args } of await this.network.sites[0]!.world.processes())
      if (PATTERNS.ssh.test(args) && args.endsWith(endOfSsh(way))) signal(pid, 'SIGKILL');
  }

  #untilLink({ name }: Way, state: 'up' | 'down') {
    const look = async () => {
      // On a connection of its own, as a command is, so that a link that is down is dialled at once.
      const machine = (await this.network.sites[0]!.nexus.calls.follow('machines', {}, {})).find(
        (each) => each.name === name,
      )!;
      if (machine.state === 'stopped') throw new Error(`${name} is dialled no more: ${machine.problem?.message}`);
      return machine.state === state && machine;
    };
    return until(`The link to ${name} is not ${state}`, look, this.signal);
  }

  #pause(longestMs: number) {
    return delay(this.#random() * longestMs, undefined, { signal: this.signal });
  }
}
