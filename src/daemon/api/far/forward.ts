// Requests about one agent of another machine go to that machine.
import { addressOn, isFar, splitAddress, THIS_MACHINE } from '../../../protocol/address.js';
import type { Method, Params, Request, Results } from '../../../protocol/daemon-api.js';
import { NexusError } from '../../../protocol/errors.js';
import { newId } from '../../../protocol/ids.js';
import type { LaunchChoices } from '../../../protocol/launch-options.js';
import { isMember, NEXUS_ITSELF } from '../../../protocol/principal.js';
import { RULES } from '../../../protocol/request-rules.js';
import type { Calling } from '../../machines/calls.js';
import { LinkError } from '../../machines/carrier.js';
import type { FarMachine } from '../../machines/far-machine.js';
import { FORWARDABLE } from '../../machines/forwardable.js';
import { theirLabel } from '../../machines/terms.js';
import { isPresent, type Call } from '../call.js';

type Asked = { agent?: string; on?: string };

/** Undefined if the request is for this machine. */
export function forward(method: Method, request: Asked, call: Call<Method>): Promise<unknown> | undefined {
  const { machines } = call.daemon;
  // A task stays here, wherever its author runs.
  if (method === 'addTask') return undefined;
  const { agent, on } = request;
  if (on !== undefined && on.trim().toLowerCase() !== THIS_MACHINE) {
    const machine = machines.find(on);
    const launch = farLaunch(machine, request as Request<'launch'>, call);
    return method === 'launch' ? launchOn(machine, launch, call) : ask(machine, method, launch, call);
  }
  const place = agent === undefined || method === 'messages' ? undefined : machines.placeOf(agent);
  if (!place) return undefined;
  const { machine, name } = place;
  const params = { ...request, agent: name };
  if (method === 'show') return show(machine, name, call);
  if (!machine.isDialled) throw machine.outOfBounds();
  if (!FORWARDABLE[method]) throw new NexusError('not_possible', `That can be done only on ${machine.name} itself.`);
  if (method === 'rename') return rename(machine, params as Request<'rename'>, call);
  if (method === 'fork') return forkOn(machine, params as Request<'fork'>, call);
  if (method === 'set' || method === 'handoff')
    return ask(machine, method, theirChoices(machine, params as Request<'handoff'>), call);
  if (method === 'waitFor') return waitFor(machine, params, call);
  if (method === 'log' && (request as Request<'log'>).follow)
    return outlast(machine, method, call, (isUnderWay) => ({ ...params, ...(isUnderWay && { turns: undefined }) }));
  return ask(machine, method, params, call);
}

/** As whoever asked here. One that Nexus cannot place is let only look, as Nexus may. */
export function callingFor<M extends Method>(call: Call<M>): Calling<M> {
  const { by, connection, emitAll } = call;
  const onItem: Calling<M>['onItem'] = (item) => emitAll([item]);
  return { by: by.kind === 'unknown' ? NEXUS_ITSELF : by, present: isPresent(call), signal: connection.signal, onItem };
}

export function byTheirClock<Given extends object>({ clockAheadMs }: FarMachine, params: Given): Given {
  const { since } = params as { since?: number };
  return since === undefined ? params : { ...params, since: since + clockAheadMs };
}

export async function ask<M extends Method>(
  machine: FarMachine,
  method: M,
  params: Params<M>,
  call: Call<M>,
): Promise<Results[M]> {
  if (!machine.reachable) await call.daemon.dialler.awaitTry(machine);
  const wasUp = machine.reachable;
  try {
    return await machine.call(method, byTheirClock(machine, params), callingFor(call));
  } catch (error) {
    if (!(error instanceof LinkError) || !wasUp || RULES[method].does === 'look') throw error;
    throw new LinkError(
      error.fault,
      `${error.message} It may have had this request, so check whether that took effect.`,
    );
  }
}

/** Asks again on each new link, until there is an answer. */
async function outlast(
  machine: FarMachine,
  method: Method,
  call: Call<Method>,
  params: (isUnderWay: boolean) => Asked,
): Promise<unknown> {
  const calling = callingFor(call);
  let isUnderWay = false;
  const onItem: typeof calling.onItem = (item) => ((isUnderWay = true), calling.onItem?.(item));
  for (;;) {
    if (!machine.reachable) await call.daemon.dialler.awaitTry(machine);
    if (!machine.reachable && !machine.isRemoved)
      call.warn(`${machine.unreachable().message} This waits for the link.`);
    await machine.until(() => machine.reachable, calling.signal);
    try {
      return await machine.call(method, params(isUnderWay), { ...calling, onItem });
    } catch (error) {
      if (!(error instanceof LinkError) || error.fault === 'misbehaved') throw error;
    }
  }
}

async function show(machine: FarMachine, name: string, call: Call<Method>): Promise<unknown> {
  if (machine.isDialled && !machine.copy.find(name)) return ask(machine, 'show', { agent: name }, call);
  return call.daemon.machines.findAgent(addressOn(machine.id, name))?.agent;
}

function rename(machine: FarMachine, request: Request<'rename'>, call: Call<Method>): Promise<unknown> {
  const { name, machine: there = machine.name } = splitAddress(request.name);
  if (there.toLowerCase() !== machine.name)
    throw new NexusError(
      'bad_usage',
      `An agent stays on its machine. Give the new name alone, or with "@${machine.name}".`,
    );
  return ask(machine, 'rename', { ...request, name }, call);
}

/** An agent is not idle while its mail is still on this side. */
async function waitFor(machine: FarMachine, params: Asked & { agent: string }, call: Call<Method>): Promise<unknown> {
  const { journal, events } = call.daemon;
  const { until } = params as Request<'waitFor'>;
  const agent = machine.copy.find(params.agent)?.agent;
  if (!agent) return ask(machine, 'waitFor', params, call);
  const id = machine.partyId(agent.sessionId);
  const hasAllCrossed = (): boolean => until !== undefined || journal.openFor(id).every(({ crossedTo }) => crossedTo);
  // The first item starts the caller's time limit.
  if (!machine.reachable || !hasAllCrossed()) call.emit(machine.view(agent));
  const slow = setTimeout(() => call.emit(machine.view(agent)), 1000);
  try {
    await events.until({ id }, () => machine.isRemoved || hasAllCrossed(), call.connection.signal);
    return await outlast(machine, 'waitFor', call, () => ({ ...params, agent: agent.sessionId }));
  } finally {
    clearTimeout(slow);
  }
}

async function forkOn(machine: FarMachine, request: Request<'fork'>, call: Call<Method>): Promise<unknown> {
  const { id = newId('s') } = request;
  if (!machine.reachable) await call.daemon.dialler.awaitTry(machine);
  if (!machine.reachable && !request.saved) throw machine.unreachable();
  return outlast(machine, 'fork', call, () => ({ ...theirChoices(machine, request), id }));
}

async function launchOn(machine: FarMachine, launch: Request<'launch'>, call: Call<Method>): Promise<unknown> {
  if (!machine.reachable) await call.daemon.dialler.awaitTry(machine);
  if (!machine.isDialled) throw machine.outOfBounds();
  if (!machine.reachable && !launch.saved) throw machine.unreachable();
  return outlast(machine, 'launch', call, (isUnderWay) => ({ ...launch, saved: launch.saved || isUnderWay }));
}

function farLaunch(machine: FarMachine, request: Request<'launch'>, { daemon, by }: Call<'launch'>): Request<'launch'> {
  const { on, team, project, id, ...rest } = theirChoices(machine, request);
  const launcher = isMember(by) ? daemon.roster.get(by.id) : undefined;
  if (launcher && daemon.budgets.of(launcher).length > 0) {
    throw new NexusError(
      'forbidden',
      `${by.label} is under a budget, which would not hold on ${machine.name}. Launch it here, or ask your user.`,
    );
  }
  return {
    ...rest,
    id: id ?? newId('s'),
    project: project ?? launcher?.data.project ?? undefined,
    team: team && { ...team, file: teamFileOver(daemon.machines.ownId, team.file) },
  };
}

/** A placement is that of the view on this machine, and senders go by their names over there. */
function theirChoices<Choices extends LaunchChoices>(machine: FarMachine, choices: Choices): Choices {
  const { placement, mode = placement && 'headed', acceptFrom } = choices;
  const sender = (label: string): string =>
    label === 'all' || (!isFar(label) && machine.copy.get(label)) ? label : theirLabel(machine, label);
  return {
    ...choices,
    placement: undefined,
    mode,
    acceptFrom: acceptFrom?.map((label) => sender(label.trim().toLowerCase())),
  };
}

/** A file at the same path over there is another team. */
export function teamFileOver(ownId: string, file: string): string {
  return `${ownId}:${file}`;
}
