// What a machine tells the others without being asked. A dialler hears all of each agent, and a far side only names and states.
import { isFar, splitAddress } from '../../protocol/address.js';
import type { Agent } from '../../protocol/agent.js';
import type { Alert } from '../../protocol/events.js';
import type { FarEntry, Said } from '../../protocol/link-api.js';
import type { Daemon } from '../daemon.js';
import type { FarMachine } from './far-machine.js';
import type { Link } from './link.js';

/** Changes within this time share a frame. */
const GATHER_MS = 25;

type Name = Said<'names'>['agents'][number];

export class Tidings {
  /** The parties that may have changed, and what each link's end was last told of each. */
  readonly #changed = new Set<string>();
  readonly #told = new Map<Link, { machine: FarMachine; last: Map<string, string>; behind: Set<string> }>();
  #timer?: NodeJS.Timeout;

  constructor(private readonly daemon: Daemon) {
    const { events } = daemon;
    const note = (id: string): void => {
      if (this.#told.size === 0) return;
      this.#changed.add(id);
      this.#timer ??= setTimeout(() => this.flush(), GATHER_MS);
    };
    events.on('agent', note).on('removed', note).on('machine', note).on('machineRemoved', note);
    events.on('alertDue', (alert) => this.#alert(alert));
  }

  /** Gives the whole account, and from then on each change. */
  begin(machine: FarMachine, link: Link): void {
    const { roster, machines } = this.daemon;
    const all = roster.all().map(({ id }) => id);
    const others = machines.dialled().map(({ id }) => id);
    this.#told.set(link, { machine, last: new Map(), behind: new Set() });
    void link.closed.then(() => this.#told.delete(link));
    link.on('drain', () => this.flush());
    if (link === machine.accepted) {
      this.#tellAgents(link, all);
      link.tell('agents', { removed: [], all });
    } else {
      link.tell('names', { agents: all.flatMap((id) => this.#nameOf(id) ?? []), removed: [], all });
      link.tell('others', { ids: others });
      for (const id of others) this.#tellOfMachine(link, id);
    }
  }

  flush(): void {
    this.#timer = void clearTimeout(this.#timer);
    const changed = [...this.#changed];
    this.#changed.clear();
    const names = new Map(changed.map((id) => [id, this.#nameOf(id)]));
    for (const [link, { machine, behind }] of this.#told) {
      for (const id of changed) behind.add(id);
      if (link.isFull) continue;
      const ids = [...behind];
      behind.clear();
      const agents = ids.filter((id) => id.startsWith('s_'));
      if (link === machine.accepted) {
        this.#tellAgents(link, agents);
        continue;
      }
      for (const id of ids) if (id.startsWith('n_')) this.#tellOfMachine(link, id);
      for (const id of agents) this.#tellName(link, id, names.has(id) ? names.get(id) : this.#nameOf(id));
    }
  }

  #tellAgents(link: Link, ids: string[]): void {
    for (const id of ids.filter((each) => !isFar(each))) {
      const entry = this.#entryOf(id);
      if (this.#isNews(link, id, entry)) link.tell('agents', { entry, removed: entry ? [] : [id] });
    }
  }

  #tellName(link: Link, id: string, name: Name | undefined): void {
    const { name: sessionId, machine: machineId } = splitAddress(id);
    const machine = machineId === undefined ? undefined : this.#third(link, machineId);
    if ((machineId !== undefined && !machine) || !this.#isNews(link, id, name)) return;
    link.tell('names', { machine, agents: name ? [name] : [], removed: name ? [] : [sessionId] });
  }

  #tellOfMachine(link: Link, id: string): void {
    const { machines } = this.daemon;
    const [source, machine] = [machines.get(id), this.#third(link, id)];
    if (!source) link.tell('others', { ids: machines.dialled().map((each) => each.id) });
    if (!source || !machine || !this.#isNews(link, id, machine)) return;
    const agents = source.copy.all().map(({ agent }) => nameOf(agent));
    for (const name of agents) this.#isNews(link, source.partyId(name.sessionId), name);
    link.tell('names', { machine, agents, removed: [], all: agents.map(({ sessionId }) => sessionId) });
  }

  /** Another machine that this one dials, as the end of that link may know it. */
  #third(link: Link, machineId: string): Said<'names'>['machine'] {
    const machine = this.daemon.machines.get(machineId);
    if (!machine?.isDialled || machine === this.#told.get(link)?.machine) return undefined;
    return { id: machine.id, name: machine.name, reachable: machine.reachable };
  }

  #nameOf(id: string): Name | undefined {
    const { roster, machines } = this.daemon;
    const member = roster.get(id);
    const agent = member ? { ...member.data, state: member.state } : machines.agentById(id);
    return agent && nameOf(agent);
  }

  #entryOf(id: string): FarEntry | undefined {
    const member = this.daemon.roster.get(id);
    if (!member) return undefined;
    const { team, launch } = member.data;
    const launching = launch !== null && member.state === 'starting';
    return { agent: this.daemon.views.agent(member), team: team && { ...team, launching } };
  }

  #isNews(link: Link, id: string, value: object | undefined): boolean {
    const last = this.#told.get(link)?.last;
    const json = JSON.stringify(value) as string | undefined;
    if (json === undefined) last?.delete(id);
    else if (last?.get(id) === json) return false;
    else last?.set(id, json);
    return true;
  }

  /** Mail to the person rings when its copy arrives, and the tasks of this machine are not the dialler's. */
  #alert({ task, ...alert }: Alert): void {
    if (alert.kind === 'message' || isFar(alert.agent)) return;
    this.flush();
    for (const [link, { machine }] of this.#told) if (link === machine.accepted) link.tell('alert', alert);
  }
}

function nameOf({ sessionId, name, state }: Pick<Agent, 'sessionId' | 'name' | 'state'>): Name {
  return { sessionId, name, state };
}
