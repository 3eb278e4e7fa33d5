// Who is calling. A caller is the person only when nothing at all ties it to an agent.
import { NexusError, type ErrorCode } from '../../protocol/errors.js';
import { HUMAN, labelOf, NEXUS } from '../../protocol/names.js';
import {
  NEXUS_ITSELF,
  principalOfAgent,
  THE_PAGE,
  THE_PERSON,
  type CallerKind,
  type Principal,
} from '../../protocol/principal.js';
import type { Descriptor, Party } from '../../protocol/stored.js';
import type { Signs } from './signs.js';

export type Caller = Principal | { kind: 'unknown'; why: NexusError };

type Known = Pick<Descriptor, 'sessionId' | 'name' | 'registered' | 'token' | 'launchedBy'> & {
  runtime: { id: string } | null;
};

/** `signs` is undefined for a client that has not said hello. */
export function identify(signs: Signs | undefined, agents: Known[]): Caller {
  if (!signs) return unknown('unknown_caller', 'This client has not said who it is. Send "hello" first.');
  const { token, sessionId, runtimeId, under, strangeHome, setUpOf } = signs;
  const above = agents.find(({ runtime }) => runtime !== null && runtime.id === under);
  if (token)
    return byToken(
      agents.find((agent) => agent.token === token),
      above,
    );
  if (above) return principalOfAgent(above);
  const launcher = agents.find((agent) => agent.sessionId === setUpOf)?.launchedBy;
  if (launcher && launcher.id !== HUMAN) return asLauncher(launcher, agents);
  if (strangeHome) {
    return cannotTell(
      `it runs under an agent of the home ${strangeHome}, and has lost its NEXUS_HOME. Set that, or use the nexus MCP tools.`,
    );
  }
  if ((sessionId ?? runtimeId ?? under) === undefined) return signs.as === 'web' ? THE_PAGE : THE_PERSON;

  const fits = (mark: string | undefined, actual: string): boolean => mark === undefined || mark === actual;
  const marked = agents.find(
    (agent) => agent.runtime && fits(sessionId, agent.sessionId) && fits(runtimeId ?? under, agent.runtime.id),
  );
  if (marked) return principalOfAgent(marked);
  return cannotTell(
    'it carries the marks of an agent that no longer runs. If this is your own shell, unset NEXUS_SESSION_ID and NEXUS_RUNTIME.',
  );
}

export function kindOf(caller: Caller): CallerKind {
  return (caller.kind !== 'unknown' && caller.via) || caller.kind;
}

/** A program's token is there to be handed on. A launched agent's is its own. */
function byToken(owner: Known | undefined, above: Known | undefined): Caller {
  if (!owner) {
    return unknown(
      'bad_token',
      'NEXUS_TOKEN belongs to no current agent. If this is your own shell, unset it, with NEXUS_SESSION_ID and NEXUS_RUNTIME.',
    );
  }
  if (!above || above === owner || owner.registered) return principalOfAgent(owner);
  return cannotTell(`it runs under ${labelOf(above)}, with the NEXUS_TOKEN of ${labelOf(owner)}. Unset that.`);
}

/** A set-up acts as whoever asked for the launch. */
function asLauncher({ id, label }: Party, agents: Known[]): Caller {
  if (id === NEXUS) return NEXUS_ITSELF;
  const agent = agents.find(({ sessionId }) => sessionId === id);
  return agent ? principalOfAgent(agent) : cannotTell(`it is part of a launch by ${label}, who has been removed.`);
}

function cannotTell(why: string): Caller {
  return unknown('unknown_caller', `Nexus cannot tell who is running this command: ${why}`);
}

function unknown(code: ErrorCode, message: string): Caller {
  return { kind: 'unknown', why: new NexusError(code, message) };
}
