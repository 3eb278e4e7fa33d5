import { addressOn, splitAddress, THIS_MACHINE } from '../../protocol/address.js';
import type { Agent } from '../../protocol/agent.js';
import { NexusError } from '../../protocol/errors.js';
import type { FarEntry } from '../../protocol/link-api.js';
import { blankMachine, type MachineFiles, type StoredMachine } from '../../store/machines.js';
import { didYouMean } from '../../text/suggest.js';
import { followRename } from '../agents/naming.js';
import type { Daemon } from '../daemon.js';
import { FarMachine } from './far-machine.js';

/** Who is there is stored soon, and how they are doing now and then. */
const SAVE_MEMBERS_MS = 200;
const SAVE_STATES_MS = 10_000;

type Parts = Pick<Daemon, 'journal' | 'events' | 'faults' | 'roster' | 'outbox' | 'isAtHome'>;

/** Every other machine that this home knows of, and their agents. */
export class Machines {
  readonly #machines = new Map<string, FarMachine>();
  readonly #unsaved = new Map<FarMachine, { at: number; timer: NodeJS.Timeout }>();

  constructor(
    private readonly parts: Parts,
    private readonly files: MachineFiles,
    stored: StoredMachine[],
  ) {
    for (const data of stored) this.#machines.set(data.id, new FarMachine(data, parts));
    for (const machine of this.#machines.values()) {
      const hub = this.get(machine.data.hub ?? '');
      machine.hub = hub && { machine: hub, reaches: false };
    }
  }

  get ownId(): string {
    return this.files.ownId;
  }

  all(): FarMachine[] {
    return [...this.#machines.values()].sort((one, other) => (one.name < other.name ? -1 : 1));
  }

  dialled(): FarMachine[] {
    return this.all().filter(({ isDialled }) => isDialled);
  }

  get(id: string): FarMachine | undefined {
    return this.#machines.get(id);
  }

  named(name: string): FarMachine | undefined {
    return this.all().find((machine) => machine.name === name);
  }

  find(text: string): FarMachine {
    const found = this.get(text) ?? this.named(text.trim().toLowerCase());
    if (found) return found;
    const hint = didYouMean(
      text,
      this.all().map(({ name }) => name),
    );
    throw new NexusError(
      'no_such_machine',
      `There is no machine ${JSON.stringify(text.slice(0, 40))}.${hint} "nexus machines" lists them, and "nexus machine add" adds one.`,
    );
  }

  /** The machine that an address or a far session id is on, and the name there. Undefined if that is this machine. */
  placeOf(text: string): { machine: FarMachine; name: string } | undefined {
    const { name, machine } = splitAddress(text.toLowerCase());
    if (machine !== undefined) return { machine: this.find(machine), name };
    const isLocal = (): boolean => this.parts.roster.all().some(({ id }) => id.startsWith(name));
    const [owner, another] = name.startsWith('s_') ? this.all().filter(({ copy }) => copy.find(name)) : [];
    return owner && !another && !isLocal() ? { machine: owner, name } : undefined;
  }

  /** Undefined for a local name. */
  findAgent(text: string): { machine: FarMachine; agent: Agent } | undefined {
    const { machine, name = '' } = this.placeOf(text) ?? {};
    const entry = machine?.copy.find(name);
    if (!machine || entry) return machine && entry && { machine, agent: machine.view(entry.agent) };
    const known = machine.copy.all().flatMap(({ agent }) => (agent.name ? addressOn(machine.name, agent.name) : []));
    const wanted = addressOn(machine.name, name);
    const age = machine.reachable ? '' : ` There was none when ${machine.name} was last reached.`;
    throw new NexusError(
      'no_such_agent',
      `There is no agent ${JSON.stringify(wanted)}.${didYouMean(wanted, known)}${age} "nexus members" lists them.`,
    );
  }

  /** The names of a machine's agents, or with no machine of this one's. */
  namesOn(machine: string | undefined): (string | null)[] {
    if (machine === undefined) return this.parts.roster.descriptors().map(({ name }) => name);
    return (this.get(machine) ?? this.named(machine))?.copy.all().map(({ agent }) => agent.name) ?? [];
  }

  agents(): Agent[] {
    return this.all().flatMap((machine) => machine.copy.all().map(({ agent }) => machine.view(agent)));
  }

  /** By `session id@machine id`. */
  agentById(id: string): Agent | undefined {
    const { name, machine: machineId = '' } = splitAddress(id);
    const machine = this.get(machineId);
    const entry = machine?.copy.get(name);
    return entry && machine?.view(entry.agent);
  }

  /** Stores a change, or a new machine. If the write fails, nothing changes. */
  save(id: string, change: Partial<StoredMachine> & { name: string }): FarMachine {
    const known = this.get(id);
    const data = { ...(known?.data ?? blankMachine(id, change.name)), ...change, entries: known?.copy.all() ?? [] };
    this.files.save(data);
    const machine = known ?? new FarMachine(data, this.parts);
    machine.data = { ...data, entries: [] };
    this.#machines.set(id, machine);
    return machine;
  }

  /** Changes what only spares work or informs, and stores it later. */
  note(machine: FarMachine, change: Partial<StoredMachine>, withinMs = SAVE_MEMBERS_MS): void {
    Object.assign(machine.data, change);
    const [at, due] = [Date.now() + withinMs, this.#unsaved.get(machine)];
    if (due && due.at <= at) return;
    clearTimeout(due?.timer);
    this.#unsaved.set(machine, { at, timer: setTimeout(() => this.#store(machine), withinMs) });
  }

  flush(): void {
    for (const machine of [...this.#unsaved.keys()]) this.#store(machine);
  }

  /** That name, or the first free one like it. */
  freeName(name: string): string {
    for (let number = 1; ; number++) {
      const candidate = number === 1 ? name : `${name.slice(0, 28)}-${number}`;
      if (candidate !== THIS_MACHINE && !this.named(candidate)) return candidate;
    }
  }

  /** Takes a machine's word on its agents. A session id that is already another's stays that other's. */
  update(machine: FarMachine, entries: FarEntry[], { removed, all }: { removed: string[]; all?: string[] }): void {
    const { roster, events } = this.parts;
    const { copy } = machine;
    const size = copy.size;
    const isTaken = (id: string): boolean =>
      !copy.get(id) && (roster.get(id) !== undefined || this.all().some((other) => other.copy.get(id)));
    const stale = all ? copy.all().flatMap(({ agent }) => (all.includes(agent.sessionId) ? [] : agent.sessionId)) : [];
    const gone = [...removed, ...stale].filter((id) => copy.delete(id));
    for (const { sessionId, name } of entries.map(({ agent }) => agent)) {
      const before = copy.get(sessionId)?.agent.name;
      if (before && name && before !== name)
        followRename(
          roster,
          machine.partyId(sessionId),
          addressOn(machine.name, before),
          addressOn(machine.name, name),
        );
    }
    const changed = entries.filter((entry) => !isTaken(entry.agent.sessionId) && copy.put(entry));
    if (gone.length + changed.length === 0) return;
    const lastContact = machine.reachable ? new Date().toISOString() : machine.data.lastContact;
    this.note(machine, { lastContact }, gone.length > 0 || size !== copy.size ? SAVE_MEMBERS_MS : SAVE_STATES_MS);
    for (const id of gone) events.emit('removed', machine.partyId(id));
    for (const { agent } of changed) events.emit('agent', machine.partyId(agent.sessionId));
  }

  /** A link of that machine has come or gone, or its standing has changed. */
  changed(machine: FarMachine): void {
    const { events, outbox } = this.parts;
    for (const each of [machine, ...this.all().filter((other) => other !== machine && other.nextStop === machine)]) {
      outbox.startAfresh(each);
      events.emit('machine', each.id);
      for (const { agent } of each.copy.all()) events.emit('agent', each.partyId(agent.sessionId));
    }
  }

  /** Mail that is still on its way there becomes dead letters. */
  remove(machine: FarMachine): void {
    const { events, outbox } = this.parts;
    for (const other of this.all()) if (other.hub?.machine === machine) this.loseHub(other);
    this.files.remove(machine.id);
    machine.isRemoved = true;
    for (const link of [machine.dialled?.link, machine.accepted]) link?.close('closed', `${machine.name} was removed.`);
    outbox.close(machine);
    this.update(machine, [], { removed: [], all: [] });
    this.#machines.delete(machine.id);
    events.emit('machineRemoved', machine.id, machine.name);
  }

  loseHub(machine: FarMachine): void {
    if (!machine.isDialled && !machine.data.dialsUs) return this.remove(machine);
    machine.hub = undefined;
    this.note(machine, { hub: null });
  }

  #store(machine: FarMachine): void {
    clearTimeout(this.#unsaved.get(machine)?.timer);
    this.#unsaved.delete(machine);
    try {
      // A write would make a deleted home anew.
      if (!machine.isRemoved && this.parts.isAtHome()) this.save(machine.id, { name: machine.name });
    } catch (error) {
      this.parts.faults.report(`What is known of ${machine.name} was not stored`, error);
    }
  }
}
