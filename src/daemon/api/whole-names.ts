// The one place where a bare name becomes a scoped one. Handlers, and other machines, get only whole names.
import { addressOn, isFar, splitAddress } from '../../protocol/address.js';
import type { Method } from '../../protocol/daemon-api.js';
import { messageOf, NexusError } from '../../protocol/errors.js';
import { faultOfName } from '../../protocol/names.js';
import { givenInScope, inScope, namesakesOf, scopeOf } from '../../protocol/scopes.js';
import { scopeAt } from '../../store/team-file.js';
import { someOf } from '../../text/words.js';
import { wholeSenders } from '../agents/senders.js';
import type { Daemon } from '../daemon.js';
import { originOf } from '../environment/shell.js';
import { catchUpOn } from './address.js';
import type { Call } from './call.js';

const ADDRESSES = ['agent', 'to'];
const MORE_ADDRESSES: { [M in Method]?: string } = { diff: 'name', land: 'names' };
/** A name that these give is in the scope of the agent that they are about, or else of the one that asks. */
const NAMING: Method[] = ['launch', 'checkLaunch', 'register', 'claimName', 'rename', 'fork', 'set', 'handoff'];
const MOST_LISTED = 20;

interface Asked {
  agent?: string;
  name?: string;
  acceptFrom?: string[] | null;
  mark?: string;
  /** With either, the request comes from a team file. */
  team?: unknown;
  entry?: unknown;
}

/** The fields of a request that say which agents it is about. */
export function addressFields(method: Method): string[] {
  return [...ADDRESSES, MORE_ADDRESSES[method] ?? []].flat();
}

export function mapFields(request: object, fields: string[], read: (text: string) => string): object {
  const readOne = (value: unknown): unknown => (typeof value === 'string' ? read(value) : value);
  const entries = Object.entries(request).map(([field, value]: [string, unknown]) => {
    if (!fields.includes(field)) return [field, value];
    return [field, Array.isArray(value) ? value.map(readOne) : readOne(value)];
  });
  return Object.fromEntries(entries) as object;
}

/** What a bare name means over there depends on who is there now. Undefined if there is nothing to wait for. */
export function catchUpOnNames(daemon: Daemon, method: Method, request: object): Promise<unknown> | undefined {
  const given = addressFields(method).flatMap((field) => (request as Record<string, unknown>)[field]);
  const waits = given.flatMap((address) => {
    if (typeof address !== 'string' || !isFar(address)) return [];
    const { name, machine } = splitAddress(address.trim().toLowerCase());
    // The author of a task is still named after it has gone.
    return (isBare(name) && !/^t_\d/.test(name) && catchUpOn(daemon, addressOn(machine, name))) || [];
  });
  return waits.length > 0 ? Promise.all(waits) : undefined;
}

export function withWholeNames(method: Method, given: object, call: Call<Method>): object {
  // The repeat of a change may come after its rename, when the old name has gone or means another.
  const { mark } = given as Asked;
  const repeated = mark ? call.daemon.roster.all().find(({ data }) => data.change?.mark === mark) : undefined;
  const request: Asked = mapFields(
    given,
    addressFields(method),
    (address) => repeated?.id ?? wholeAddress(address, call),
  );
  const { agent, name, acceptFrom } = request;
  const team = request.team ?? request.entry;
  const heir = (): string | undefined => (agent === undefined ? ownScope(call) : scopeOf(nameOf(call.daemon, agent)));
  // A team file has said what its agents are called, whoever runs it.
  if (NAMING.includes(method) && name !== undefined && !team) request.name = givenInScope(heir(), name);
  if (!acceptFrom) return request;
  const own = request.name === undefined ? heir() : scopeOf(request.name.toLowerCase());
  const scopes = [own, own || team ? undefined : tryScope(call).scope];
  const whole = wholeSenders(acceptFrom, scopes, (machine) => call.daemon.machines.namesOn(machine));
  if (method !== 'checkLaunch') warnOfOutsiders(whole, call);
  return { ...request, acceptFrom: whole };
}

/** The unscoped agent of that name, then the one in the caller's scope, then the only match. Anything else stays. */
function wholeAddress(address: string, call: Call<Method>): string {
  const { name, machine } = splitAddress(address.trim().toLowerCase());
  if (!isBare(name)) return address;
  const names = call.daemon.machines.namesOn(machine);
  const matches = namesakesOf(name, names).map((match) => addressOn(machine, match));
  const [first, another] = matches;
  if (!first || names.includes(name)) return address;
  if (!another) return first;
  const { scope, fault } = tryScope(call);
  const own = addressOn(machine, inScope(scope, name));
  if (matches.includes(own)) return own;
  throw new NexusError(
    'bad_usage',
    `More than one agent is called "${name}": ${someOf(matches, MOST_LISTED)}. Give the whole name.` +
      (fault ? `\nThe scope of this directory is not known. ${fault}` : ''),
  );
}

function isBare(name: string): boolean {
  return !faultOfName(name) && !scopeOf(name);
}

/** Anywhere else that bare name might have meant them. */
function warnOfOutsiders(senders: string[], { daemon, warn }: Call<Method>): void {
  for (const { name, machine } of senders.map((sender) => splitAddress(sender.trim().toLowerCase()))) {
    const names = daemon.machines.namesOn(machine);
    const outsiders = namesakesOf(name, names).map((each) => addressOn(machine, each));
    if (outsiders.length > 0 && !names.includes(name) && !outsiders.some((each) => senders.includes(each)))
      warn(`"${name}" in accept-from does not let in ${someOf(outsiders)}. That takes the whole name.`);
  }
}

/** One with no name yet is in the scope of the agent that launched it. */
function ownScope({ daemon, by }: Call<Method>): string | undefined {
  const data = by.kind === 'unknown' ? undefined : daemon.roster.get(by.id)?.data;
  return scopeOf(data?.name ?? data?.launchedBy?.label);
}

/** The caller's own, or else that of the team file above its directory. */
function tryScope(call: Call<Method>): { scope?: string; fault?: string } {
  const { daemon, by, connection } = call;
  // An agent's tools may run anywhere, and its worktree may lack the file.
  const agent = by.kind === 'agent' ? daemon.roster.get(by.id) : undefined;
  const directory = agent ? originOf(agent.data) : connection.cwd;
  try {
    return { scope: ownScope(call) ?? (directory ? scopeAt(directory) : undefined) };
  } catch (error) {
    return { fault: messageOf(error) };
  }
}

function nameOf({ roster, machines }: Daemon, address: string): string | null | undefined {
  const place = machines.placeOf(address);
  return place ? (place.machine.copy.find(place.name)?.agent.name ?? place.name) : roster.find(address).data.name;
}
