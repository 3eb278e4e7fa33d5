// The dialling end of a link.
import { currentBuild } from '../../install/build.js';
import { addressOn } from '../../protocol/address.js';
import { NexusError } from '../../protocol/errors.js';
import type { Alert } from '../../protocol/events.js';
import { FAR_API, LINK_PROTOCOL, type Said } from '../../protocol/link-api.js';
import { deferred, unlessAborted } from '../../system/deferred.js';
import { alertOfNeed, needOf } from '../alert-of-need.js';
import type { Daemon } from '../daemon.js';
import { Calls, farError } from './calls.js';
import { LinkError } from './carrier.js';
import type { FarMachine } from './far-machine.js';
import { followInbox } from './inbox.js';
import type { Link } from './link.js';
import { serveMail } from './serve-mail.js';
import { ourAdvice, ourAgent } from './terms.js';
import { SCOPES } from './unscoped.js';

/** A smaller difference is as likely to be the link's. */
const SAME_CLOCK_MS = 2000;

/**
 * Resolves once the link is up. `recognise` says which machine has answered, or throws; until then, nothing over there
 * has changed.
 */
export async function joinOver(
  daemon: Daemon,
  link: Link,
  recognise: (hello: Said<'hello'>) => FarMachine,
  signal: AbortSignal,
): Promise<FarMachine> {
  const { machines } = daemon;
  const greeted = deferred<Said<'hello'>>();
  link.serve({ hello: FAR_API.hello }, { hello: greeted.resolve });
  const orEnded = <T>(promise: Promise<T>): Promise<T> => unlessAborted(unlessAborted(promise, link.signal), signal);
  try {
    const hello = await orEnded(greeted.promise);
    if (hello.protocol !== LINK_PROTOCOL) throw otherProtocol(link.name, hello);
    link.takesScopes = hello.can.includes(SCOPES);
    const machine = recognise(hello);
    const up = serveFarSide(daemon, machine, link, hello);
    const { version } = currentBuild();
    const terms = { name: machine.knownAs ?? '', knownAs: machine.name, can: [SCOPES] };
    await orEnded(link.ask('join', { protocol: LINK_PROTOCOL, version, id: machines.ownId, ...terms })).catch(
      (error: unknown) => {
        if (error instanceof LinkError || signal.aborted) throw error;
        const { code, message } = farError(machine, error);
        throw new LinkError(code === 'disk' ? 'far_disk' : 'far_daemon', message);
      },
    );
    await orEnded(up);
    return machine;
  } catch (error) {
    if (!link.isUp) link.close('closed', 'It was given up.');
    throw error;
  }
}

function otherProtocol(name: string, { protocol, version }: Said<'hello'>): NexusError {
  const cure = protocol < LINK_PROTOCOL ? `Run "nexus machine connect ${name} --install".` : 'Upgrade Nexus here.';
  return new LinkError('too_old', `${name} runs Nexus ${version}, and the two are too far apart to link. ${cure}`);
}

/** Resolves once the far side has told of all its agents. */
function serveFarSide(daemon: Daemon, machine: FarMachine, link: Link, hello: Said<'hello'>): Promise<void> {
  const { machines, tidings, arrivals, events, log } = daemon;
  const [up, calls, began] = [deferred(), new Calls(link, machine, hello), performance.now()];
  const needs = new Map(Array.from(machine.agents, ([id, agent]) => [id, needOf(agent)]));
  const raise = (alert: Alert): void => void (arrivals.mayAlert(machine) && events.emit('alert', alert));

  const comeUp = (): void => {
    link.isUp = true;
    machine.fault = machine.putOff = undefined;
    log.info(`Linked to ${machine.name}`);
    tidings.begin(machine, link);
    machines.changed(machine);
    void followInbox(daemon, machine, link);
    // Its own alerts were lost with the link.
    for (const [id, agent] of machine.agents)
      if (needOf(agent) && needOf(agent) !== needs.get(id)) raise(alertOfNeed(agent));
    up.resolve();
  };

  machine.dialled?.link.close('closed', 'A new link has replaced it.');
  machine.dialled = { link, calls };
  serveMail(daemon, machine, link);
  link.serve(FAR_API, {
    hello: () => link.reject('a second greeting'),
    joined({ knownAs, now, inboxAt }) {
      if (link.isUp) return link.reject('a second greeting');
      const trip = (machine.roundTripMs = performance.now() - began);
      const ahead = Math.round(now + trip / 2 - Date.now());
      const isAsBefore = Math.abs(ahead - machine.clockAheadMs) < SAME_CLOCK_MS + trip;
      machines.note(machine, {
        knownAs,
        version: hello.version,
        lastContact: new Date().toISOString(),
        clockAheadMs: Math.abs(ahead) < SAME_CLOCK_MS + trip ? 0 : isAsBefore ? machine.clockAheadMs : ahead,
        inboxAt: Math.min(machine.data.inboxAt ?? inboxAt, inboxAt),
      });
    },
    agents({ entry, ...rest }) {
      machines.update(machine, entry ? [{ ...entry, agent: ourAgent(machine, entry.agent) }] : [], rest);
      if (machine.copy.isOverfull) {
        machines.update(machine, [], { removed: [], all: [] });
        link.reject('more about its agents than any machine has');
      } else if (rest.all && !link.isUp) comeUp();
    },
    alert({ agent, text, ...rest }) {
      const label = addressOn(machine.name, agent);
      const isLed = text.startsWith(`${agent} `);
      const said = isLed ? label + text.slice(agent.length) : `On ${machine.name}: ${text}`;
      raise({ ...rest, agent: label, text: ourAdvice(machine, said) });
    },
    items: (said) => calls.take(said),
  });
  return up.promise;
}
