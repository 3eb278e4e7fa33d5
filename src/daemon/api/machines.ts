// Adding, linking and removing machines.
import { hostname } from 'node:os';
import { checkedMachineName, MACHINE_NAME } from '../../protocol/address.js';
import type { Request } from '../../protocol/daemon-api.js';
import { NexusError } from '../../protocol/errors.js';
import type { Said } from '../../protocol/link-api.js';
import type { Machine } from '../../protocol/machine.js';
import { within } from '../../system/deferred.js';
import { count } from '../../text/strings.js';
import { someOf } from '../../text/words.js';
import type { Daemon } from '../daemon.js';
import { LinkError } from '../machines/carrier.js';
import type { DialOptions } from '../machines/dialler.js';
import type { FarMachine } from '../machines/far-machine.js';
import { viewOfMachine } from '../machines/view.js';
import type { Call, Handlers } from './call.js';

/** How long a machine has to answer, where its link is only being looked at or left. */
const GLANCE_MS = 2000;

export const machineHandlers: Handlers<'machines' | 'addMachine' | 'connectMachine' | 'removeMachine'> = {
  async machines({ measure }, { daemon }) {
    const { machines } = daemon;
    if (measure) await Promise.all(machines.all().map((each) => daemon.dialler.awaitTry(each).then(() => ping(each))));
    return machines.all().map((machine) => viewOfMachine(daemon, machine));
  },

  async addMachine(request, call) {
    const { daemon } = call;
    const { machines, dialler } = daemon;
    const { destination, command = null } = request;
    const name = checkedMachineName(request.name);
    const knownAs = request.as === undefined ? ownName() : checkedMachineName(request.as);
    if (command && destination !== undefined)
      throw new NexusError('bad_usage', 'Give a destination or --command, and not both.');
    if (command?.length === 0 || destination === '')
      throw new NexusError(
        'bad_usage',
        `The ${command ? 'command' : 'destination'} is empty. Give one, or leave it out.`,
      );
    checkIsNew(daemon, name);
    const { cwd } = call.connection;
    const asked = { destination: command ? null : (destination ?? request.name), command, cwd, found: null };
    let added: FarMachine | undefined;
    try {
      const machine = await dialler.link(name, asked, dialOptions(request, call), (hello, route) => {
        checkIsNew(daemon, name, hello);
        return (added = machines.save(hello.id, { name, route, knownAs, copied: false }));
      });
      // It may have been here before, and have dead letters.
      daemon.outbox.takeOver();
      return await ping(machine).then(() => viewOfMachine(daemon, machine));
    } catch (error) {
      if (added?.data.dialsUs || added?.hub) machines.save(added.id, { name, route: null });
      else if (added) machines.remove(added);
      throw error;
    }
  },

  async connectMachine(request, call) {
    const { daemon } = call;
    const machine = daemon.machines.find(request.name);
    try {
      if (request.install || !machine.isDialled || !(await ping(machine)))
        await daemon.dialler.connect(machine, dialOptions(request, call));
    } catch (error) {
      if (!(error instanceof LinkError)) throw error;
      // The daemon goes on dialling by itself meanwhile, and its link may have taken the place of this one.
      if (error.fault === 'closed' && machine.dialled?.link.signal.aborted === false)
        await daemon.dialler.awaitTry(machine);
      daemon.dialler.failed(machine, error, { isTold: true });
      if (error.fault !== 'closed' || !machine.reachable) throw error;
    }
    await ping(machine);
    return viewOfMachine(daemon, machine);
  },

  async removeMachine({ name, force }, { daemon }): Promise<Machine> {
    const { machines, dialler, outbox } = daemon;
    const machine = machines.find(name);
    const open = outbox.mailFor(machine).length;
    if (!machine.isDialled && machine.nextStop.link) {
      throw new NexusError(
        'not_possible',
        `${machine.nextStop.name} makes this link, and would make it again. Run "nexus machine rm" there.`,
      );
    }
    const tasks = daemon.tasks.on(machine.id).map(({ id }) => id);
    if (tasks.length > 0 && !force) {
      throw new NexusError(
        'not_possible',
        `${machine.name} has the authors of ${someOf(tasks)}. Land or cancel those tasks while it can be reached, or add --force to leave there what has not been submitted.`,
      );
    }
    if (open > 0 && !force) {
      throw new NexusError(
        'not_possible',
        `${machine.name} has ${count(open, 'message')} still on the way or in a turn. Wait for that, or add --force to make dead letters.`,
      );
    }
    const view = viewOfMachine(daemon, machine);
    machine.dialled?.link.tell('leave', {});
    await ping(machine);
    machines.remove(machine);
    dialler.stop(machine);
    return view;
  },
};

function dialOptions(
  { install, foreground }: Request<'connectMachine'>,
  { connection: { signal }, emit }: Call<'addMachine'> | Call<'connectMachine'>,
): DialOptions {
  return { signal, install, onNotice: (notice) => emit({ notice }), foreground: foreground ? emit : undefined };
}

/** Measures the round trip, and says whether there was one. */
async function ping(machine: FarMachine): Promise<boolean> {
  const link = machine.nextStop === machine && machine.reachable ? machine.link : undefined;
  const began = performance.now();
  const [answer] = (link && (await within(GLANCE_MS, Promise.allSettled([link.ask('ping', {})])))) ?? [];
  const hasAnswered = answer?.status === 'fulfilled';
  machine.roundTripMs = hasAnswered ? performance.now() - began : null;
  return hasAnswered;
}

function checkIsNew({ machines, runId }: Daemon, name: string, hello?: Said<'hello'>): void {
  const [bearer, same] = [machines.named(name), hello && machines.get(hello.id)];
  const ifCopy = 'If it was cloned from that, stop its daemon and delete the folder "machines" in its Nexus home.';
  const refuse = (why: string): never => {
    throw new NexusError('name_taken', why);
  };
  if (bearer?.isDialled) refuse(`${name} is added already. Use "nexus machine connect ${name}", or another name.`);
  if (!hello) return;
  if (hello.run === runId) refuse(`${name} is this very machine, whose agents need no "@". Give another destination.`);
  if (hello.id === machines.ownId) refuse(`${name} has the same identity as this machine. ${ifCopy}`);
  if (same?.isDialled) refuse(`That machine is added already, as ${same.name}. Use that name. ${ifCopy}`);
  if (bearer && bearer !== same) refuse(`Another machine is known here as ${name}. Choose another name.`);
}

function ownName(): string {
  const [first = ''] = hostname().toLowerCase().split('.');
  const name = first.replace(/[^a-z0-9-]+/g, '-').slice(0, 32);
  return MACHINE_NAME.test(name) ? name : 'home';
}
