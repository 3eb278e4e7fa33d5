// Requests whose answer takes in other machines. Each wraps the handler that answers for this one.
import { addressOn } from '../../../protocol/address.js';
import type { ItemOf, Method, Params, Request, Results } from '../../../protocol/daemon-api.js';
import { codeOf, messageOf, NexusError } from '../../../protocol/errors.js';
import type { Message } from '../../../protocol/message.js';
import { findMessage } from '../../../store/history.js';
import { isSamePlace } from '../../../system/paths.js';
import { isInGroup } from '../../agents/roster.js';
import type { FarMachine } from '../../machines/far-machine.js';
import type { Call } from '../call.js';
import { byTheirClock, callingFor, teamFileOver } from './forward.js';
import { diffOver, landOver } from './work.js';

/** A machine that is linked and does not answer must not keep the others' answers back for ever. */
const ANSWER_MS = 30_000;

type Here<M extends Method> = (request: Request<M>, call: Call<M>) => Promise<Results[M]>;
type Gatherer<M extends Method> = (request: Request<M>, call: Call<M>, here: Here<M>) => Promise<Results[M]>;

export const GATHERERS: { [M in Method]?: Gatherer<M> } = {
  members: async (group, call, here) => [
    ...(await here(group, call)),
    ...call.daemon.machines.agents().filter((agent) => isInGroup(agent, group)),
  ],

  async team(request, call, here) {
    const { machines } = call.daemon;
    const isOurs = (file: string): boolean => {
      const prefix = teamFileOver(machines.ownId, '');
      return file.startsWith(prefix) && isSamePlace(file.slice(prefix.length), request.file);
    };
    const far = machines
      .dialled()
      .flatMap((machine) =>
        machine.copy
          .all()
          .flatMap(({ agent, team }) =>
            team && isOurs(team.file)
              ? { agent: machine.view(agent), entry: team.entry, launching: team.launching }
              : [],
          ),
      );
    return [...(await here(request, call)), ...far];
  },

  async search(request, call, here) {
    await here(request, call);
    const search = (machine: FarMachine): Promise<null> =>
      machine.call('search', byTheirClock(machine, request), callingFor(call));
    if (request.agent === undefined)
      for (const machine of call.daemon.machines.dialled()) await onOne(machine, call, search);
    return null;
  },

  usage: async (request, call, here) => [
    ...(await here(request, call)),
    ...(await onEach('usage', request, call)).flatMap(({ result }) => result),
  ],

  async usageByTime(request, call, here) {
    await here(request, call);
    for (const { items } of await onEach('usageByTime', request, call)) await call.emitAll(items);
    return null;
  },

  async messages(request, call, here) {
    const { machines } = call.daemon;
    const place = request.agent === undefined ? undefined : machines.placeOf(request.agent);
    const others = machines.dialled().filter((machine) => request.agent === undefined || machine === place?.machine);
    const own = await itemsOf(request, call, here);
    const far = await onEach('messages', { ...request, agent: place?.name }, call, others);
    const lists = [own, ...far.map(({ items }) => items)];
    const isComing = ({ heldBecause }: Message): boolean => heldBecause === 'scheduled';
    const kept = new Set(distinct(lists.flat()));
    const sent = interleave(lists.map((list) => list.filter((each) => kept.has(each) && !isComing(each))));
    const coming = [...kept].filter(isComing);
    await call.emitAll([...sent.slice(-request.limit), ...coming.slice(0, request.limit)]);
    return null;
  },

  async deadLetters(request, call, here) {
    const own = await itemsOf(request, call, here);
    await call.emitAll(distinct([...own, ...(await onEach('deadLetters', {}, call)).flatMap(({ items }) => items)]));
    return null;
  },

  // Each machine restores its own agents, but one that is far away has nobody there to notice its reboot.
  async restore(request, call, here) {
    const own = await here(request, call);
    for (const { machine, result } of await onEach('restore', { dryRun: true }, call)) {
      const due = result.filter(({ outcome }) => outcome === 'restored');
      // A resume would lift a pause.
      const names = due.flatMap(({ name, sessionId, paused }) =>
        paused ? [] : addressOn(machine.name, name ?? sessionId),
      );
      const fromHere = names.length > 0 ? `, or "nexus resume ${names.join(' ')}"` : '';
      if (due.length > 0) call.warn(`${machine.name} has rebooted. Run "nexus restore" there${fromHere}.`);
    }
    return own;
  },

  diff: (request, call, here) => diffOver(request, call) ?? here(request, call),
  land: (request, call, here) => landOver(request, call) ?? here(request, call),
  message: (request, call, here) => wherever('message', request, call, here),
  cancel: (request, call, here) => wherever('cancel', request, call, here),
  requeue: (request, call, here) => deadLettersWherever('requeue', request, call, here),
  purge: (request, call, here) => deadLettersWherever('purge', request, call, here),
};

/** A message that this machine never had may be another's. */
async function wherever<M extends 'message' | 'cancel'>(
  method: M,
  request: Request<M>,
  call: Call<M>,
  here: Here<M>,
): Promise<Results[M]> {
  const machine = await holderOf(request.id, call);
  return machine ? machine.call(method, request as Params<M>, callingFor(call)) : here(request, call);
}

async function deadLettersWherever<M extends 'requeue' | 'purge'>(
  method: M,
  { ids }: Request<'requeue'>,
  call: Call<M>,
  here: Here<M>,
): Promise<Results[M]> {
  const asked = (some: typeof ids): Request<M> & Params<M> => ({ ids: some }) as Request<M> & Params<M>;
  // Those that crossed are dead letters on both sides, and the first to hear of it tells the other.
  if (ids === 'all') {
    const own = await here(asked(ids), call);
    return distinct([...own, ...(await onEach(method, asked(ids), call)).flatMap(({ result }) => result)]);
  }
  const holders = await Promise.all(ids.map((id) => holderOf(id, call)));
  const heldBy = (machine?: FarMachine): string[] => ids.filter((_, at) => holders[at] === machine);
  const done: Message[] = await here(asked(heldBy()), call);
  for (const machine of new Set(holders))
    if (machine) done.push(...(await machine.call(method, asked(heldBy(machine)), callingFor(call))));
  return done;
}

async function holderOf<M extends Method>(id: string, call: Call<M>): Promise<FarMachine | undefined> {
  if (findMessage(call.daemon.journal, id.toLowerCase())) return undefined;
  const [found] = await onEach('message', { id }, call);
  return found?.machine;
}

async function itemsOf<M extends Method>(request: Request<M>, call: Call<M>, here: Here<M>): Promise<ItemOf<M>[]> {
  const items: (ItemOf<M> | undefined)[] = [];
  await here(request, { ...call, emitAll: (some) => Promise.resolve(void items.push(...some)) });
  return items.filter((item) => item !== undefined);
}

async function onEach<M extends Method, Own extends Method>(
  method: M,
  params: Params<M>,
  call: Call<Own>,
  machines = call.daemon.machines.dialled(),
): Promise<{ machine: FarMachine; result: Results[M]; items: ItemOf<M>[] }[]> {
  const answers = machines.map((each) =>
    onOne(each, call, async (machine) => {
      const items: ItemOf<M>[] = [];
      const late = new AbortController();
      const timer = setTimeout(() => late.abort(new NexusError('timeout', 'It did not answer.')), ANSWER_MS);
      const signal = AbortSignal.any([call.connection.signal, late.signal]);
      const calling = { ...callingFor(call), signal, onItem: (item: ItemOf<M>) => items.push(item) };
      const asked = machine.call(method, byTheirClock(machine, params), calling);
      return { machine, result: await asked.finally(() => clearTimeout(timer)), items };
    }),
  );
  return (await Promise.all(answers)).filter((answer) => answer !== undefined);
}

/** The caller is told of a machine that is left out. */
async function onOne<T, M extends Method>(
  machine: FarMachine,
  call: Call<M>,
  ask: (machine: FarMachine) => Promise<T>,
): Promise<T | undefined> {
  try {
    if (!machine.reachable && !machine.fault) await call.daemon.dialler.awaitTry(machine);
    return await ask(machine);
  } catch (error) {
    call.connection.signal.throwIfAborted();
    if (codeOf(error) !== 'no_such_message') call.warn(`This leaves out ${machine.name}. ${messageOf(error)}`);
    return undefined;
  }
}

/** The first of each id. */
function distinct(messages: Message[]): Message[] {
  const seen = new Set<string>();
  return messages.filter(({ id }) => !seen.has(id) && seen.add(id));
}

/** By time, but each machine's own order stands, since its clock may have jumped. */
function interleave(lists: Message[][]): Message[] {
  const placed = lists.flatMap((list) => {
    let at = -Infinity;
    return list.map((message) => ({ message, at: (at = Math.max(at, Date.parse(message.acceptedAt))) }));
  });
  return placed.sort((one, other) => one.at - other.at).map(({ message }) => message);
}
