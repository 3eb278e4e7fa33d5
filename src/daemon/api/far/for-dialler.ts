// Requests that come over a link, from a machine that has a login here.
import { homedir } from 'node:os';
import { requests, type Method } from '../../../protocol/daemon-api.js';
import { NexusError } from '../../../protocol/errors.js';
import { RULES } from '../../../protocol/request-rules.js';
import { pick } from '../../../system/environment.js';
import type { Environment } from '../../../system/programs.js';
import { awaitConnection } from '../../../transport/meeting.js';
import { parseParams } from '../../../transport/serve.js';
import type { Daemon } from '../../daemon.js';
import { afterLogin } from '../../environment/far-login.js';
import { withoutMarkers } from '../../environment/variables.js';
import { acceptLink } from '../../machines/accept.js';
import type { Run } from '../../machines/serve-calls.js';
import type { Call, Handlers } from '../call.js';

const CONNECT_MS = 30_000;
/** Launches that come together share one look at the login shell. */
const FRESH_MS = 5000;
/** These belong to one ssh connection, which the agent outlives. */
const OF_THE_CONNECTION = /^SSH_(AUTH_SOCK|CLIENT|CONNECTION|TTY|ORIGINAL_COMMAND)$/;

type Handle = (method: Method, request: unknown, call: Call<Method>) => Promise<unknown>;

export function linkHandlers(handle: Handle): Handlers<'acceptLink'> {
  return {
    async acceptLink(_, { daemon, connection: { env } }) {
      // A full disk is told here, where there is still someone to tell.
      void daemon.machines.ownId;
      const { path, socket } = await awaitConnection(daemon.home, AbortSignal.timeout(CONNECT_MS));
      socket.then(
        (pipe) =>
          acceptLink(daemon, { input: pipe, output: pipe, end: () => pipe.destroy() }, runner(daemon, env, handle)),
        () => daemon.log.warn('A machine connected, and went before its link was made.'),
      );
      return { socket: path };
    },
  };
}

/** `given` is the environment that the link's own process was started with. */
function runner(daemon: Daemon, given: Environment, handle: Handle): Run {
  const base = withoutMarkers(pick(given, (name) => !OF_THE_CONNECTION.test(name)));
  const home = base.HOME ?? homedir();
  let login: { at: number; env: Promise<Environment> } | undefined;
  const environmentFor = (method: Method): Promise<Environment> | Environment => {
    const { does } = RULES[method];
    const startsAgent = does === 'launch' || method === 'restart';
    if (startsAgent ? Date.now() - (login?.at ?? 0) > FRESH_MS : !login && does !== 'look' && does !== 'approve')
      login = { at: Date.now(), env: afterLogin(base).then(withoutMarkers) };
    return login?.env ?? base;
  };

  return async ({ method: name, params }, { by, present, signal, ...streams }) => {
    if (!Object.hasOwn(requests, name) || ['hello', 'acceptLink'].includes(name))
      throw new NexusError('not_possible', 'A link does not carry that request.');
    const method = name as Method;
    const request = parseParams(requests[method], params);
    const placed = request as { cwd?: string };
    if (placed.cwd !== undefined) placed.cwd = placed.cwd.replace(/^~(?=$|\/)/, () => home);
    const connection = { env: await environmentFor(method), isLogin: true, signs: { unattended: !present }, signal };
    return handle(method, request, { daemon, connection, by, warn: (text) => daemon.log.warn(text), ...streams });
  };
}
