// Keeps a link to each machine that this one dials.
import { messageOf, NexusError, toNexusError } from '../../protocol/errors.js';
import type { Said } from '../../protocol/link-api.js';
import type { Route } from '../../protocol/machine.js';
import type { Environment } from '../../system/programs.js';
import type { Daemon } from '../daemon.js';
import { withoutMarkers } from '../environment/variables.js';
import { LinkError } from './carrier.js';
import { dial } from './dial/dial.js';
import { haltsDialling, keepDialling } from './dial/redial.js';
import type { FarMachine } from './far-machine.js';
import { joinOver } from './join.js';
import type { Link } from './link.js';

/** A link that ends sooner than this counts as a failure to make one. */
const SOUND_MS = 10_000;
/** However a network flaps, the pause before the next try stays short. */
const MOST_NETWORK_DROPS = 4;
const AWAIT_MS = 4000;

export type DialOptions = Omit<Parameters<typeof dial>[2], 'home' | 'env'>;

export class Dialler {
  readonly #dialling = new Map<FarMachine, ReturnType<typeof keepDialling>>();
  readonly #failures = new WeakMap<FarMachine, number>();
  /** That of the person's latest command, which has their key agent. */
  #env = process.env as Environment;

  constructor(private readonly daemon: Daemon) {}

  takeOver(): void {
    for (const machine of this.daemon.machines.dialled()) {
      const why = `This home is a copy of another, which may have links of its own. Run "nexus machine connect ${machine.name}" to link this one too.`;
      if (machine.data.copied) machine.fault = new LinkError('copied_home', why);
      else this.#keepDialling(machine);
    }
  }

  /** A person has run a command, so no link waits for its next try. Another key agent may have the key that was lacking. */
  noticePerson(env: Environment): void {
    const { SSH_AUTH_SOCK: before } = this.#env;
    this.#env = { ...(before && { SSH_AUTH_SOCK: before }), ...withoutMarkers(env) };
    for (const dialling of this.#dialling.values()) dialling.now();
    for (const { dialled } of this.daemon.machines.dialled()) dialled?.link.checkSilence();
    if (this.#env.SSH_AUTH_SOCK === before) return;
    for (const machine of this.daemon.machines.dialled())
      if (machine.fault?.fault === 'refused_login') this.#keepDialling(machine);
  }

  /** One try. `recognise` gets the route with the paths that were found over there. */
  async link(
    name: string,
    route: Route,
    options: DialOptions,
    recognise: (hello: Said<'hello'>, route: Route) => FarMachine,
  ): Promise<FarMachine> {
    const { daemon } = this;
    const keyAgent = this.#env.SSH_AUTH_SOCK ?? route.keyAgent;
    const env = { ...this.#env, ...(keyAgent && { SSH_AUTH_SOCK: keyAgent }) };
    const carrier = await dial(name, route, { ...options, home: daemon.home, env });
    const link = daemon.links.open(carrier, name);
    const found = { ...route, keyAgent, found: carrier.found };
    const machine = await joinOver(daemon, link, (hello) => recognise(hello, found), options.signal);
    this.stop(machine);
    daemon.events.emit('machine', machine.id);
    void this.#outlast(machine, link);
    return machine;
  }

  /** One try at a machine that is known. */
  async connect(machine: FarMachine, options: DialOptions): Promise<void> {
    const { name, data } = machine;
    if (!data.route) {
      const { name: hub } = machine.nextStop;
      throw new NexusError('forbidden', `${hub} makes this link. Run "nexus machines" there to see how it stands.`);
    }
    await this.link(name, data.route, options, ({ id }, route) => {
      if (id !== machine.id) {
        throw new LinkError(
          'other_machine',
          `What answers as ${name} is another machine, or one whose Nexus home was replaced. If that is meant, run "nexus machine rm ${name}" and add it again.`,
        );
      }
      if (machine.isRemoved) throw new LinkError('closed', `${name} was removed.`);
      if (JSON.stringify(route) !== JSON.stringify(data.route) || data.copied)
        this.daemon.machines.note(machine, { route, copied: false });
      return machine;
    });
  }

  /** It is dialled again unless that would be of no use. */
  failed(machine: FarMachine, fault: LinkError, { isTold = false } = {}): void {
    if (machine.reachable || machine.isRemoved || this.daemon.leaving) return;
    const { events, log, intake } = this.daemon;
    const isNews = fault.message !== machine.fault?.message;
    machine.fault = fault;
    if (isNews) log.warn(fault.message);
    const halts = haltsDialling(fault.fault);
    if (halts && isNews && !isTold)
      void intake.tellPerson({ kind: 'fault', agent: `nexus@${machine.name}`, text: machine.unreachable().message });
    if (halts) this.stop(machine);
    else this.#keepDialling(machine);
    events.emit('machine', machine.id);
  }

  isDialling(machine: FarMachine): boolean {
    return this.#dialling.has(machine);
  }

  /** A command starts a try at each link that is down, and may have started the daemon. This gives that try a moment. */
  async awaitTry(machine: FarMachine): Promise<void> {
    const { fault } = machine;
    await this.daemon.events.untilWithin(AWAIT_MS, machine, () => !this.isDialling(machine) || machine.fault !== fault);
  }

  stop(machine: FarMachine): void {
    this.#dialling.get(machine)?.stop();
    this.#dialling.delete(machine);
  }

  stopAll(): void {
    for (const machine of [...this.#dialling.keys()]) this.stop(machine);
  }

  #keepDialling(machine: FarMachine): void {
    if (this.#dialling.has(machine) || this.daemon.leaving) return;
    const attempt = (signal: AbortSignal): Promise<void> => {
      const { SSH_AUTH_SOCK: keyAgent } = this.#env;
      return this.connect(machine, { signal }).catch((error: unknown) => {
        if (!(error instanceof LinkError)) throw new LinkError('closed', messageOf(toNexusError(error)));
        // The command that started this daemon brings its key agent only after the first try has begun.
        if (error.fault === 'refused_login' && this.#env.SSH_AUTH_SOCK !== keyAgent) return attempt(signal);
        throw error;
      });
    };
    this.#dialling.set(
      machine,
      keepDialling({
        attempt,
        onFailure: (fault) => this.failed(machine, fault),
        isUrgent: () => this.daemon.outbox.mailFor(machine).length > 0,
        failures: this.#failures.get(machine),
      }),
    );
  }

  async #outlast(machine: FarMachine, link: Link): Promise<void> {
    const { machines } = this.daemon;
    const began = performance.now();
    const fault = await link.closed;
    if (machine.isRemoved) return;
    const drops = (this.#failures.get(machine) ?? 0) + 1;
    const ofNetwork = performance.now() - began > SOUND_MS ? 0 : Math.min(drops, MOST_NETWORK_DROPS);
    this.#failures.set(machine, fault.fault === 'misbehaved' ? drops : ofNetwork);
    machines.note(machine, { lastContact: new Date(link.heardAt).toISOString() });
    if (machine.dialled?.link !== link) {
      // It is out of reach until the link that replaces this one is up. That may yet fail, and then nothing else would dial.
      machines.changed(machine);
      await machine.dialled?.link.closed;
    }
    this.failed(machine, fault);
    machines.changed(machine);
  }
}
